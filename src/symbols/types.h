/* The types and global variables of one module. Any thread may ask, passing its worker number. */
#pragma once

#include "symbols/module.h"
#include "symbols/type.h"

struct ls_variable {
    const char *name;
    const struct ls_type *type; /* nullptr when there is no such variable */
    uint64_t address;           /* at link time */
    struct ls_source_line declared;
};

/* For the module, which owns them. nullptr when memory runs out. */
struct ls_types *ls_types_create(struct ls_debug_info *info);
void ls_types_destroy(struct ls_types *types);
/* Whether a type was left unread for passing LS_MAX_TYPE_DEPTH. For when the workers are done. */
bool ls_types_were_too_deep(const struct ls_module *module);

/* The type that a DIE from the worker's handle describes; nullptr for void, or if it is unreadable.
 */
const struct ls_type *ls_types_of_die(struct ls_module *module, unsigned worker, Dwarf_Die *type);
/* What a pointer points to, completed from another unit if need be; or nullptr. */
const struct ls_type *ls_types_pointee(struct ls_module *module, unsigned worker,
                                       const struct ls_type *pointer);
/* The global or static variable that holds a link-time address. */
struct ls_variable ls_types_variable(struct ls_module *module, unsigned worker, uint64_t address);
