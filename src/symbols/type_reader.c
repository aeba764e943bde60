#include "symbols/type_reader.h"

enum {
    MAX_SCALAR_ALIGNMENT = 16,
    MAX_NESTED_DIES = 4 * LS_MAX_TYPE_DEPTH, /* typedefs and qualifiers lie between the levels */
};

const struct ls_type *ls_type_keep(struct ls_type_reader *reader, const struct ls_type *type)
{
    unsigned height = type->element ? type->element->height + 1 : 0;
    for (size_t i = 0; i < type->member_count; i++)
        height = LS_MAX(height, type->members[i].type->height + 1U);
    reader->was_too_deep |= height > LS_MAX_TYPE_DEPTH;
    struct ls_type *kept = type->name && height <= LS_MAX_TYPE_DEPTH
                               ? ls_arena_array(&reader->arena, 1, sizeof(*kept))
                               : nullptr;
    if (kept) {
        *kept = *type;
        kept->height = (uint8_t)height;
    }
    return kept;
}

static const struct ls_type *keep_aligned(struct ls_type_reader *reader, Dwarf_Die *die,
                                          struct ls_type *type)
{
    type->alignment =
        ls_alignment_of(ls_die_number(die, DW_AT_alignment, type->alignment), LS_MAX_ALIGNMENT);
    return ls_type_keep(reader, type);
}

static struct ls_type outline(struct ls_type_reader *reader, Dwarf_Die *die, enum ls_type_kind kind)
{
    return (struct ls_type){
        .kind = kind,
        .language = ls_type_index_language(&reader->index, reader->dwarf, die),
        .name = ls_type_read_name(reader, die),
        .size = ls_die_number(die, DW_AT_byte_size, 0),
        .alignment = 1,
    };
}

static uint8_t address_size(Dwarf_Die *die)
{
    Dwarf_Die unit;
    uint8_t size = 0;
    dwarf_diecu(die, &unit, &size, nullptr);
    return size;
}

static const struct ls_type *read_scalar(struct ls_type_reader *reader, Dwarf_Die *die)
{
    struct ls_type type = outline(reader, die, LS_TYPE_SCALAR);
    int tag = dwarf_tag(die);
    Dwarf_Die inner;
    /* nullptr_t has no stated size, nor has a pointer to a member: two words for a function. */
    if (!type.size && (tag == DW_TAG_unspecified_type || tag == DW_TAG_ptr_to_member_type)) {
        bool is_method = ls_die_type(die, &inner) && dwarf_tag(&inner) == DW_TAG_subroutine_type;
        type.size = (uint64_t)address_size(die) << is_method;
    }
    bool is_pair = ls_die_number(die, DW_AT_encoding, 0) == DW_ATE_complex_float ||
                   (type.size > address_size(die) && tag == DW_TAG_ptr_to_member_type);
    if (type.size)
        type.alignment = ls_alignment_of(type.size >> is_pair, MAX_SCALAR_ALIGNMENT);
    type.is_anonymous = tag == DW_TAG_enumeration_type && !dwarf_diename(die);
    return keep_aligned(reader, die, &type);
}

static const struct ls_type *read_pointer(struct ls_type_reader *reader, Dwarf_Die *die)
{
    struct ls_type type = outline(reader, die, LS_TYPE_POINTER);
    type.alignment = type.size = type.size ? type.size : address_size(die);
    Dwarf_Die pointee;
    if (ls_die_type(die, &pointee))
        type.pointee = ls_die_id(reader->dwarf, &pointee);
    return keep_aligned(reader, die, &type);
}

static const struct ls_type *read_record(struct ls_type_reader *reader, Dwarf_Die *die)
{
    bool is_declaration = dwarf_hasattr(die, DW_AT_declaration);
    Dwarf_Die definition;
    if (is_declaration && ls_type_index_definition(&reader->index, reader->dwarf, die, &definition))
        return ls_type_read(reader, &definition);
    struct ls_type type =
        outline(reader, die, dwarf_tag(die) == DW_TAG_union_type ? LS_TYPE_UNION : LS_TYPE_STRUCT);
    if (!type.name || (!is_declaration && !ls_type_read_members(reader, die, &type)))
        return nullptr;
    type.declared = ls_debug_info_declared(reader->index.info, die);
    type.is_anonymous = !dwarf_diename(die);
    ls_type_recognise(&type, type.name);
    if (type.is_anonymous)
        type.name = ls_type_name_by_members(reader, &type);
    return keep_aligned(reader, die, &type);
}

