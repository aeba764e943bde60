#include "symbols/elf_symbols.h"

#include "base/saturate.h"

#include <limits.h>

/* What a section may give names to. */
enum section_use {
    USE_NOTHING,
    USE_TYPED,
    USE_LABELS_TOO,
};

struct ls_elf_symbols ls_elf_symbols_in(const struct ls_elf *elf, const struct ls_section *section)
{
    struct ls_section string_section = ls_elf_section_at(elf, section->header.sh_link);
    const Elf_Data *strings = ls_section_data(&string_section);
    const char *last = strings ? memrchr(strings->d_buf, '\0', strings->d_size) : nullptr;
    if (!last)
        return (struct ls_elf_symbols){};
    return (struct ls_elf_symbols){
        .entries = ls_section_data(section),
        .strings = strings->d_buf,
        .strings_size = last - (const char *)strings->d_buf,
    };
}

const char *ls_elf_symbol_at(const struct ls_elf_symbols *symbols, size_t index, GElf_Sym *entry)
{
    if (!symbols->entries || index > INT_MAX || !gelf_getsym(symbols->entries, (int)index, entry))
        return nullptr;
    return entry->st_name && entry->st_name < symbols->strings_size
               ? symbols->strings + entry->st_name
               : "";
}

static enum section_use use_of(const struct ls_elf *elf, const struct ls_section *section)
{
    const char *name = ls_elf_section_name(elf, section);
    if (!(section->header.sh_flags & SHF_ALLOC) ||
        (elf->header.e_type == ET_REL && strcmp(name, ".text") != 0))
        return USE_NOTHING;
    return strstr(name, "text") || strstr(name, "data") ? USE_LABELS_TOO : USE_TYPED;
}

/* "$x" and its kin mark where code and data begin, for disassemblers. */
static bool is_mapping_symbol(unsigned machine, const char *name)
{
    if (name[0] != '$' || !name[1])
        return false;
    if (machine == EM_ARM || machine == EM_AARCH64)
        return strchr("adtx", name[1]) && (name[2] == '\0' || name[2] == '.');
    return machine == EM_RISCV && strchr("dx", name[1]);
}

static bool is_wanted(const GElf_Sym *entry, enum section_use use)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(entry->st_other);
    if (type == STT_NOTYPE)
        return use == USE_LABELS_TOO && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    return use != USE_NOTHING && (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT);
}

static struct ls_symbol symbol_of(const GElf_Sym *entry, unsigned machine)
{
    uint8_t type = GELF_ST_TYPE(entry->st_info);
    uint64_t start = entry->st_value;
    if (machine == EM_ARM && type == STT_FUNC)
        start &= ~LS_BIT(0); /* set for Thumb code */
    return (struct ls_symbol){
        .start = start,
        .end = ls_add_saturating(start, entry->st_size),
        .type = type,
        .binding = GELF_ST_BIND(entry->st_info),
        .is_ifunc = type == STT_GNU_IFUNC,
    };
}

bool ls_elf_add_symbols(const struct ls_elf *elf, const char *section_name, bool demangle,
                        struct ls_symtab *table)
{
    struct ls_section section = ls_elf_section(elf, section_name);
    struct ls_elf_symbols symbols = ls_elf_symbols_in(elf, &section);
    if (!symbols.entries)
        return true;

    uint8_t uses[SHN_HIRESERVE + 1] = {USE_NOTHING};
    for (size_t i = 1; i < SHN_LORESERVE && (section = ls_elf_section_at(elf, i)).handle; i++)
        uses[i] = (uint8_t)use_of(elf, &section);

    GElf_Sym entry;
    const char *name;
    for (size_t i = 0; (name = ls_elf_symbol_at(&symbols, i, &entry)); i++) {
        if (!is_wanted(&entry, uses[entry.st_shndx]) || !name[0] ||
            is_mapping_symbol(elf->header.e_machine, name))
            continue;
        struct ls_symbol symbol = symbol_of(&entry, elf->header.e_machine);
        symbol.name = name;
        symbol.demangle = demangle;
        if (!LS_PUSH(&table->symbols, symbol))
            return false;
    }
    return ls_symtab_settle(table);
}

uint64_t ls_elf_symbol_value(const struct ls_elf *elf, const char *name)
{
    struct ls_section section = ls_elf_section(elf, ".symtab");
    struct ls_elf_symbols symbols = ls_elf_symbols_in(elf, &section);
    GElf_Sym entry;
    const char *found;
    for (size_t i = 0; (found = ls_elf_symbol_at(&symbols, i, &entry)); i++)
        if (strcmp(found, name) == 0)
            return entry.st_value;
    return 0;
}
