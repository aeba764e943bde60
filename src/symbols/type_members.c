/* The layout of a struct, class or union. */
#include "base/vector.h"
#include "symbols/type_reader.h"

enum {
    WORD = 8,
};

typedef LS_VECTOR(struct ls_member) member_list;

static uint64_t round_up(uint64_t number, uint64_t alignment)
{
    return (number + alignment - 1) & -alignment;
}

/* DWARF 2 gives an expression that adds the offset. UINT64_MAX for any other expression. */
static uint64_t byte_offset(Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(die, DW_AT_data_member_location, &location))
        return 0;
    uint64_t offset = ls_die_number(die, DW_AT_data_member_location, UINT64_MAX);
    if (offset == UINT64_MAX && dwarf_getlocation(&location, &ops, &count) == 0 && count == 1 &&
        ops->atom == DW_OP_plus_uconst)
        return ops->number;
    return offset;
}

/* The older encoding counts from the most significant bit of a storage unit. */
static void place_bit_field(Dwarf *dwarf, Dwarf_Die *die, struct ls_member *member)
{
    uint64_t bit = member->offset * 8 + ls_die_number(die, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        uint64_t from_top = ls_die_number(die, DW_AT_bit_offset, 0);
        uint64_t unit_bits = ls_die_number(die, DW_AT_byte_size, member->type->size) * 8;
        bool is_big_endian = elf_getident(dwarf_getelf(dwarf), nullptr)[EI_DATA] == ELFDATA2MSB;
        bit += is_big_endian ? from_top : unit_bits - from_top - member->bit_size;
    }
    member->offset = bit / 8;
    member->bit_offset = bit % 8;
    member->size = (member->bit_offset + member->bit_size + 7U) / 8;
}

static bool is_empty(const struct ls_type *type)
{
    for (size_t i = 0; i < type->member_count; i++)
        if (type->members[i].size)
            return false;
    return type->kind == LS_TYPE_STRUCT && type->size == 1;
}

static uint64_t end_of(const struct ls_member *members, size_t count)
{
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++)
        end = LS_MAX(end, members[i].offset + members[i].size);
    return end;
}

static bool add_virtual_base(member_list *virtuals, struct ls_member base)
{
    LS_FOR_EACH(known, virtuals)
        if (strcmp(known->type->name, base.type->name) == 0)
            return true;
    return virtuals->count < LS_MAX_TYPE_DEPTH && LS_PUSH(virtuals, base);
}

/* A base's own virtual bases lie not in it, but at the end of the whole object. */
static bool add_base(struct ls_type_reader *reader, struct ls_member base, member_list *members,
                     member_list *virtuals)
{
    const struct ls_type *whole = base.type;
    struct ls_type part = *whole;
    while (part.member_count && part.members[part.member_count - 1].is_virtual)
        part.member_count--;
    if (part.member_count < whole->member_count) {
        base.size = part.size = end_of(part.members, part.member_count);
        base.type = ls_type_keep(reader, &part);
    }
    if (!base.type ||
        !(base.is_virtual ? add_virtual_base(virtuals, base) : LS_PUSH(members, base)))
        return false;
    for (size_t i = part.member_count; i < whole->member_count; i++)
        if (!add_virtual_base(virtuals, whole->members[i]))
            return false;
    return true;
}

/* Rust's compiler calls the fields of a tuple __0, __1 and so on. */
static const char *member_name(Dwarf_Die *die, enum ls_language language)
{
    const char *name = dwarf_diename(die);
    bool is_numbered = name && language == LS_LANGUAGE_RUST && strncmp(name, "__", 2) == 0 &&
                       name[2] >= '0' && name[2] <= '9';
    return is_numbered ? name + 2 : name;
}

static bool add_member(struct ls_type_reader *reader, Dwarf_Die *die, const struct ls_type *record,
                       member_list *members, member_list *virtuals)
{
    const struct ls_type *type = ls_type_read_of(reader, die);
    if (!type)
        return false;
    struct ls_member member = {
        .type = type,
        .offset = byte_offset(die),
        .size = is_empty(type) ? 0 : type->size,
        .alignment =
            ls_alignment_of(ls_die_number(die, DW_AT_alignment, type->alignment), LS_MAX_ALIGNMENT),
        .bit_size = (uint16_t)ls_die_number(die, DW_AT_bit_size, 0),
        .is_base = dwarf_tag(die) == DW_TAG_inheritance,
    };
    member.is_virtual = member.is_base && ls_die_number(die, DW_AT_virtuality, 0);
    if (member.bit_size)
        place_bit_field(reader->dwarf, die, &member);
    if (!member.is_virtual && member.offset > record->size)
        return false;
    if (member.is_base)
        return add_base(reader, member, members, virtuals);
    member.name = member_name(die, record->language);
    return LS_PUSH(members, member);
}

