/*
 * The DWARF of one file. Any thread may ask, passing its own worker number: each worker has its own
 * libdw handle, on sections that all share. Only the units that are asked about are parsed, each
 * once for all workers.
 * Addresses are link-time addresses.
 */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/source_line.h"

#include <elfutils/libdw.h>

struct ls_debug_info;
struct ls_unit_index;

/* Takes the file and, if dwz moved part of it to another, that one. nullptr if libdw cannot read.
 */
struct ls_debug_info *ls_debug_info_open(struct ls_elf *elf, struct ls_elf *shared,
                                         unsigned threads);
void ls_debug_info_destroy(struct ls_debug_info *info);
LS_DEFINE_CLEANUP(ls_debug_info)

/* The worker's handle, or nullptr. What comes from it must stay with that worker. */
Dwarf *ls_debug_info_dwarf(struct ls_debug_info *info, unsigned worker);
/* The function, not an inlined one, that holds an address. `info` may be nullptr. */
bool ls_debug_info_function(struct ls_debug_info *info, unsigned worker, uint64_t address,
                            Dwarf_Die *function);
/* For inlined code, the line within the innermost function. The path lasts as long as `info`. */
struct ls_source_line ls_debug_info_line(struct ls_debug_info *info, unsigned worker,
                                         uint64_t address);
/* The path that an attribute such as DW_AT_call_file stands for. Either may be nullptr. */
const char *ls_debug_info_file(struct ls_debug_info *info, Dwarf_Attribute *file);
struct ls_source_line ls_debug_info_declared(struct ls_debug_info *info, Dwarf_Die *die);

/* Units are numbered in the order of the file. Those of the shared file come last. */
size_t ls_debug_info_unit_count(const struct ls_debug_info *info);
bool ls_debug_info_unit_at(const struct ls_debug_info *info, Dwarf *dwarf, size_t number,
                           Dwarf_Die *unit);
/* Indexes the unit on first need, with the handle that it is from. nullptr if it is no unit. */
const struct ls_unit_index *ls_debug_info_index(struct ls_debug_info *info, Dwarf *dwarf,
                                                Dwarf_Die *die);
/* Indexes the first `count` units, on threads of its own. For one caller at a time. */
void ls_debug_info_index_units(struct ls_debug_info *info, size_t count);
/* Empty until the unit has been indexed. */
const struct ls_unit_index *ls_debug_info_index_at(const struct ls_debug_info *info, size_t number);
