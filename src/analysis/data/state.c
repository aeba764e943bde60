#include "analysis/data/state.h"

enum {
    WORD = 8,
};

static const struct convention {
    uint8_t register_count;
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    uint8_t pushed_by_call;
    /*
     * The registers with results, the first of which is number 0. Code reads no other after a call
     * unless the compiler knows that the callee keeps it.
     */
    uint32_t results;
} conventions[] = {
    [LS_ISA_X86_64] = {16, 7, 6, WORD, 0x3},
    [LS_ISA_AARCH64] = {32, 31, 29, 0, 0x3},
};

static struct ls_value constant(uint64_t number)
{
    return (struct ls_value){.offset = number};
}

static bool is_slot_address(const struct ls_value *value)
{
    return value->kind == LS_VALUE_FRAME && !value->stride;
}

void ls_state_unwind(const struct ls_function *function, struct ls_state *state)
{
    const struct convention *convention = &conventions[function->isa];
    for (unsigned i = 0; i < LS_REGISTERS; i++)
        if ((i != convention->stack_pointer && i != convention->frame_pointer) ||
            !is_slot_address(&state->registers[i]))
            state->registers[i] = ls_value_unknown();
    state->slot_count = 0;
}

void ls_state_enter(const struct ls_function *function, struct ls_state *state)
{
    const struct convention *convention = &conventions[function->isa];
    *state = (struct ls_state){};
    state->registers[LS_CALL_FRAME].kind = LS_VALUE_FRAME;
    state->registers[convention->stack_pointer] =
        (struct ls_value){.kind = LS_VALUE_FRAME, .offset = -(uint64_t)convention->pushed_by_call};
    ls_state_unwind(function, state);
}

/*
 * clang places locals from the stack pointer as it rests in the function's body: not as it is in a
 * prologue, or while x86 pushes a call's arguments. aarch64's prologue itself uses the frame.
 */
static bool note_stack_at_rest(struct ls_function *function, const struct ls_state *state)
{
    const struct ls_value *top = &state->registers[conventions[function->isa].stack_pointer];
    if (top->area || !is_slot_address(top))
        return true;
    if (!function->resting_top ||
        (function->isa == LS_ISA_AARCH64 && (int64_t)top->offset < (int64_t)function->resting_top))
        function->resting_top = top->offset;
    return top->offset == function->resting_top;
}

static struct ls_value variable_at(struct ls_function *function, const struct ls_state *state,
                                   uint64_t ip, struct ls_value address)
{
    if (address.kind == LS_VALUE_FRAME)
        return ls_function_local(function, address, ip, state->registers,
                                 note_stack_at_rest(function, state)
                                     ? LS_NO_REGISTER
                                     : conventions[function->isa].stack_pointer);
    return address.kind == LS_VALUE_GLOBAL || address.kind == LS_VALUE_NUMBER
               ? ls_function_global(function, address)
               : address;
}

/* An address as a pointer into the variable that lies there, unless it may index another. */
static struct ls_value as_pointer(struct ls_function *function, const struct ls_state *state,
                                  uint64_t ip, struct ls_value address)
{
    struct ls_value found = variable_at(function, state, ip, address);
    found.descends = found.type && address.descends;
    if (address.type || !ls_value_may_be_folded(&found))
        return found;
    /* Among a program's globals there is nearly always another array. */
    bool is_sure =
        address.kind == LS_VALUE_FRAME && !ls_function_has_other_array(function, &found, ip);
    return is_sure ? found : ls_value_unknown();
}

static const struct ls_value *find_slot(const struct ls_state *state, uint32_t area,
                                        uint64_t offset)
{
    for (const struct ls_slot *slot = state->slots; slot < state->slots + state->slot_count; slot++)
        if (slot->offset == offset && slot->area == area)
            return &slot->value;
    return nullptr;
}

