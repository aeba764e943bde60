#include "decode/spe/facts.h"

#include "decode/facts.h"
#include "decode/spe/meaning.h"
#include "decode/spe/operation.h"

uint32_t ls_spe_privilege(struct ls_spe_row row)
{
    uint64_t pc = ls_spe_field_of(row, LS_SPE_PC);
    return pc ? LS_MEASURED | (uint32_t)ls_spe_exception_level(pc) : 0;
}

uint8_t ls_spe_traits(struct ls_spe_row row)
{
    uint64_t operation = ls_spe_field_of(row, LS_SPE_OPERATION);
    uint64_t events = ls_spe_field_of(row, LS_SPE_EVENTS);
    if (operation >> 8 != LS_SPE_CLASS_LOAD_STORE)
        return 0;
    uint8_t traits = LS_ACCESS_ATOMICITY_KNOWN | (events ? LS_ACCESS_ALIGNMENT_KNOWN : 0) |
                     (events & LS_SPE_MISALIGNED ? LS_ACCESS_MISALIGNED : 0);
    if (ls_spe_form_of(operation) == LS_SPE_FORM_EXTENDED)
        traits |= (operation & LS_SPE_OP_ATOMIC ? LS_ACCESS_ATOMIC : 0) |
                  (operation & LS_SPE_OP_EXCLUSIVE ? LS_ACCESS_EXCLUSIVE : 0) |
                  (operation & LS_SPE_OP_ORDERED ? LS_ACCESS_ORDERED : 0);
    return traits;
}

uint8_t ls_spe_simd(struct ls_spe_row row)
{
    uint64_t operation = ls_spe_field_of(row, LS_SPE_OPERATION);
    uint64_t events = ls_spe_field_of(row, LS_SPE_EVENTS);
    uint8_t predicate = events & LS_SPE_EMPTY_PREDICATE ? LS_SIMD_EMPTY : 0;
    if (events & LS_SPE_PARTIAL_PREDICATE)
        predicate = LS_SIMD_PARTIAL;
    switch (ls_spe_form_of(operation)) {
    case LS_SPE_FORM_SVE:
    case LS_SPE_FORM_SVE_OTHER:
        if (!(operation & LS_SPE_OP_PREDICATED))
            return LS_SIMD_SVE | LS_SIMD_UNPREDICATED;
        return LS_SIMD_SVE | (predicate ? predicate : LS_SIMD_FULL);
    case LS_SPE_FORM_SME_OTHER:
        return LS_SIMD_SME | predicate;
    case LS_SPE_FORM_SIMD_FP:
        return LS_SIMD_ADVANCED | predicate;
    case LS_SPE_FORM_OTHER:
        return (operation & LS_SPE_OP_ADVANCED_SIMD ? LS_SIMD_ADVANCED : 0) | predicate;
    default:
        return predicate;
    }
}

uint8_t ls_spe_jump(struct ls_spe_row row)
{
    uint64_t operation = ls_spe_field_of(row, LS_SPE_OPERATION);
    uint64_t events = ls_spe_field_of(row, LS_SPE_EVENTS);
    if (operation >> 8 != LS_SPE_CLASS_BRANCH)
        return 0;
    uint8_t jump = LS_JUMP | (operation & LS_SPE_OP_CONDITIONAL ? LS_JUMP_CONDITIONAL : 0) |
                   (events & LS_SPE_MISPREDICTED ? LS_JUMP_MISPREDICTED : 0) |
                   (events & LS_SPE_NOT_TAKEN ? LS_JUMP_NOT_TAKEN : 0) |
                   (events & LS_SPE_IN_TRANSACTION ? LS_JUMP_IN_TRANSACTION : 0);
    uint64_t linkage = operation & LS_SPE_OP_LINKAGE;
    if (linkage == LS_SPE_OP_CALL)
        return jump | LS_JUMP_CALL;
    /* As in perf, any other indirect branch is taken for a return. */
    bool returns = linkage == LS_SPE_OP_RETURN || operation & LS_SPE_OP_INDIRECT;
    return returns ? jump | LS_JUMP_RETURN : jump;
}

static uint64_t type_of(unsigned jump, uint64_t operation)
{
    bool conditional = jump & LS_JUMP_CONDITIONAL;
    if (jump & LS_JUMP_CALL)
        return conditional ? LS_BRANCH_TYPE_CONDITIONAL_CALL : LS_BRANCH_TYPE_CALL;
    if (jump & LS_JUMP_RETURN)
        return conditional ? LS_BRANCH_TYPE_CONDITIONAL_RETURN : LS_BRANCH_TYPE_RETURN;
    if (conditional)
        return LS_BRANCH_TYPE_CONDITIONAL;
    return operation & LS_SPE_OP_LINKAGE ? LS_BRANCH_TYPE_UNCONDITIONAL : LS_BRANCH_TYPE_UNKNOWN;
}

static uint64_t flags_of(unsigned jump, struct ls_spe_row row)
{
    return (jump & LS_JUMP_MISPREDICTED ? LS_BRANCH_MISPREDICTED : LS_BRANCH_PREDICTED) |
           (jump & LS_JUMP_IN_TRANSACTION ? LS_BRANCH_IN_TRANSACTION : 0) |
           (jump & LS_JUMP_NOT_TAKEN ? LS_BIT(LS_BRANCH_NOT_TAKEN_SHIFT) : 0) |
           ls_spe_field_of(row, LS_SPE_TOTAL_LATENCY) << LS_BRANCH_CYCLES_SHIFT |
           type_of(jump, ls_spe_field_of(row, LS_SPE_OPERATION)) << LS_BRANCH_TYPE_SHIFT;
}

static void push(struct ls_branch_stack *stack, uint64_t *words, uint64_t from, uint64_t to,
                 uint64_t flags)
{
    uint64_t *entry = words + stack->count++ * LS_BRANCH_WORDS;
    entry[LS_BRANCH_FROM] = from;
    entry[LS_BRANCH_TO] = to;
    entry[LS_BRANCH_FLAGS] = flags;
}

struct ls_branch_stack ls_spe_branches(struct ls_spe_row row, size_t depth, uint64_t *words)
{
    struct ls_branch_stack stack = {words};
    unsigned jump = ls_spe_jump(row);
    if (jump && depth)
        push(&stack, words, ls_spe_code_address(ls_spe_field_of(row, LS_SPE_PC)),
             ls_spe_code_address(ls_spe_field_of(row, LS_SPE_TARGET)), flags_of(jump, row));
    uint64_t previous = ls_spe_code_address(ls_spe_field_of(row, LS_SPE_PREVIOUS_TARGET));
    if (previous && stack.count < depth)
        push(&stack, words, 0, previous, 0);
    return stack;
}
