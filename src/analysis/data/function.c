#include "analysis/data/function.h"

enum {
    /* In steps of about the cost of one instruction's effect. */
    MAX_WORK = 1 << 22,
    LOCALS_PER_STEP = 16,
};

/* Bytes and void could be anything. */
static struct ls_value target_of(const struct ls_function *function, const struct ls_type *pointer,
                                 const char *name)
{
    const struct ls_type *type = pointer && pointer->kind == LS_TYPE_POINTER
                                     ? ls_types_pointee(function->module, function->worker, pointer)
                                     : nullptr;
    if (!type || type->size == 1)
        return ls_value_unknown();
    return (struct ls_value){.kind = LS_VALUE_POINTER, .type = type, .name = name};
}

struct ls_value ls_function_fetch(const struct ls_function *function, struct ls_value place)
{
    if (!ls_value_settle(&place))
        return ls_value_unknown();
    const struct ls_type *pointer = ls_value_pointer_at(&place, &place.name);
    return target_of(function, pointer, place.name);
}

struct ls_value ls_function_result(const struct ls_function *function, uint64_t callee)
{
    Dwarf_Die entry;
    if (!ls_debug_info_function(function->info, function->worker, callee, &entry))
        return ls_value_unknown();
    return target_of(function, ls_declared_type(function->module, function->worker, &entry),
                     nullptr);
}

static struct ls_value into_variable(const struct ls_type *type, const char *name, uint64_t offset,
                                     uint32_t stride)
{
    return (struct ls_value){.kind = LS_VALUE_POINTER,
                             .type = type,
                             .name = name,
                             .offset = offset,
                             .stride = stride,
                             .is_variable = true};
}

struct ls_value ls_function_global(const struct ls_function *function, struct ls_value address)
{
    /* Only code that is linked at a fixed address has addresses for constants. */
    if ((address.kind == LS_VALUE_NUMBER && function->module->code->header.e_type != ET_EXEC) ||
        !ls_module_segment(function->module, address.offset))
        return ls_value_unknown();
    struct ls_variable global =
        ls_types_variable(function->module, function->worker, address.offset);
    return global.type ? into_variable(global.type, global.name, address.offset - global.address,
                                       address.stride)
                       : ls_value_unknown();
}

struct ls_value ls_function_local(struct ls_function *function, struct ls_value address,
                                  uint64_t ip, const struct ls_value *bases, uint8_t unsure_base)
{
    struct ls_value found = ls_value_unknown();
    function->work_left -= (int64_t)(function->in_memory.count / LOCALS_PER_STEP);
    LS_FOR_EACH(local, &function->in_memory) {
        const struct ls_value *base = &bases[local->base];
        uint64_t within = address.offset - base->offset - (uint64_t)local->displacement;
        if (within >= local->size || ip < local->range.start || ip >= local->range.end ||
            base->kind != LS_VALUE_FRAME || base->area != address.area || base->stride ||
            local->base == unsure_base)
            continue;
        struct ls_value claim =
            into_variable(local->type, local->name, local->offset + within, address.stride);
        if (!found.type || claim.type->size > found.type->size)
            found = claim;
        else if (claim.type->size == found.type->size && claim.type != found.type &&
                 claim.type->kind != LS_TYPE_POINTER)
            return ls_value_unknown();
    }
    return found;
}

bool ls_function_has_other_array(struct ls_function *function, const struct ls_value *pointer,
                                 uint64_t ip)
{
    function->work_left -= (int64_t)function->in_memory.count;
    LS_FOR_EACH(local, &function->in_memory)
        if (ip >= local->range.start && ip < local->range.end &&
            (local->type != pointer->type || local->name != pointer->name) &&
            ls_type_count_arrays(local->type, pointer->stride))
            return true;
    return false;
}

