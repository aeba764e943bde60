/* Chooses where a recorded kernel's symbols come from, and undoes its random placement (KASLR). */
#pragma once

#include "symbols/listing.h"
#include "symbols/module.h"

/* What a capture says of its kernel. No string is nullptr. */
struct ls_kernel_identity {
    const char *path;
    struct ls_build_id build_id;
    const char *release;
    const char *hostname;
    const char *reference_symbol;
    uint64_t reference_address; /* during the recording; 0 if it was hidden */
};

/* The symbols that some file gives: from ELF, from a listing, or none. */
struct ls_symbol_source {
    struct ls_module *module;
    struct ls_listing listing;
    uint64_t shift; /* the kernel's recorded addresses less those of these symbols */
    enum ls_verdict verdict;
};

/* By build-id, or if the capture gives none, by release and host name. */
bool ls_kernel_is_running(const struct ls_kernel_identity *kernel);
/* Fills in a zeroed source. */
void ls_kernel_load(struct ls_finder *finder, const struct ls_kernel_identity *kernel,
                    unsigned threads, struct ls_symbol_source *source);
void ls_symbol_source_free(struct ls_symbol_source *source);