/* 0 when unknown, as for a flexible array, whose upper bound may be -1. */
static uint64_t element_count(Dwarf_Die *range)
{
    uint64_t last = ls_die_number(range, DW_AT_upper_bound, UINT64_MAX);
    uint64_t count = last == UINT64_MAX ? 0 : last + 1 - ls_die_number(range, DW_AT_lower_bound, 0);
    return ls_die_number(range, DW_AT_count, count);
}

static const struct ls_type *read_array(struct ls_type_reader *reader, Dwarf_Die *die)
{
    uint64_t counts[LS_MAX_TYPE_DEPTH] = {};
    size_t rank = 0;
    Dwarf_Die range;
    for (int status = dwarf_child(die, &range); status == 0 && rank < LS_COUNT(counts);
         status = dwarf_siblingof(&range, &range))
        counts[rank++] = element_count(&range);

    const struct ls_type *element = ls_type_read_of(reader, die);
    for (rank = LS_MAX(rank, 1); element && rank-- > 0;) {
        struct ls_type type = {
            .kind = LS_TYPE_ARRAY,
            .language = element->language,
            .alignment = element->alignment,
            .is_anonymous = true,
            .element = element,
            .element_count = counts[rank],
        };
        if (ckd_mul(&type.size, element->size, type.element_count))
            return nullptr;
        if (dwarf_hasattr(die, DW_AT_GNU_vector))
            type.alignment = type.size;
        type.name = ls_type_name_array(reader, &type);
        element = rank ? ls_type_keep(reader, &type) : keep_aligned(reader, die, &type);
    }
    return element;
}

/* A typedef matters if it names a record that has no name, an atomic or a lock, or aligns. */
static const struct ls_type *read_typedef(struct ls_type_reader *reader, Dwarf_Die *die)
{
    const struct ls_type *inner = ls_type_read_of(reader, die);
    const char *name = dwarf_diename(die);
    if (!inner || !name)
        return inner;
    struct ls_type type = *inner;
    ls_type_recognise(&type, name);
    if ((type.is_anonymous && !type.element) || type.is_opaque != inner->is_opaque) {
        type.name = ls_type_read_name(reader, die);
        type.is_anonymous = false;
    } else if (!dwarf_hasattr(die, DW_AT_alignment)) {
        return inner;
    }
    return keep_aligned(reader, die, &type);
}

static const struct ls_type *read_atomic(struct ls_type_reader *reader, Dwarf_Die *die)
{
    const struct ls_type *inner = ls_type_read_of(reader, die);
    /* gcc may put the qualifier on an array, where it is meant for the elements. */
    if (!inner || inner->is_opaque || inner->element)
        return inner;
    struct ls_type type = *inner;
    type.name = ls_arena_printf(&reader->arena, "_Atomic %s", inner->name);
    type.is_opaque = true;
    if (type.size == ls_alignment_of(type.size, MAX_SCALAR_ALIGNMENT))
        type.alignment = LS_MAX(type.alignment, type.size);
    return keep_aligned(reader, die, &type);
}

static const struct ls_type *read_by_tag(struct ls_type_reader *reader, Dwarf_Die *die)
{
    Dwarf_Die in_type_unit;
    if (ls_die_follow(die, DW_AT_signature, &in_type_unit))
        return ls_type_read(reader, &in_type_unit);
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_unspecified_type:
        return read_scalar(reader, die);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return read_pointer(reader, die);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return read_record(reader, die);
    case DW_TAG_array_type:
        return read_array(reader, die);
    case DW_TAG_typedef:
        return read_typedef(reader, die);
    case DW_TAG_atomic_type:
        return read_atomic(reader, die);
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
        return ls_type_read_of(reader, die);
    default:
        return nullptr;
    }
}

const struct ls_type *ls_type_read(struct ls_type_reader *reader, Dwarf_Die *die)
{
    uint64_t id = ls_die_id(reader->dwarf, die);
    const struct ls_read_type *known = ls_hash_find(&reader->types, &id);
    if (known)
        return known->type;
    size_t slot = reader->types.count;
    reader->was_too_deep |= reader->depth == MAX_NESTED_DIES;
    if (!id || reader->depth == MAX_NESTED_DIES || !ls_hash_put(&reader->types, &id))
        return nullptr;
    reader->depth++;
    const struct ls_type *type = read_by_tag(reader, die);
    reader->depth--;
    ((struct ls_read_type *)ls_hash_at(&reader->types, slot))->type = type;
    return type;
}

const struct ls_type *ls_type_read_of(struct ls_type_reader *reader, Dwarf_Die *die)
{
    Dwarf_Die type;
    return ls_die_type(die, &type) ? ls_type_read(reader, &type) : nullptr;
}