/* Ties keep their order, which is that of the addresses before the sort. */
static int compare_members(const void *left, const void *right)
{
    const struct ls_member *a = *(const struct ls_member *const *)left;
    const struct ls_member *b = *(const struct ls_member *const *)right;
    if (a->offset != b->offset)
        return LS_COMPARE(a->offset, b->offset);
    bool a_is_empty = is_empty(a->type);
    bool b_is_empty = is_empty(b->type);
    return a_is_empty != b_is_empty ? b_is_empty - a_is_empty : LS_COMPARE(a, b);
}

static bool copy_in_order(const member_list *members, struct ls_member *sorted)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(const void *) order = {};
    LS_FOR_EACH(member, members)
        if (!LS_PUSH(&order, member))
            return false;
    LS_SORT(&order, compare_members);
    for (size_t i = 0; i < order.count; i++)
        sorted[i] = *(const struct ls_member *)order.items[i];
    return true;
}

/*
 * A member ends where the next begins: C++ puts members in the tail padding of a base, and the size
 * of a class that is defined in another file is known in no other way.
 */
static void settle_sizes(const struct ls_type *record, struct ls_member *members, size_t count)
{
    uint64_t limit = record->size;
    for (size_t i = count; i-- > 0;) {
        struct ls_member *member = &members[i];
        uint64_t room = limit - member->offset;
        bool is_undefined = !member->type->size && member->type->kind == LS_TYPE_STRUCT &&
                            record->language == LS_LANGUAGE_CPP;
        if (!member->bit_size && (is_undefined || member->size > room))
            member->size = room;
        if (is_undefined)
            member->alignment = ls_alignment_of(member->offset | record->size, WORD);
        if (member->size && record->kind == LS_TYPE_STRUCT)
            limit = member->offset;
    }
}

/*
 * DWARF leaves the place of a virtual base to run time. This follows the Itanium C++ ABI, and gives
 * the bases no bytes unless that arrives at the object's size.
 */
static void place_virtual_bases(const struct ls_type *record, struct ls_member *members,
                                size_t count, const member_list *virtuals)
{
    uint64_t end = end_of(members, count);
    bool is_sure = true;
    struct ls_member *placed = &members[count];
    LS_FOR_EACH(base, virtuals) {
        *placed = *base;
        placed->size = is_empty(base->type) ? 0 : base->type->size;
        placed->offset = placed->size ? round_up(end, base->alignment) : end;
        is_sure &= base->type->size != 0;
        end = placed->offset + placed->size;
        placed++;
    }
    if (is_sure && round_up(end, record->alignment) == record->size)
        return;
    while (placed-- > &members[count]) {
        placed->offset = record->size;
        placed->size = 0;
    }
}

/* DWARF does not mark a packed struct, but its offsets and size may show it. */
static uint64_t natural_alignment(const struct ls_type *record, const member_list *members,
                                  const member_list *virtuals)
{
    uint64_t alignment = 1;
    uint64_t limit = ls_alignment_of(record->size, LS_MAX_ALIGNMENT);
    LS_FOR_EACH(member, members) {
        alignment = LS_MAX(alignment, member->alignment);
        if (!member->bit_size && member->offset % member->alignment)
            limit = ls_alignment_of(member->offset, limit);
    }
    LS_FOR_EACH(base, virtuals)
        alignment = LS_MAX(alignment, base->alignment);
    return LS_MIN(alignment, limit);
}

bool ls_type_read_members(struct ls_type_reader *reader, Dwarf_Die *die, struct ls_type *record)
{
    LS_AUTO(ls_vector_free) member_list members = {};
    LS_AUTO(ls_vector_free) member_list virtuals = {};
    Dwarf_Die child;
    for (int status = dwarf_child(die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        /* Before DWARF 5, a static member is a member that is only declared. */
        bool is_part = tag == DW_TAG_inheritance ||
                       (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration));
        if (is_part && !add_member(reader, &child, record, &members, &virtuals))
            return false;
    }
    record->alignment = natural_alignment(record, &members, &virtuals);
    record->member_count = members.count + virtuals.count;
    if (!record->member_count)
        return true;
    struct ls_member *kept = ls_arena_array(&reader->arena, record->member_count, sizeof(*kept));
    if (!kept || !copy_in_order(&members, kept))
        return false;
    record->members = kept;
    settle_sizes(record, kept, members.count);
    place_virtual_bases(record, kept, members.count, &virtuals);
    if (record->member_count == 1)
        ls_type_unwrap(record, kept);
    return true;
}