static bool same_value(const struct ls_value *a, const struct ls_value *b)
{
    return a->kind == b->kind && a->offset == b->offset && a->stride == b->stride &&
           a->type == b->type && a->name == b->name && a->area == b->area && a->copy == b->copy &&
           a->multiple == b->multiple && a->descends == b->descends &&
           a->is_single == b->is_single && a->is_variable == b->is_variable;
}

static bool is_unknown(const struct ls_value *value)
{
    return value->kind == LS_VALUE_NUMBER && value->stride == 1 && !value->copy && !value->multiple;
}

struct meeting {
    struct ls_function *function;
    const struct ls_state *state;
    uint64_t ip;
    bool around_loop;
};

static bool join_value(const struct meeting *at, struct ls_value *value, struct ls_value arriving)
{
    if (is_unknown(value) || same_value(value, &arriving))
        return false;
    struct ls_value old = *value;
    bool are_addresses = old.kind != LS_VALUE_NUMBER && arriving.kind != LS_VALUE_NUMBER;
    bool may_be_two_variables = !at->around_loop && old.offset != arriving.offset;
    if (are_addresses && (old.kind != arriving.kind || may_be_two_variables)) {
        old = as_pointer(at->function, at->state, at->ip, old);
        arriving = as_pointer(at->function, at->state, at->ip, arriving);
    }
    struct ls_value joined = ls_value_join(old, arriving, at->around_loop);
    bool changed = !same_value(value, &joined);
    *value = joined;
    return changed;
}

bool ls_state_join(struct ls_function *function, struct ls_state *state,
                   const struct ls_state *arriving, uint64_t ip, bool around_loop)
{
    const struct convention *convention = &conventions[function->isa];
    struct meeting at = {function, arriving, ip, around_loop};
    bool changed = false;
    for (unsigned i = 0; i < convention->register_count; i++)
        /* They differ only after a call that does not return, or after alloca. */
        if (i != convention->stack_pointer)
            changed |= join_value(&at, &state->registers[i], arriving->registers[i]);
    struct ls_value *top = &state->registers[convention->stack_pointer];
    const struct ls_value *other = &arriving->registers[convention->stack_pointer];
    if (is_slot_address(top) &&
        (!is_slot_address(other) || top->offset != other->offset || top->area != other->area)) {
        *top = ls_value_unknown();
        changed = true;
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < state->slot_count; i++) {
        struct ls_slot slot = state->slots[i];
        const struct ls_value *value = find_slot(arriving, slot.area, slot.offset);
        changed |= !value || join_value(&at, &slot.value, *value);
        if (value && !is_unknown(&slot.value))
            state->slots[kept++] = slot;
    }
    state->slot_count = kept;
    return changed;
}

static struct ls_value refine(struct ls_function *function, const struct ls_state *state,
                              uint64_t ip, struct ls_value known, struct ls_value claim)
{
    if (known.kind != LS_VALUE_FRAME && known.kind != LS_VALUE_GLOBAL)
        return ls_value_refine(known, claim);
    if (!known.stride)
        return known;
    struct ls_value pointer = as_pointer(function, state, ip, known);
    return ls_value_settle(&pointer) ? known : claim;
}

void ls_state_seed(struct ls_function *function, struct ls_state *state, uint32_t index)
{
    uint64_t ip = function->graph.instructions.items[index].address;
    for (uint32_t next = function->first_seeds[index]; next;) {
        const struct ls_seed *seed = &function->seeds.items[next - 1];
        next = seed->next;
        function->work_left--;
        struct ls_value *target = &state->registers[seed->target];
        struct ls_value value = refine(function, state, ip, *target, seed->claim);
        if (seed->target == conventions[function->isa].stack_pointer || same_value(target, &value))
            continue;
        *target = value;
        for (unsigned i = 0; value.copy && i < LS_REGISTERS; i++)
            if (state->registers[i].copy == value.copy)
                state->registers[i] = value;
        for (unsigned i = 0; value.copy && i < state->slot_count; i++)
            if (state->slots[i].value.copy == value.copy)
                state->slots[i].value = value;
    }
}

