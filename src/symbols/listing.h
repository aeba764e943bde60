/* Symbols from text files with one a line: kallsyms, and the perf-PID.map files of JIT runtimes. */
#pragma once

#include "base/text.h"
#include "symbols/symtab.h"

struct ls_listed_module {
    const char *name;    /* "[ext4]" */
    uint64_t first_code; /* the lowest address of its functions */
    struct ls_symtab symtab;
};

/* A zeroed listing is empty. */
struct ls_listing {
    struct ls_text text; /* holds the names */
    struct ls_symtab symtab;
    LS_VECTOR(struct ls_listed_module) modules; /* kallsyms only */
};

/*
 * Each reads into an empty listing, skipping lines that it does not understand, and leaves it empty
 * on failure. `reference_address` gets that of the kernel symbol named `reference`, or 0.
 */
bool ls_listing_read_kallsyms(struct ls_listing *listing, const char *path, const char *reference,
                              uint64_t *reference_address);
bool ls_listing_read_jit_map(struct ls_listing *listing, const char *path);
/* nullptr when the listing has no such module. */
struct ls_listed_module *ls_listing_module(const struct ls_listing *listing, const char *name);
void ls_listing_free(struct ls_listing *listing);
