/* A module's machine code, and the bounds of its functions. The file that ran must be there. */
#pragma once

#include "base/code_range.h"
#include "base/cursor.h"
#include "symbols/module.h"

/* The bytes from an address to the end of its segment; none if the file has none there. */
struct ls_cursor ls_module_bytes(const struct ls_module *module, uint64_t address);
/* The function, or the part of one, that holds an address: from symbols, else from .eh_frame. */
bool ls_module_function(const struct ls_module *module, uint64_t address,
                        struct ls_code_range *range);
