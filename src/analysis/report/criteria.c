#include "analysis/report/criteria.h"

static bool add_sum(struct ls_criteria *criteria, unsigned member, unsigned sum)
{
    struct ls_bit_field bits = {ls_sum_word(&criteria->sheet->state->plan, member, sum), 0,
                                UINT64_MAX};
    return LS_PUSH(&criteria->list, (struct ls_criterion){bits, .descending = true});
}

/* Of two rows that have the same children, the caller comes first. */
static bool add_chain_length(struct ls_criteria *criteria)
{
    struct ls_bit_field bits = ls_witness_bits(
        &criteria->sheet->state->plan, offsetof(struct ls_witness, longest_chain), UINT16_MAX);
    bool callers_first = criteria->sheet->state->options->calls.order == LS_CALLS_CALLER;
    return LS_PUSH(&criteria->list, (struct ls_criterion){bits, .descending = callers_first});
}

static struct ls_error *add_parts(struct ls_criteria *criteria, const struct ls_term *term)
{
    for (unsigned i = 0; i < term->part_count; i++)
        LS_NEED(LS_PUSH(&criteria->list,
                        (struct ls_criterion){term->parts[i], nullptr, term->key->descending}));
    return nullptr;
}

static struct ls_error *add_term(struct ls_criteria *criteria, const struct ls_term *term,
                                 unsigned depth)
{
    const struct ls_key *key = term->key;
    if (key && criteria->sheet->state->options->hierarchy && term->level != depth)
        return nullptr;
    if (term->field) {
        unsigned sum = term->field->kind == LS_FIELD_BREAKDOWN ? LS_SUM_COST : term->sum;
        for (unsigned member = 0; member < criteria->sheet->member_count; member++)
            LS_NEED(add_sum(criteria, member, sum));
        const struct ls_report_state *state = criteria->sheet->state;
        if (term->field->needs_children && state->chains &&
            state->options->calls.style != LS_CALLS_NONE)
            LS_NEED(add_chain_length(criteria));
    } else if (key && key->compare) {
        LS_NEED(LS_PUSH(&criteria->list, (struct ls_criterion){{}, term, key->descending}));
    } else {
        LS_TRY(add_parts(criteria, term));
    }
    return nullptr;
}

/* perf's order, except that after the leading sums, addresses come before other keys. */
struct ls_error *ls_criteria_choose(const struct ls_sheet *sheet, unsigned depth,
                                    struct ls_criteria *criteria)
{
    criteria->sheet = sheet;
    const struct ls_report_state *state = sheet->state;
    const struct ls_term *terms = state->plan.terms;
    unsigned count = state->plan.count;
    unsigned sums = 0;
    for (; sums < count && terms[sums].field; sums++)
        if (ls_term_is_used(state, &terms[sums]))
            LS_TRY(add_term(criteria, &terms[sums], depth));
    for (unsigned i = sums; sums && i < count; i++)
        if (!terms[i].field && terms[i].key->is_address)
            LS_TRY(add_term(criteria, &terms[i], depth));
    for (unsigned i = sums; i < count; i++)
        if (!sums || terms[i].field || !terms[i].key->is_address)
            LS_TRY(add_term(criteria, &terms[i], depth));
    return nullptr;
}

struct ls_error *ls_criteria_group(const struct ls_sheet *sheet, unsigned depth,
                                   struct ls_criteria *criteria)
{
    const struct ls_plan *plan = &sheet->state->plan;
    criteria->sheet = sheet;
    criteria->leaves_ties = true;
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->level == depth)
            LS_TRY(add_parts(criteria, term));
    return nullptr;
}

void ls_criteria_free(struct ls_criteria *criteria)
{
    ls_vector_free(&criteria->list);
}

int ls_criterion_compare(const struct ls_criterion *criterion, const struct ls_key_context *context,
                         const struct ls_key_value *a, const struct ls_key_value *b)
{
    if (a->parts[0] == b->parts[0] && a->parts[1] == b->parts[1])
        return 0;
    const struct ls_key *key = criterion->compared->key;
    return criterion->descending ? key->compare(context, b, a) : key->compare(context, a, b);
}

static int compare_by(const struct ls_report_state *state, unsigned worker,
                      const struct ls_criterion *criterion, uint64_t *a, uint64_t *b)
{
    if (!criterion->compared)
        return LS_COMPARE(ls_criterion_number(criterion, a), ls_criterion_number(criterion, b));
    struct ls_key_value left = ls_row_key(&state->plan, criterion->compared, a);
    struct ls_key_value right = ls_row_key(&state->plan, criterion->compared, b);
    struct ls_key_context context = ls_key_context_of(state, worker);
    return ls_criterion_compare(criterion, &context, &left, &right);
}

bool ls_row_precedes(const struct ls_criteria *criteria, unsigned worker, size_t first, uint64_t *a,
                     uint64_t *b)
{
    for (size_t i = first; i < criteria->list.count; i++) {
        int order = compare_by(criteria->sheet->state, worker, &criteria->list.items[i], a, b);
        if (order)
            return order < 0;
    }
    const struct ls_plan *plan = &criteria->sheet->state->plan;
    return !criteria->leaves_ties &&
           ls_witness_precedes(ls_row_witness(plan, a), ls_row_witness(plan, b));
}
