/*
 * Looks for the right copy of a binary, or its debug file: at its path under --symfs, in perf's
 * build-id cache, in the usual places for debug files, under --binaries, and on debuginfod servers.
 * Any thread may ask.
 */
#pragma once

#include "base/error.h"
#include "symbols/elf_file.h"
#include "symbols/options.h"

struct ls_finder;

/* A binary that a capture names. */
struct ls_wanted {
    const char *path;
    struct ls_build_id build_id; /* without one, only the path and its debug link can serve */
    bool path_is_local;          /* not under --symfs */
    bool offline;                /* ask no server */
};

enum ls_content {
    LS_CONTENT_CODE, /* the file that ran, stripped or not */
    LS_CONTENT_SYMTAB,
    LS_CONTENT_DWARF,
    LS_CONTENT_ANY, /* of a debug file: what dwz shares may be strings alone */
};

/* How far the names from a file can be trusted. */
enum ls_verdict {
    LS_VERDICT_FINE,
    LS_VERDICT_UNVERIFIED, /* the capture gives no build-id */
    LS_VERDICT_MISSING,
    LS_VERDICT_DIFFERENT, /* missing, and another build stands at its path */
};

/* Fails if a file or folder that the options name cannot be read. Their strings must last. */
[[nodiscard]] struct ls_error *ls_finder_create(const struct ls_symbol_options *options,
                                                struct ls_finder **finder);
void ls_finder_destroy(struct ls_finder *finder);
LS_DEFINE_CLEANUP(ls_finder)

/* As given, but with `symfs` a plain folder, and `build_id_cache` filled in if there is one. */
const struct ls_symbol_options *ls_finder_options(const struct ls_finder *finder);
/* Where a path of the recording machine is here. Valid until `text` changes. */
const char *ls_finder_path(const struct ls_finder *finder, const char *path, struct ls_text *text);
/* Whatever ELF file stands at the path, of any build. */
struct ls_elf *ls_finder_open_path(const struct ls_finder *finder, const struct ls_wanted *wanted);
/* The first file of the right build that has the content, or nullptr. */
struct ls_elf *ls_finder_find(struct ls_finder *finder, const struct ls_wanted *wanted,
                              enum ls_content content);
