/* A place in source code. */
#pragma once

struct ls_source_line {
    const char *path; /* NULL when unknown */
    unsigned line;
};
