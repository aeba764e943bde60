/*
 * Takes the terminal for ncurses, and gives it back as it was: on closing, on Ctrl-Z, and on any
 * signal that ends the process.
 */
#pragma once

#include "base/error.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

enum {
    LS_KEY_INTERRUPT = 3, /* Ctrl-C is a key, as in perf */
    LS_KEY_ESCAPE = 27,
};

/* Colour pairs. Without colour, they draw as plain text. */
enum ls_pair {
    LS_PAIR_HOT = 1,
    LS_PAIR_WARM,
};

/* One at a time. `screen` starts nullptr, and is closed also after a failure. */
[[nodiscard]] struct ls_error *ls_terminal_open(SCREEN **screen);
void ls_terminal_close(SCREEN **screen);

/* Waits for a byte or a KEY_ code. Enter is '\n'. ERR means that the terminal is gone. */
int ls_terminal_key(void);

/* How many columns the text takes. What is not a visible character in this locale takes a '?'. */
int ls_terminal_width(const char *bytes, size_t length);
/* Draws within `room` columns and the screen. Text that is cut ends with '~'. */
void ls_terminal_put(int y, int x, int room, const char *bytes, size_t length);
