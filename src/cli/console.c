#include "cli/console.h"

#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>

#define MESSAGE "linesight: %s\n"

enum {
    QUIET_MILLISECONDS = 500,
    REDRAW_MILLISECONDS = 100,
    BAR_CELLS = 24,
};

static uint64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void ls_console_init(struct ls_console *console)
{
    *console = (struct ls_console){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .bar_allowed = isatty(STDERR_FILENO),
        .next_draw = milliseconds() + QUIET_MILLISECONDS,
    };
}

static void erase_bar(struct ls_console *console)
{
    if (console->bar_shown)
        fputs("\r\033[K", stderr);
    console->bar_shown = false;
}

void ls_console_say(void *context, const char *message)
{
    struct ls_console *console = context;
    LS_AUTO(ls_text_free) struct ls_text line = {};
    ls_text_printable(&line, message, strlen(message));
    const char *printable = ls_text_string(&line);

    pthread_mutex_lock(&console->lock);
    erase_bar(console);
    if (console->holding)
        ls_text_printf(&console->held, MESSAGE, printable);
    else
        fprintf(stderr, MESSAGE, line.failed ? "out of memory" : printable);
    pthread_mutex_unlock(&console->lock);
}

static void draw_bar(const char *stage, size_t done, size_t total)
{
    size_t percent = done < total ? done * 100 / total : 100;
    char cells[BAR_CELLS + 1] = {};
    memset(cells, '#', percent * BAR_CELLS / 100);
    char line[128];
    snprintf(line, sizeof(line), "[%-*s] %3zu%% %s", BAR_CELLS, cells, percent, stage);

    /* A line that wraps could not be erased. */
    struct winsize window = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : (int)sizeof(line), line);
}

void ls_console_progress(void *context, const char *stage, size_t done, size_t total)
{
    struct ls_console *console = context;
    pthread_mutex_lock(&console->lock);
    if (console->bar_allowed && milliseconds() >= console->next_draw) {
        draw_bar(stage, done, total);
        console->bar_shown = true;
        console->next_draw = milliseconds() + REDRAW_MILLISECONDS;
    }
    pthread_mutex_unlock(&console->lock);
}

void ls_console_end_progress(struct ls_console *console)
{
    pthread_mutex_lock(&console->lock);
    erase_bar(console);
    console->bar_allowed = false;
    pthread_mutex_unlock(&console->lock);
}

void ls_console_hold(struct ls_console *console)
{
    ls_console_end_progress(console);
    pthread_mutex_lock(&console->lock);
    console->holding = true;
    pthread_mutex_unlock(&console->lock);
}

void ls_console_release(struct ls_console **holder)
{
    struct ls_console *console = *holder;
    pthread_mutex_lock(&console->lock);
    console->holding = false;
    fputs(ls_text_string(&console->held), stderr);
    ls_text_free(&console->held);
    pthread_mutex_unlock(&console->lock);
}
