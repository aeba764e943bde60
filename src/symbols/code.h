/* A module's machine code, and the bounds of its functions: from symbols, else from .eh_frame. */
#pragma once

#include "isa/code.h"
#include "symbols/module.h"

/* False unless the file that ran was found, and is for little-endian x86-64 or aarch64. */
bool ls_module_code(const struct ls_module *module, struct ls_machine_code *code);
