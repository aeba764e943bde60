#include "symbols/locals.h"

#include "symbols/dies.h"

#include <limits.h>

enum {
    MAX_NESTING = 256,
    MAX_PLACES = 1 << 18,
    NO_REGISTER = UINT8_MAX,
};

struct reader {
    struct ls_module *module;
    unsigned worker;
    struct ls_locals *locals;
    uint8_t frame_base; /* a register */
    const void *last;   /* see ls_die_advance */
};

struct scope {
    Dwarf_Die *code; /* the innermost scope that has addresses */
    unsigned depth;
    bool is_inlined;
};

const struct ls_type *ls_declared_type(struct ls_module *module, unsigned worker, Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type)
               ? ls_types_of_die(module, worker, &type)
               : nullptr;
}

/* The register of an expression that only names one. */
static uint8_t named_register(Dwarf_Attribute *expression)
{
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(expression, &ops, &count) != 0 || count != 1)
        return NO_REGISTER;
    if (ops->atom == DW_OP_call_frame_cfa)
        return LS_CALL_FRAME;
    return ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31 ? ops->atom - DW_OP_reg0
                                                               : NO_REGISTER;
}

static void read_base(const struct reader *reader, Dwarf_Attribute *location, const Dwarf_Op *op,
                      struct ls_local *local)
{
    Dwarf_Attribute inner;
    local->place = LS_LOCAL_MEMORY;
    local->base = NO_REGISTER;
    local->displacement = 0;
    if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31) {
        local->place = LS_LOCAL_VALUE;
        local->base = op->atom - DW_OP_reg0;
    } else if (op->atom == DW_OP_fbreg || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)) {
        local->base = op->atom == DW_OP_fbreg ? reader->frame_base : op->atom - DW_OP_breg0;
        local->displacement = (int64_t)op->number;
    } else if ((op->atom == DW_OP_entry_value || op->atom == DW_OP_GNU_entry_value) &&
               dwarf_getlocation_attr(location, op, &inner) == 0) {
        local->place = LS_LOCAL_ENTRY_VALUE;
        local->base = named_register(&inner);
    }
}

/* Understands a register, then constants added to it, then perhaps DW_OP_stack_value. */
static bool read_piece(const struct reader *reader, Dwarf_Attribute *location, const Dwarf_Op *op,
                       const Dwarf_Op *end, struct ls_local *local)
{
    if (op == end)
        return false;
    read_base(reader, location, op++, local);
    for (; op < end && op->atom == DW_OP_plus_uconst; op++)
        local->displacement = (int64_t)((uint64_t)local->displacement + op->number);
    if (op < end && op->atom == DW_OP_stack_value) {
        op++;
        if (local->place == LS_LOCAL_MEMORY)
            local->place = LS_LOCAL_VALUE;
    }
    return op == end && (local->base < LS_CALL_FRAME ||
                         (local->base == LS_CALL_FRAME && local->place == LS_LOCAL_MEMORY));
}

static bool add_pieces(const struct reader *reader, Dwarf_Attribute *location, const Dwarf_Op *ops,
                       size_t count, struct ls_local local)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && ops[end].atom != DW_OP_piece; end++)
            if (ops[end].atom == DW_OP_bit_piece)
                return true;
        local.size = end < count ? ops[end].number : local.type->size;
        if (read_piece(reader, location, ops + first, ops + end, &local) &&
            !LS_PUSH(&reader->locals->places, local))
            return false;
        local.offset += local.size;
    }
    return reader->locals->places.count <= MAX_PLACES;
}

/* `placed` has the location: it is the variable itself, or one that holds the same value. */
static bool add_variable(const struct reader *reader, Dwarf_Die *variable, Dwarf_Die *placed,
                         struct scope scope)
{
    Dwarf_Attribute location;
    if (!dwarf_attr(placed, DW_AT_location, &location))
        return true;
    struct ls_local local = {
        .name = dwarf_diename(variable),
        .type = ls_declared_type(reader->module, reader->worker, variable),
        .is_inlined = scope.is_inlined,
    };
    if (!local.type)
        return true;
    Dwarf_Op *ops;
    size_t count;
    Dwarf_Addr base;
    struct ls_code_range *range = &local.range;
    /* A location that is not a list holds throughout its scope. */
    bool is_list = dwarf_getlocation(&location, &ops, &count) != 0;
    for (ptrdiff_t at = 0;;) {
        at = is_list ? dwarf_getlocations(&location, at, &base, &range->start, &range->end, &ops,
                                          &count)
                     : dwarf_ranges(scope.code, at, &base, &range->start, &range->end);
        if (at <= 0)
            return true;
        if (!add_pieces(reader, &location, ops, count, local))
            return false;
    }
}

/*
 * gcc often gives `struct queue *queue = argument;` no location, as it is only a copy. We take a
 * local for such a copy when nothing else can be: the function's one pointer parameter is a
 * `void *`, and the local is its first pointer and the only one with no location.
 */
struct cast_search {
    Dwarf_Die parameter;
    Dwarf_Die local;
    unsigned parameters;
    unsigned locals; /* pointers with no location */
    int line;
    int first_placed_line;
    bool ruled_out;
};

static void consider_for_cast(const struct reader *reader, Dwarf_Die *variable,
                              struct cast_search *search)
{
    const struct ls_type *type = ls_declared_type(reader->module, reader->worker, variable);
    if (!type || type->kind != LS_TYPE_POINTER)
        return;
    if (dwarf_tag(variable) == DW_TAG_formal_parameter) {
        search->parameter = *variable;
        search->ruled_out |= search->parameters++ || type->pointee;
        return;
    }
    int line = 0;
    dwarf_decl_line(variable, &line);
    if (dwarf_hasattr(variable, DW_AT_location) || dwarf_hasattr(variable, DW_AT_const_value)) {
        search->first_placed_line = LS_MIN(search->first_placed_line, line);
        return;
    }
    search->local = *variable;
    search->line = line;
    search->ruled_out |= search->locals++;
}

static bool add_scope(struct reader *reader, Dwarf_Die *entry, struct scope scope)
{
    if (dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges))
        scope.code = entry;
    scope.is_inlined |= dwarf_tag(entry) == DW_TAG_inlined_subroutine;
    Dwarf_Die child;
    if (scope.depth++ == MAX_NESTING || dwarf_child(entry, &child) != 0)
        return true;
    struct cast_search cast = {.first_placed_line = INT_MAX};
    do {
        if (!ls_die_advance(&reader->last, &child))
            return true;
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            if (!add_variable(reader, &child, &child, scope))
                return false;
            if (!cast.ruled_out)
                consider_for_cast(reader, &child, &cast);
        }
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
             tag == DW_TAG_GNU_formal_parameter_pack) &&
            !add_scope(reader, &child, scope))
            return false;
    } while (dwarf_siblingof(&child, &child) == 0);
    return cast.ruled_out || !cast.parameters || !cast.locals ||
           cast.line >= cast.first_placed_line ||
           add_variable(reader, &cast.local, &cast.parameter, scope);
}

bool ls_locals_read(struct ls_module *module, unsigned worker, Dwarf_Die *function,
                    struct ls_locals *locals)
{
    Dwarf_Attribute base;
    struct reader reader = {module, worker, locals, NO_REGISTER};
    if (dwarf_attr(function, DW_AT_frame_base, &base))
        reader.frame_base = named_register(&base);
    return add_scope(&reader, function, (struct scope){.code = function});
}
