/*
 * An executable, a library or a kernel, opened: where its parts were loaded, its symbols, and its
 * DWARF, which may each come from another file of the same build. Any thread may read it.
 * Addresses are link-time addresses, as in the symbol table and DWARF.
 */
#pragma once

#include "base/arena.h"
#include "symbols/debug_info.h"
#include "symbols/finder.h"
#include "symbols/symtab.h"

#include <pthread.h>

struct ls_module {
    struct ls_elf *code;    /* the file that ran; nullptr when only its debug file was found */
    struct ls_elf *symbols; /* the file with the .symtab, or nullptr */
    LS_VECTOR(GElf_Phdr) segments;
    uint64_t text_shift; /* the address of .text less its file offset */
    struct ls_symtab symtab;
    struct ls_arena arena;

    struct ls_finder *finder;
    struct ls_wanted wanted;
    unsigned threads;
    pthread_mutex_t lock; /* for those below */
    bool sought_dwarf;
    bool unreadable_dwarf;
    struct ls_debug_info *debug_info;
    struct ls_types *types;
};

struct ls_module_request {
    struct ls_wanted wanted;
    bool demangle;
    bool is_own_vdso; /* this process's vDSO may serve, if no build-id says otherwise */
    unsigned threads;
};

/* A mapping of part of a module's file. */
struct ls_window {
    uint64_t file_offset;
    uint64_t size;
    bool executable;
};

/* nullptr when no file will do; the verdict says why. */
struct ls_module *ls_module_open(struct ls_finder *finder, const struct ls_module_request *request,
                                 enum ls_verdict *verdict);
void ls_module_destroy(struct ls_module *module);
LS_DEFINE_CLEANUP(ls_module)

/* The address of the byte that lies `distance` past the start of a mapping, and within it. */
bool ls_module_address(const struct ls_module *module, const struct ls_window *window,
                       uint64_t distance, uint64_t *address);
/* The same for a byte past the mapping's end. False unless that is in the module's .bss. */
bool ls_module_bss_address(const struct ls_module *module, const struct ls_window *window,
                           uint64_t distance, uint64_t *address);
/* The loaded segment that holds an address, or nullptr. */
const GElf_Phdr *ls_module_segment(const struct ls_module *module, uint64_t address);
/* Finds and indexes the DWARF on first use. nullptr when there is none. */
struct ls_debug_info *ls_module_debug_info(struct ls_module *module);
