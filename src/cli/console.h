/* Standard error: one-line messages, and a progress bar for slow work. Any thread may call. */
#pragma once

#include "base/text.h"

#include <pthread.h>

struct ls_console {
    pthread_mutex_t lock; /* guards the members below */
    bool bar_allowed;
    bool bar_shown;
    uint64_t next_draw; /* in milliseconds */
    bool holding;
    struct ls_text held;
};

void ls_console_init(struct ls_console *console);
/* Prints "linesight: MESSAGE". Fits ls_log, with the console as its context. */
void ls_console_say(void *context, const char *message);
/* Fits ls_progress. */
void ls_console_progress(void *context, const char *stage, size_t done, size_t total);
/* Erases the bar for good. */
void ls_console_end_progress(struct ls_console *console);
/* Ends the bar, and keeps messages back while the screen is in other use. */
void ls_console_hold(struct ls_console *console);
/* Prints what was kept back. Fits LS_AUTO. */
void ls_console_release(struct ls_console **holder);
