/* Small questions about DWARF's entries (DIEs). */
#pragma once

#include "symbols/type.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Names a DIE for every handle on the same file. It is 0 for one in a split (.dwo) file. */
uint64_t ls_die_id(Dwarf *dwarf, Dwarf_Die *die);
bool ls_die_of_id(Dwarf *dwarf, uint64_t id, Dwarf_Die *die);

/* Follows an attribute of the DIE itself. `target` may be `die`. */
bool ls_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
/* Its DW_AT_type, which may stand in the declaration that it completes. False for void. */
bool ls_die_type(Dwarf_Die *die, Dwarf_Die *type);
/* `absent` unless the attribute is a constant. */
uint64_t ls_die_number(Dwarf_Die *die, unsigned attribute, uint64_t absent);

/*
 * For a walk that recurses, whose `last` starts as nullptr. False if the entry is not past the
 * last: a damaged DW_AT_sibling may lead to a child, which would double the work at each level.
 */
static inline bool ls_die_advance(const void **last, const Dwarf_Die *die)
{
    if ((uintptr_t)die->addr <= (uintptr_t)*last)
        return false;
    *last = die->addr;
    return true;
}

/* Linkers move the code that they discard to address 0 or 1. */
static inline bool ls_code_was_kept(uint64_t start, uint64_t end)
{
    return start > 1 && start < end;
}

static inline bool ls_tag_is_record(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}
