/* --stdio and --tui: whether a report is printed, or opened in the terminal browser. */
#pragma once

#include "cli/cli.h"

enum ls_interface {
    LS_INTERFACE_AUTO,
    LS_INTERFACE_TEXT,
    LS_INTERFACE_BROWSER,
};

/* The rows of an option table for an ls_interface at this offset. */
#define LS_STDIO_OPTION(offset)                                                                    \
    {"stdio",                                                                                      \
     0,                                                                                            \
     LS_OPTION_PARSED,                                                                             \
     offset,                                                                                       \
     nullptr,                                                                                      \
     "Print text, even on a terminal",                                                             \
     ls_interface_parse_stdio}
#define LS_TUI_OPTION(offset)                                                                      \
    {"tui",                                                                                        \
     0,                                                                                            \
     LS_OPTION_PARSED,                                                                             \
     offset,                                                                                       \
     nullptr,                                                                                      \
     "Open the browser (the default on a terminal)",                                               \
     ls_interface_parse_tui}

struct ls_error *ls_interface_parse_stdio(void *interface, const char *value);
struct ls_error *ls_interface_parse_tui(void *interface, const char *value);

/*
 * Turns `interface` into text or the browser. `shapes_text` says that one of the command's own
 * options makes sense only for text.
 */
[[nodiscard]] struct ls_error *ls_interface_settle(const struct ls_cli *cli, bool shapes_text,
                                                   enum ls_interface *interface);
