/* Standard error: one-line messages, and a progress bar for slow work. Any thread may call. */
#pragma once

#include "base/util.h"

#include <pthread.h>

struct ls_console {
    pthread_mutex_t lock; /* guards the members below */
    bool bar_allowed;
    bool bar_shown;
    uint64_t next_draw; /* in milliseconds */
};

void ls_console_init(struct ls_console *console);
/* Prints "linesight: MESSAGE". Fits ls_log. */
void ls_console_say(void *console, const char *message);
/* Fits ls_progress. */
void ls_console_progress(void *console, const char *stage, size_t done, size_t total);
/* Erases the bar for good. */
void ls_console_end_progress(struct ls_console *console);
