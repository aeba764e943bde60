/* The feature sections that follow a capture's data. */
#pragma once

#include "encoder.h"

/* A bit for each feature of a comma-separated list of names. */
uint64_t parse_features(const struct line *line, const char *list);
/* A bit for each feature that the capture has. */
uint64_t present_features(const struct encoder *encoder);
void put_feature(const struct encoder *encoder, enum ls_feature feature, struct ls_text *out);
