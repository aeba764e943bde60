/* The functions and objects of an ELF file, at their link-time addresses. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symtab.h"

/* A .symtab or .dynsym with its strings. Zero when the file lacks it. */
struct ls_elf_symbols {
    Elf_Data *entries;
    const char *strings;
    size_t strings_size;
};

struct ls_elf_symbols ls_elf_symbols_in(const struct ls_elf *elf, const struct ls_section *section);
/* Reads an entry and returns its name, which may be "". nullptr past the last entry. */
const char *ls_elf_symbol_at(const struct ls_elf_symbols *symbols, size_t index, GElf_Sym *entry);

/*
 * Adds the symbols of the named section to a table, and settles it. Of a relocatable file, such as
 * a kernel module, only those in .text have a known place. False when memory runs out.
 */
[[nodiscard]] bool ls_elf_add_symbols(const struct ls_elf *elf, const char *section_name,
                                      bool demangle, struct ls_symtab *table);
/* The value of the .symtab entry with this name, or 0. */
uint64_t ls_elf_symbol_value(const struct ls_elf *elf, const char *name);
