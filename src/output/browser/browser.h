/*
 * The terminal browser: the results behind the text reports, to move around in. It draws on
 * standard output and reads standard input, on one thread, and returns when the user leaves.
 * Nothing else may write to the terminal meanwhile.
 */
#pragma once

#include "analysis/c2c/c2c.h"
#include "analysis/report/report.h"

/* Why the browser cannot open here, or nullptr if it can. */
const char *ls_browser_obstacle(void);
/* Gives the terminal back, if the browser has it, before the process ends. Safe in a handler. */
void ls_browser_abandon(void);

/* The result needs `any_node_detail`. */
[[nodiscard]] struct ls_error *ls_browse_c2c(const struct ls_c2c *c2c, bool full_symbols);
/* The report has at least one table. */
[[nodiscard]] struct ls_error *ls_browse_report(struct ls_session *session,
                                                const struct ls_report *report);
