/*
 * The DWARF of one file. Any thread may ask, passing its own worker number: each worker has its own
 * libdw handle, on sections that all share. Only the units that are asked about are parsed.
 * Addresses are link-time addresses.
 */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/source_line.h"

#include <elfutils/libdw.h>

struct ls_debug_info;

/* Takes the file and, if dwz moved part of it to another, that one. NULL if libdw cannot read. */
struct ls_debug_info *ls_debug_info_open(struct ls_elf *elf, struct ls_elf *shared,
                                         unsigned threads);
void ls_debug_info_destroy(struct ls_debug_info *info);
LS_DEFINE_CLEANUP(ls_debug_info)

/* The worker's handle, or NULL. What comes from it must stay with that worker. */
Dwarf *ls_debug_info_dwarf(struct ls_debug_info *info, unsigned worker);
/* Finds the compilation unit whose code holds the address. */
bool ls_debug_info_unit(struct ls_debug_info *info, unsigned worker, uint64_t address,
                        Dwarf_Die *unit);
/* For inlined code, the line within the innermost function. The path lasts as long as `info`. */
struct ls_source_line ls_debug_info_line(struct ls_debug_info *info, unsigned worker,
                                         uint64_t address);
