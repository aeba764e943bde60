/* Maps a real ELF file into a process, so that a scenario can use its symbols as addresses. */
#pragma once

#include "encoder.h"

/* A number, `symbol` or `symbol+number`. The latest binary that has the symbol gives it. */
uint64_t parse_address(const struct encoder *encoder, const struct line *line, const char *text);
uint64_t line_address(const struct encoder *encoder, struct line *line, const char *key,
                      uint64_t fallback);

directive_fn binary_directive;
