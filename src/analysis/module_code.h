/* Offers a module's machine code to isa/. */
#pragma once

#include "isa/code.h"
#include "symbols/module.h"

/* False unless the file that ran was found, and is for little-endian x86-64 or aarch64. */
bool ls_module_code(const struct ls_module *module, struct ls_machine_code *code);
