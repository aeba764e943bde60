#include "analysis/report/batch_keys.h"

static void pack(uint64_t *keys, size_t words, const uint64_t *part, size_t count,
                 struct ls_bit_field bits)
{
    for (size_t row = 0; row < count; row++)
        keys[row * words + bits.word] |= (part[row] & bits.mask) << bits.shift;
}

struct ls_error *ls_batch_keys_make(struct ls_batch_keys *keys, const struct ls_report_state *state,
                                    unsigned worker, const struct ls_batch *batch, uint16_t groups)
{
    const struct ls_plan *plan = &state->plan;
    struct ls_key_context context = ls_key_context_of(state, worker);
    size_t count = batch->count;
    size_t words = plan->key_words;
    memset(keys->words, 0, count * words * sizeof(uint64_t));
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (term->key && term->key->fill)
            LS_NEED(term->key->fill(&context, batch, keys->parts));
        else if (term->key)
            LS_NEED(ls_code_memo_fill(&keys->memos[term - plan->terms], term->key, &context, batch,
                                      keys->parts));
        for (unsigned part = 0; part < term->part_count; part++)
            pack(keys->words, words, keys->parts[part], count, term->parts[part]);
    }
    if (groups) {
        for (size_t row = 0; row < count; row++)
            keys->parts[0][row] = batch->groups[row] & groups;
        pack(keys->words, words, keys->parts[0], count, plan->groups);
    }
    struct ls_hash shape = ls_hash_of(words * sizeof(uint64_t), 0);
    for (size_t row = 0; row < count; row++)
        keys->hashes[row] = ls_hash_key(&shape, &keys->words[row * words]);
    return nullptr;
}

void ls_batch_keys_free(struct ls_batch_keys *keys)
{
    for (size_t i = 0; i < LS_COUNT(keys->memos); i++)
        ls_code_memo_free(&keys->memos[i]);
}
