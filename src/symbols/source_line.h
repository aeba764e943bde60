/* A place in source code. */
#pragma once

struct ls_source_line {
    const char *path; /* nullptr when unknown */
    unsigned line;
};