static struct ls_value claim_of(const struct ls_function *function, const struct ls_local *local)
{
    struct ls_value claim = into_variable(local->type, local->name, local->offset, 0);
    if (local->place != LS_LOCAL_MEMORY)
        claim = ls_function_fetch(function, claim);
    /* A scalar is also said to lie wherever a copy of its value does. */
    else if (!local->type->member_count || local->size != local->type->size)
        return ls_value_unknown();
    claim.offset -= (uint64_t)local->displacement;
    claim.is_variable = false;
    claim.is_single = local->displacement || (local->name && !strcmp(local->name, "this"));
    return claim;
}

static bool add_seed(struct ls_function *function, uint32_t instruction, struct ls_seed seed)
{
    seed.next = function->first_seeds[instruction];
    function->first_seeds[instruction] = (uint32_t)function->seeds.count + 1;
    function->work_left -= 8;
    return LS_PUSH(&function->seeds, seed);
}

/* Plants it where its range starts, and again wherever the flow may have lost it. */
static bool add_seeds(struct ls_function *function, const struct ls_local *local)
{
    const struct ls_flow_graph *graph = &function->graph;
    struct ls_seed seed = {claim_of(function, local), .target = local->base};
    const struct ls_instruction *all = graph->instructions.items;
    const struct ls_instruction *start = ls_flow_graph_find(graph, local->range.start);
    if (!seed.claim.type || !start)
        return true;
    if (local->place == LS_LOCAL_ENTRY_VALUE)
        return local->is_inlined || add_seed(function, function->entry, seed);

    uint32_t first = (uint32_t)(start - all);
    const struct ls_basic_block *block = ls_flow_graph_block(graph, first);
    /* At a label, an empty range may belong to only one of the ways there. */
    if (local->range.start == local->range.end)
        return (block->first == first && block->edge_count > !block->is_open) ||
               add_seed(function, first, seed);
    /* gcc moves a variable out of a register that a call clobbers within the call's last byte. */
    first += start->address < local->range.start;
    for (uint32_t i = first; i < graph->instructions.count && all[i].address < local->range.end;
         i++) {
        block += i > block->last;
        bool is_needed = i == first || i == block->first || all[i - 1].flow == LS_FLOW_CALL ||
                         all[i - 1].written >> local->base & 1;
        if (function->work_left-- < 0 || (is_needed && !add_seed(function, i, seed)))
            return false;
    }
    return true;
}

static bool add_locals(struct ls_function *function, Dwarf_Die *entry)
{
    LS_AUTO(ls_vector_free) struct ls_locals locals = {};
    if (!ls_locals_read(function->module, function->worker, entry, &locals))
        return false;
    LS_FOR_EACH(local, &locals.places)
        if (local->place == LS_LOCAL_MEMORY && !LS_PUSH(&function->in_memory, *local))
            return false;
    /* Backwards, so that each instruction's list starts with the outermost scope. */
    for (size_t i = locals.places.count; i-- > 0;) {
        const struct ls_local *local = &locals.places.items[i];
        if (local->base != LS_CALL_FRAME && !add_seeds(function, local))
            return false;
    }
    return true;
}

bool ls_function_load(struct ls_function *function, Dwarf_Die *entry,
                      const struct ls_machine_code *code)
{
    struct ls_code_range range;
    Dwarf_Addr base;
    /* Of a function in parts, compilers list first the one with the entry. */
    if (dwarf_ranges(entry, 0, &base, &range.start, &range.end) <= 0)
        return false;
    LS_AUTO(ls_error_cleanup)
    struct ls_error *error = ls_flow_graph_build(code, range, &function->graph);
    const struct ls_instruction *first = ls_flow_graph_find(&function->graph, range.start);
    if (error || !first)
        return false;
    function->isa = code->isa;
    function->entry = (uint32_t)(first - function->graph.instructions.items);
    function->work_left = MAX_WORK;
    function->first_seeds = calloc(function->graph.instructions.count, sizeof(uint32_t));
    return function->first_seeds && add_locals(function, entry);
}

void ls_function_free(struct ls_function *function)
{
    ls_flow_graph_free(&function->graph);
    ls_vector_free(&function->in_memory);
    ls_vector_free(&function->seeds);
    free(function->first_seeds);
}
