/* The part of a recipe that runs for every sample. */
#include "decode/timer/recipe.h"

static inline uint64_t sum_of(const struct ls_sum_form *form, const uint64_t *slots, uint64_t bias)
{
    uint64_t index = form->index == LS_NO_REGISTER ? 0 : slots[form->index];
    if (form->extension == LS_INDEX_UNSIGNED_32)
        index = (uint32_t)index;
    else if (form->extension == LS_INDEX_SIGNED_32)
        index = (uint64_t)(int64_t)(int32_t)index;
    uint64_t sum = (form->base == LS_NO_REGISTER ? 0 : slots[form->base]) +
                   index * (uint64_t)(int64_t)form->scale + (uint64_t)form->displacement +
                   (form->from_pc ? bias : 0);
    return form->narrow ? (uint32_t)sum : sum;
}

static inline bool is_possible(const struct ls_outcome *outcome, uint64_t *slots, uint64_t bias)
{
    for (unsigned i = 0; i < outcome->step_count; i++)
        slots[LS_FIRST_STEP_SLOT + i] = sum_of(&outcome->steps[i], slots, bias);
    for (unsigned i = 0; i < outcome->guard_count; i++)
        if (!ls_condition_holds(&outcome->guards[i], slots[outcome->guards[i].tested]))
            return false;
    return true;
}

struct ls_resolution ls_recipe_follow(const struct ls_recipe *recipe, uint64_t slots[LS_SLOTS],
                                      uint64_t bias)
{
    const struct ls_resolution ambiguous = {.unresolved = LS_UNRESOLVED_AMBIGUOUS};
    struct ls_resolution found = {};
    enum ls_unresolved other = recipe->unresolved;
    bool other_access = false;
    for (unsigned i = 0; i < recipe->count; i++) {
        const struct ls_outcome *outcome = &recipe->outcomes[i];
        if (!is_possible(outcome, slots, bias))
            continue;
        if (outcome->unresolved) {
            other = LS_MAX(other, outcome->unresolved);
            other_access |= outcome->unresolved != LS_UNRESOLVED_NO_ACCESS &&
                            outcome->unresolved != LS_UNRESOLVED_ENTRY;
            continue;
        }
        uint64_t address = slots[outcome->address_slot];
        if (found.access &&
            (found.access->instruction != outcome->instruction || found.address != address))
            return ambiguous;
        found = (struct ls_resolution){outcome, address};
    }
    if (!found.access)
        return other ? (struct ls_resolution){.unresolved = other} : ambiguous;
    return !other || (found.access->recurs && !other_access) ? found : ambiguous;
}
