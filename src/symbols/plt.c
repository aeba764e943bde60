#include "symbols/plt.h"

#include "base/cursor.h"
#include "symbols/elf_symbols.h"

#include <inttypes.h>

/* A relocation: the slot of the global offset table that a stub jumps through, and its target. */
struct slot {
    uint64_t address;
    uint64_t addend;
    const char *name;
};

typedef LS_VECTOR(struct slot) slot_vector;

struct builder {
    const struct ls_elf *elf;
    const struct ls_symtab *table;
    struct ls_arena *arena;
    bool demangle;
    LS_VECTOR(struct ls_symbol) stubs;
};

struct layout {
    unsigned machine;
    uint64_t header_size;
    uint64_t stub_size;
};

static const struct layout fixed_layouts[] = {
    {EM_ARM, 20, 12},
    {EM_AARCH64, 32, 16},
    {EM_RISCV, 32, 16},
};

static bool is_x86(const struct ls_elf *elf)
{
    return elf->header.e_machine == EM_X86_64 || elf->header.e_machine == EM_386;
}

static struct layout layout_of(const struct ls_elf *elf, const GElf_Shdr *section)
{
    for (size_t i = 0; i < LS_COUNT(fixed_layouts); i++)
        if (fixed_layouts[i].machine == elf->header.e_machine)
            return fixed_layouts[i];
    uint64_t size = section->sh_entsize;
    if (is_x86(elf) && size != 8 && size != 16)
        size = section->sh_addralign == 8 ? 8 : 16;
    return (struct layout){.header_size = size, .stub_size = size};
}

static int compare_slots(const void *a, const void *b)
{
    return LS_COMPARE(((const struct slot *)a)->address, ((const struct slot *)b)->address);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type != ELF_T_REL)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

/* Sorted by address, which is the order of the stubs. */
static bool read_slots(const struct ls_elf *elf, const char *name, bool named_only,
                       slot_vector *slots)
{
    struct ls_section section = ls_elf_section(elf, name);
    struct ls_section symbol_section = ls_elf_section_at(elf, section.header.sh_link);
    struct ls_elf_symbols symbols = ls_elf_symbols_in(elf, &symbol_section);
    Elf_Data *data = ls_section_data(&section);
    GElf_Rela relocation;
    for (int i = 0; data && read_relocation(data, i, &relocation); i++) {
        if (named_only && !GELF_R_SYM(relocation.r_info))
            continue;
        GElf_Sym entry;
        const char *target = ls_elf_symbol_at(&symbols, GELF_R_SYM(relocation.r_info), &entry);
        if (!LS_PUSH(slots, (struct slot){relocation.r_offset, relocation.r_addend, target}))
            return false;
    }
    LS_SORT(slots, compare_slots);
    return true;
}

static const char *target_of(const struct builder *builder, const struct slot *slot)
{
    if (slot->name && slot->name[0])
        return slot->name;
    const struct ls_symbol *resolver = ls_symtab_find(builder->table, slot->addend);
    return resolver && resolver->start == slot->addend && resolver->is_ifunc ? resolver->name
                                                                             : nullptr;
}

static bool add_stub(struct builder *builder, const GElf_Shdr *section, uint64_t offset,
                     uint64_t size, const struct slot *slot)
{
    const char *name = slot ? target_of(builder, slot) : nullptr;
    if (!name)
        name = ls_arena_printf(builder->arena, "offset_%#" PRIx64, section->sh_offset + offset);
    struct ls_symbol stub = {
        .start = section->sh_addr + offset,
        .end = section->sh_addr + offset + size,
        .name = name,
        .type = STT_FUNC,
        .demangle = builder->demangle,
        .is_plt = true,
    };
    return name && LS_PUSH(&builder->stubs, stub);
}

/* The slot of an x86-64 stub, which is `[endbr64] [bnd] jmp *slot(%rip)`. */
static const struct slot *slot_of_stub(const slot_vector *slots, const uint8_t *code, size_t size,
                                       uint64_t address)
{
    const uint8_t *jump = memmem(code, size, "\xff\x25", 2);
    if (!jump || code + size - jump < 6 || !slots->count)
        return nullptr;
    bool swap = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    struct slot key = {.address = address + (jump - code) + 6 + (int32_t)ls_load32(jump + 2, swap)};
    return bsearch(&key, slots->items, slots->count, sizeof(key), compare_slots);
}

/* .plt.got holds the stubs of functions whose address is also taken. */
static bool add_got_stubs(struct builder *builder)
{
    struct ls_section section = ls_elf_section(builder->elf, ".plt.got");
    const Elf_Data *code = ls_section_data(&section);
    uint64_t size = section.header.sh_entsize;
    if (!code || size < 8)
        return true;
    LS_AUTO(ls_vector_free) slot_vector slots = {};
    if (!read_slots(builder->elf, ".rela.dyn", true, &slots))
        return false;
    for (uint64_t offset = 0; size <= code->d_size - offset; offset += size) {
        const struct slot *slot = slot_of_stub(&slots, (const uint8_t *)code->d_buf + offset, size,
                                               section.header.sh_addr + offset);
        if (!add_stub(builder, &section.header, offset, size, slot))
            return false;
    }
    return true;
}

static bool add_stubs(struct builder *builder, const GElf_Shdr *plt)
{
    LS_AUTO(ls_vector_free) slot_vector slots = {};
    if (!read_slots(builder->elf, ".rela.plt", false, &slots) ||
        !read_slots(builder->elf, ".rel.plt", false, &slots))
        return false;

    /* With indirect branch tracking, the stubs that code calls are in .plt.sec. */
    struct ls_section second = ls_elf_section(builder->elf, ".plt.sec");
    const GElf_Shdr *section = second.handle ? &second.header : plt;
    struct layout layout = layout_of(builder->elf, section);
    bool has_header = !second.handle && slots.count * layout.stub_size != plt->sh_size;
    uint64_t offset = has_header ? layout.header_size : 0;

    struct ls_symbol header = {.start = plt->sh_addr, .name = ".plt", .type = STT_FUNC};
    header.end = header.start + (second.handle ? plt->sh_size : offset);
    if (header.end != header.start && !LS_PUSH(&builder->stubs, header))
        return false;
    for (size_t i = 0; i < slots.count && layout.stub_size && offset < section->sh_size; i++) {
        if (!add_stub(builder, section, offset, layout.stub_size, &slots.items[i]))
            return false;
        offset += layout.stub_size;
    }
    return true;
}

bool ls_plt_add_symbols(const struct ls_elf *elf, bool demangle, struct ls_arena *arena,
                        struct ls_symtab *table)
{
    struct ls_section plt = ls_elf_section(elf, ".plt");
    if (!ls_section_data(&plt) || elf->header.e_type == ET_REL)
        return true;
    /* _init has no size, so it was extended over the stubs. */
    struct ls_symbol *before = ls_symtab_find(table, plt.header.sh_addr);
    if (before && before->start < plt.header.sh_addr)
        before->end = plt.header.sh_addr;

    struct builder builder = {.elf = elf, .table = table, .arena = arena, .demangle = demangle};
    bool added = add_stubs(&builder, &plt.header) && add_got_stubs(&builder);
    LS_FOR_EACH(stub, &builder.stubs)
        added = added && LS_PUSH(&table->symbols, *stub);
    ls_vector_free(&builder.stubs);
    return added && ls_symtab_sort(table);
}
