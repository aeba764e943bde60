/*
 * A walk over all the entries (DIEs) of a unit. libdw works out an entry's size anew at each step,
 * under a lock. This does so once for each abbreviation, and leaves the attributes to libdw.
 */
#pragma once

#include <elfutils/libdw.h>

enum {
    LS_MAX_DIE_DEPTH = 256, /* deeper entries are not visited */
};

/*
 * `scopes` holds the entries around this one, outermost first, without the unit. Returns whether to
 * visit its children.
 */
typedef bool ls_die_visit_fn(void *context, Dwarf_Die *die, Dwarf_Die *scopes, unsigned depth);

/* Visits entries in the order of the file, up to any damage or a lack of memory. */
void ls_die_walk(Dwarf_Die *unit, ls_die_visit_fn *visit, void *context);
