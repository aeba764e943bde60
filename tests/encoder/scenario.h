/* Runs a scenario's directives. */
#pragma once

#include "encoder.h"

#include <stdio.h>

void run_scenario(struct encoder *encoder, FILE *file);
/* Runs one more line on behalf of `parent`, without the scenario's defaults. */
LS_PRINTF(3) void run(struct encoder *encoder, const struct line *parent, const char *format, ...);
