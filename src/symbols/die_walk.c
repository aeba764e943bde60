#include "symbols/die_walk.h"

#include "base/cursor.h"
#include "base/vector.h"

#include <dwarf.h>

enum {
    VARIES = -1,
    SIBLING = 0, /* as a form: DW_AT_sibling, in the one form that compilers give it */
    MAX_ATTRIBUTES = 256,
    MAX_CODE = 1 << 16, /* compilers count their abbreviations from 1, to a few thousand */
};

/* Some attributes of fixed size, then one that must be read. */
struct step {
    uint32_t lead;
    uint32_t form;
};

struct layout {
    Dwarf_Abbrev *abbreviation; /* nullptr until an entry uses it */
    uint32_t first_step;
    uint16_t step_count;
    uint16_t tail; /* the bytes after the last step */
    bool has_children;
};

struct walk {
    Dwarf_CU *unit;
    Dwarf_Half version;
    uint8_t address_size;
    uint8_t offset_size;
    const uint8_t *start; /* of the unit's header */
    struct ls_cursor bytes;
    LS_VECTOR(struct layout) layouts; /* by code */
    LS_VECTOR(struct step) steps;
};

static inline uint64_t take_leb128(struct ls_cursor *bytes)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = ls_cursor_u8(bytes);
        value |= (uint64_t)(byte & 127) << shift % 64;
        if (byte < 128)
            return value;
    }
}

/* DWARF 5, section 7.5.5. */
static int fixed_size(const struct walk *walk, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_addrx1:
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
        return 1;
    case DW_FORM_addrx2:
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
        return 2;
    case DW_FORM_addrx3:
    case DW_FORM_strx3:
        return 3;
    case DW_FORM_addrx4:
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return walk->address_size;
    case DW_FORM_ref_addr:
        return walk->version == 2 ? walk->address_size : walk->offset_size;
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
        return walk->offset_size;
    default:
        return VARIES;
    }
}

/* Takes a value's length, or the whole of a number. Returns the bytes that remain of it. */
static inline uint64_t take_size(const struct walk *walk, struct ls_cursor *bytes, uint64_t form)
{
    while (form == DW_FORM_indirect)
        form = take_leb128(bytes);
    switch (form) {
    case DW_FORM_string:
        return ls_cursor_text_length(bytes) + 1;
    case DW_FORM_block1:
        return ls_cursor_u8(bytes);
    case DW_FORM_block2:
        return ls_cursor_u16(bytes);
    case DW_FORM_block4:
        return ls_cursor_u32(bytes);
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return take_leb128(bytes);
    case DW_FORM_addrx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
    case DW_FORM_loclistx:
    case DW_FORM_ref_udata:
    case DW_FORM_rnglistx:
    case DW_FORM_sdata:
    case DW_FORM_strx:
    case DW_FORM_udata:
        take_leb128(bytes);
        return 0;
    default:
        return (uint64_t)fixed_size(walk, form); /* an unknown form overruns */
    }
}

static bool plan_steps(struct walk *walk, struct layout *layout)
{
    layout->first_step = (uint32_t)walk->steps.count;
    unsigned name, form;
    for (size_t i = 0; dwarf_getabbrevattr(layout->abbreviation, i, &name, &form, nullptr) == 0;
         i++) {
        if (i == MAX_ATTRIBUTES)
            return false;
        bool is_sibling = name == DW_AT_sibling && form == DW_FORM_ref4;
        if (fixed_size(walk, form) != VARIES && !is_sibling) {
            layout->tail += (uint16_t)fixed_size(walk, form);
            continue;
        }
        walk->steps.items[walk->steps.count++] =
            (struct step){layout->tail, is_sibling ? SIBLING : form};
        layout->step_count++;
        layout->tail = 0;
    }
    return true;
}

