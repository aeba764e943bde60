/* Views of plain lines: help, and source files. */
#pragma once

#include "analysis/names.h"

[[nodiscard]] struct ls_error *ls_show_text(const char *title, const struct ls_text *text);
/* The source around an instruction. The error says what is known when there is none to show. */
[[nodiscard]] struct ls_error *ls_show_source(struct ls_names *names, uint32_t mapping, uint64_t ip,
                                              const char *remark);
