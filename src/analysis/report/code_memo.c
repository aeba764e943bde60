#include "analysis/report/code_memo.h"

#include "analysis/name_key.h"
#include "base/align.h"

enum {
    SET_BITS = 12,
    WAYS = 3,
};

/* The instructions whose hashes begin alike. */
struct set {
    alignas(LS_HOST_LINE) uint64_t offsets[WAYS];
    uint64_t last_parts[WAYS];
    uint32_t owners[WAYS];     /* each plus 1, so that 0 is none */
    uint8_t first_parts[WAYS]; /* of a key that has two */
    uint8_t oldest;
};

/* The only way that can hold an offset. Which it is cannot be predicted, so there is no branch. */
static inline unsigned way_of(const struct set *set, uint64_t offset)
{
    unsigned is_last = set->offsets[2] == offset;
    return ((set->offsets[1] == offset) | is_last) + is_last;
}

/* Takes the way of another owner's equal offset, which would else hide the new one. */
static unsigned make_room(struct set *set, uint64_t offset)
{
    unsigned way = way_of(set, offset);
    if (set->offsets[way] == offset)
        return way;
    way = set->oldest;
    set->oldest = (uint8_t)((way + 1) % WAYS);
    return way;
}

bool ls_code_memo_fill(struct ls_code_memo *memo, const struct ls_key *key,
                       const struct ls_key_context *context, const struct ls_batch *batch,
                       ls_key_column *parts)
{
    if (!memo->block && !(memo->block = calloc(LS_BIT(SET_BITS) + 1, sizeof(struct set))))
        return false;
    struct set *sets = ls_align_up(memo->block, alignof(struct set));

    size_t count = batch->count;
    struct ls_timeline timeline = *context->session->timeline; /* no store can alias a copy */
    uint16_t places[LS_BATCH_ROWS];
    for (size_t row = 0; row < count; row++) {
        struct ls_name_key name = ls_name_key_of(&timeline, batch->code_map[row], batch->ip[row]);
        parts[0][row] = name.owner + 1;
        parts[1][row] = name.offset;
        places[row] = (uint16_t)(ls_hash_mix(name.owner, name.offset) >> (64 - SET_BITS));
        __builtin_prefetch(&sets[places[row]]);
    }

    unsigned last = key->bits[1] != 0;
    for (size_t row = 0; row < count; row++) {
        struct set *set = &sets[places[row]];
        uint64_t owner = parts[0][row];
        uint64_t offset = parts[1][row];
        unsigned way = way_of(set, offset);
        if (LS_UNLIKELY(set->offsets[way] != offset || set->owners[way] != owner)) {
            uint64_t found[LS_KEY_PARTS] = {};
            if (!key->of_code(context, &(struct ls_code){batch->code_map[row], batch->ip[row]},
                              found))
                return false;
            way = make_room(set, offset);
            set->offsets[way] = offset;
            set->owners[way] = (uint32_t)owner;
            set->first_parts[way] = (uint8_t)found[0];
            set->last_parts[way] = found[last];
        }
        parts[0][row] = set->first_parts[way];
        parts[last][row] = set->last_parts[way];
    }
    return true;
}

void ls_code_memo_free(struct ls_code_memo *memo)
{
    free(memo->block);
}