static bool learn_layout(struct walk *walk, Dwarf_Die die, uint64_t code)
{
    if (code >= MAX_CODE || dwarf_tag(&die) == DW_TAG_invalid ||
        !LS_RESERVE(&walk->steps, MAX_ATTRIBUTES))
        return false;
    while (walk->layouts.count <= code)
        if (!LS_PUSH(&walk->layouts, (struct layout){}))
            return false;
    struct layout *layout = &walk->layouts.items[code];
    layout->abbreviation = die.abbrev;
    layout->has_children = dwarf_haschildren(&die) > 0;
    return plan_steps(walk, layout);
}

/* Returns the offset in the unit of the entry's next sibling, or 0 if it does not say. */
static inline uint32_t skip_attributes(const struct walk *walk, const struct layout *layout,
                                       struct ls_cursor *bytes)
{
    uint32_t sibling = 0;
    for (size_t i = 0; i < layout->step_count; i++) {
        struct step step = walk->steps.items[layout->first_step + i];
        ls_cursor_take(bytes, step.lead);
        if (step.form == SIBLING)
            sibling = ls_cursor_u32(bytes);
        else
            ls_cursor_take(bytes, take_size(walk, bytes, step.form));
    }
    ls_cursor_take(bytes, layout->tail);
    return sibling;
}

static void visit_entries(struct walk *walk, ls_die_visit_fn *visit, void *context)
{
    struct ls_cursor bytes = walk->bytes;
    Dwarf_Die scopes[LS_MAX_DIE_DEPTH + 1]; /* the unit comes first */
    size_t open = 0;                        /* entries whose children have not ended */
    size_t entered = 0; /* the outer ones of those, whose children are visited */
    do {
        Dwarf_Die die = {.addr = (void *)bytes.at, .cu = walk->unit};
        uint64_t code = take_leb128(&bytes);
        if (!code) {
            open -= open > 0;
            entered = LS_MIN(entered, open);
            continue;
        }
        bool is_known = code < walk->layouts.count && walk->layouts.items[code].abbreviation;
        if (!is_known && !learn_layout(walk, die, code))
            return;
        const struct layout *layout = &walk->layouts.items[code];
        die.abbrev = layout->abbreviation;
        size_t sibling = skip_attributes(walk, layout, &bytes);
        bool enters = open == entered && !bytes.overrun &&
                      (!open || visit(context, &die, scopes + 1, (unsigned)open - 1));
        if (!layout->has_children)
            continue;
        size_t offset = bytes.at - walk->start;
        if (enters && entered < LS_COUNT(scopes)) {
            scopes[entered++] = die;
            open++;
        } else if (sibling > offset) {
            ls_cursor_take(&bytes, sibling - offset);
        } else {
            open++;
        }
    } while (open && !bytes.overrun);
}

/* False if the unit claims more bytes than its section has. */
static bool find_bytes(struct walk *walk, Dwarf_Die *unit)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    const char *identity = elf_getident(dwarf_getelf(dwarf), nullptr);
    bool swap = (identity[EI_DATA] == ELFDATA2MSB) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    size_t header_size = dwarf_cuoffset(unit);
    walk->start = (const uint8_t *)unit->addr - header_size;
    uint64_t size = walk->offset_size == 8 ? 12 + ls_load64(walk->start + 4, swap)
                                           : 4 + (uint64_t)ls_load32(walk->start, swap);
    Dwarf_Die last;
    if (size <= header_size || size > UINT32_MAX ||
        !dwarf_die_addr_die(dwarf, (void *)(walk->start + size - 1), &last) || last.cu != unit->cu)
        return false;
    walk->bytes = ls_cursor_over(unit->addr, size - header_size, swap);
    return true;
}

void ls_die_walk(Dwarf_Die *unit, ls_die_visit_fn *visit, void *context)
{
    struct walk walk = {.unit = unit->cu};
    if (dwarf_cu_info(unit->cu, &walk.version, nullptr, nullptr, nullptr, nullptr,
                      &walk.address_size, &walk.offset_size) == 0 &&
        find_bytes(&walk, unit))
        visit_entries(&walk, visit, context);
    ls_vector_free(&walk.layouts);
    ls_vector_free(&walk.steps);
}
