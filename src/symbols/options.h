/* Where to look for the files that give names. Each is nullptr unless the user gave it. */
#pragma once

#include "base/util.h"

struct ls_symbol_options {
    const char *symfs;
    const char *const *binaries; /* folders searched by build-id, at any depth */
    size_t binaries_count;
    const char *build_id_cache; /* perf's cache; by default $PERF_BUILDID_DIR or ~/.debug */
    const char *vmlinux;
    const char *kallsyms;
    bool no_demangle;
};