/* The low half of a register, extended. An index is taken not to overflow. */
static struct ls_value low_half(struct ls_value value, bool is_signed)
{
    if (value.kind != LS_VALUE_NUMBER)
        return ls_value_unknown();
    value.offset =
        is_signed || value.stride ? (uint64_t)(int32_t)value.offset : (uint32_t)value.offset;
    value.copy = 0;
    return value;
}

static struct ls_value evaluate(const struct ls_state *state, const struct ls_sum_form *form)
{
    struct ls_value sum = form->base < LS_REGISTERS ? state->registers[form->base] : constant(0);
    if (form->from_pc)
        sum.kind = LS_VALUE_GLOBAL;
    if (form->index < LS_REGISTERS) {
        struct ls_value index = state->registers[form->index];
        if (form->extension != LS_INDEX_WHOLE)
            index = low_half(index, form->extension == LS_INDEX_SIGNED_32);
        sum = ls_value_add(sum, index, form->scale);
    }
    if (form->displacement)
        sum = ls_value_add(sum, constant((uint64_t)form->displacement), 1);
    return form->narrow ? low_half(sum, false) : sum;
}

static struct ls_value evaluate_multiple(const struct ls_state *state,
                                         const struct ls_multiple *multiple)
{
    uint32_t stride = multiple->constant;
    for (unsigned i = 0; i < LS_COUNT(multiple->factors); i++) {
        uint32_t product;
        if (multiple->factors[i] < LS_REGISTERS &&
            !ckd_mul(&product, stride, ls_value_divisor(&state->registers[multiple->factors[i]])))
            stride = product;
    }
    return ls_value_add(multiple->addend < LS_REGISTERS ? state->registers[multiple->addend]
                                                        : constant(0),
                        ls_value_unknown(), stride);
}

struct ls_value ls_state_place(struct ls_function *function, const struct ls_state *state,
                               uint32_t index, const struct ls_memory_operand *operand)
{
    if (operand->opaque || operand->implicit)
        return ls_value_unknown();
    return as_pointer(function, state, function->graph.instructions.items[index].address,
                      evaluate(state, &operand->address));
}

static struct ls_value load(struct ls_function *function, const struct ls_state *state, uint64_t ip,
                            struct ls_value address)
{
    struct ls_value declared =
        ls_function_fetch(function, as_pointer(function, state, ip, address));
    const struct ls_value *stored =
        is_slot_address(&address) ? find_slot(state, address.area, address.offset) : nullptr;
    if (!stored)
        return declared;
    return declared.type ? refine(function, state, ip, *stored, declared) : *stored;
}

static void drop_slot(struct ls_state *state, unsigned index)
{
    memmove(&state->slots[index], &state->slots[index + 1],
            (--state->slot_count - index) * sizeof(*state->slots));
}

static void store(struct ls_state *state, struct ls_value address, unsigned width,
                  struct ls_value value)
{
    if (!is_slot_address(&address))
        return;
    for (unsigned i = state->slot_count; i-- > 0;)
        if (state->slots[i].area == address.area &&
            state->slots[i].offset + WORD - 1 - address.offset < width + WORD - 1)
            drop_slot(state, i);
    if (is_unknown(&value))
        return;
    if (state->slot_count == LS_MAX_SLOTS)
        drop_slot(state, 0);
    state->slots[state->slot_count++] = (struct ls_slot){address.offset, address.area, value};
}

/* The registers that an instruction sets, all worked out before any of them changes. */
struct effects {
    unsigned count;
    struct effect {
        uint8_t target;
        struct ls_value value;
    } items[8];
};

static void set(struct effects *effects, uint8_t target, struct ls_value value)
{
    if (target < LS_REGISTERS)
        effects->items[effects->count++] = (struct effect){target, value};
}

