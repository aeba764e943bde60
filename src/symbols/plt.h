/* Names for the stubs of the procedure linkage table, which no symbol table lists. */
#pragma once

#include "base/arena.h"
#include "symbols/elf_file.h"
#include "symbols/symtab.h"

/* Adds them to a settled table. Made-up names go in the arena. False when memory runs out. */
[[nodiscard]] bool ls_plt_add_symbols(const struct ls_elf *elf, bool demangle,
                                      struct ls_arena *arena, struct ls_symtab *table);