/* clang loads an array's address by adding it to the scaled index. */
static struct ls_value after_load(const struct ls_memory_operand *operand, struct ls_value old,
                                  struct ls_value loaded)
{
    if (!operand->is_added)
        return loaded;
    return loaded.kind == LS_VALUE_POINTER ? ls_value_add(loaded, old, 1) : ls_value_unknown();
}

static void access_memory(struct ls_function *function, struct ls_state *state, uint64_t ip,
                          const struct ls_memory_operand *operand, struct effects *effects)
{
    if (operand->opaque)
        return;
    struct ls_value address = evaluate(state, &operand->address);
    if (operand->writes)
        store(state, address, operand->width, ls_value_unknown());
    if (operand->reads == operand->writes || operand->width % WORD)
        return;
    unsigned words = operand->data[1] == LS_NO_REGISTER ? 1 : 2;
    for (unsigned i = 0; i < words && operand->width >= words * WORD; i++, address.offset += WORD) {
        uint8_t data = operand->data[i];
        if (data < LS_REGISTERS && operand->reads)
            set(effects, data,
                after_load(operand, state->registers[data], load(function, state, ip, address)));
        else if (data < LS_REGISTERS && !operand->implicit)
            store(state, address, WORD, state->registers[data]);
    }
}

static bool is_move(const struct ls_sum_form *form)
{
    return form->base < LS_REGISTERS && form->index == LS_NO_REGISTER && !form->displacement &&
           !form->narrow;
}

/* Numbers what a sum is made from, so that what comes of the same value can be recognised. */
static void label_sources(struct ls_state *state, const struct ls_sum_form *form, uint32_t index)
{
    const uint8_t sources[] = {form->base, form->index};
    for (unsigned i = 0; i < LS_COUNT(sources); i++) {
        if (sources[i] >= LS_REGISTERS)
            continue;
        struct ls_value *value = &state->registers[sources[i]];
        uint32_t label = index * LS_REGISTERS + sources[i] + 1;
        if (value->stride && !value->multiple)
            value->multiple = label;
        if (is_move(form) && !value->copy)
            value->copy = label;
    }
}

/* The callee may have been given the address of a slot, and have put another number there. */
static void call(struct ls_function *function, struct ls_state *state, uint64_t callee)
{
    note_stack_at_rest(function, state);
    for (unsigned i = state->slot_count; i-- > 0;)
        if (ls_value_is_constant(&state->slots[i].value))
            drop_slot(state, i);
    for (uint32_t bits = conventions[function->isa].results; bits; bits &= bits - 1)
        state->registers[__builtin_ctz(bits)] = ls_value_unknown();
    if (callee)
        state->registers[0] = ls_function_result(function, callee);
}

void ls_state_step(struct ls_function *function, struct ls_state *state, uint32_t index)
{
    const struct ls_instruction *instruction = &function->graph.instructions.items[index];
    function->work_left--;
    if (instruction->flow == LS_FLOW_CALL) {
        call(function, state, instruction->target);
        return;
    }
    struct effects effects;
    effects.count = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        access_memory(function, state, instruction->address, &instruction->operands[i], &effects);
    for (unsigned i = 0; i < instruction->assignment_count; i++) {
        const struct ls_sum_form *form = &instruction->assignments[i].value;
        label_sources(state, form, index);
        set(&effects, instruction->assignments[i].target, evaluate(state, form));
    }
    if (instruction->multiple.constant)
        set(&effects, instruction->multiple.target,
            evaluate_multiple(state, &instruction->multiple));

    for (uint32_t bits = instruction->written; bits; bits &= bits - 1)
        state->registers[__builtin_ctz(bits)] = ls_value_unknown();
    for (unsigned i = 0; i < effects.count; i++)
        state->registers[effects.items[i].target] = effects.items[i].value;
    uint8_t top = conventions[function->isa].stack_pointer;
    if (instruction->written >> top & 1 && !is_slot_address(&state->registers[top]))
        state->registers[top] = (struct ls_value){.kind = LS_VALUE_FRAME, .area = index + 1};
}
