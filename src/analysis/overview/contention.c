/* Who stalls whom: each victim's cost in a sharing finding, divided among the finding's writers. */
#include "analysis/overview/stages.h"

/* A thread that writes or stalls. */
struct party {
    struct party_key {
        int32_t pid;
        int32_t tid;
    } key;
    const struct ls_thread_share *thread;
    uint64_t cost;   /* what it suffered and wrote in all findings, which decides if it is shown */
    uint64_t writes; /* these two are in the finding at hand */
    uint64_t suffered;
};

typedef LS_VECTOR(struct party *) party_list;

static struct ls_error *add_share(struct ls_hash *parties, const struct ls_thread_share *share,
                                  enum ls_cost_unit unit)
{
    uint64_t suffered = ls_cost_amount(share->suffered, unit);
    if (!share->writes && !suffered)
        return nullptr;
    struct party *party = ls_hash_put(parties, &(struct party_key){share->pid, share->tid});
    LS_NEED(party);
    if (!party->thread)
        party->thread = share;
    party->cost += suffered + share->writes;
    party->writes += share->writes;
    party->suffered += suffered;
    return nullptr;
}

/* Sets the parties' `writes` and `suffered` to those of one finding. */
static struct ls_error *weigh(struct ls_hash *parties, const struct ls_finding *finding)
{
    for (size_t i = 0; i < parties->count; i++) {
        struct party *party = ls_hash_at(parties, i);
        party->writes = party->suffered = 0;
    }
    LS_FOR_EACH(part, &finding->parts)
        LS_FOR_EACH(accessor, &part->accessors)
            for (uint32_t i = 0; i < accessor->thread_count; i++)
                LS_TRY(add_share(parties, &accessor->shares[i], finding->unit));
    return nullptr;
}

static bool spans_processes(const struct ls_finding *finding)
{
    LS_FOR_EACH(object, &finding->objects)
        if (object->storage == LS_STORAGE_SHARED || object->storage == LS_STORAGE_KERNEL)
            return true;
    return false;
}

static uint64_t blame(const struct party *writer, const struct party *victim, bool any_process)
{
    return writer != victim && (any_process || writer->key.pid == victim->key.pid) ? writer->writes
                                                                                   : 0;
}

static uint64_t sum_blame(const struct ls_hash *parties, const struct party *victim,
                          bool any_process)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < parties->count; i++)
        sum += blame(ls_hash_at(parties, i), victim, any_process);
    return sum;
}

static void divide(const struct ls_hash *parties, const party_list *shown, bool is_shared,
                   uint64_t finding_bit, struct ls_contention *contention)
{
    for (size_t column = 0; column < shown->count; column++) {
        const struct party *victim = shown->items[column];
        bool any_process = is_shared || !sum_blame(parties, victim, false);
        uint64_t all = victim->suffered ? sum_blame(parties, victim, any_process) : 0;
        for (size_t row = 0; all && row < shown->count; row++) {
            uint64_t writes = blame(shown->items[row], victim, any_process);
            struct ls_contention_cell *cell = &contention->cells[row][column];
            cell->cost += (uint64_t)(((__uint128_t)victim->suffered * writes + all / 2) / all);
            cell->findings |= writes ? finding_bit : 0;
        }
    }
}

static int compare_ids(const void *left, const void *right)
{
    const struct party_key *a = *(struct party_key *const *)left;
    const struct party_key *b = *(struct party_key *const *)right;
    if (a->pid != b->pid)
        return LS_COMPARE(a->pid, b->pid);
    return LS_COMPARE(a->tid, b->tid);
}

static int compare_costs(const void *left, const void *right)
{
    const struct party *a = *(struct party *const *)left;
    const struct party *b = *(struct party *const *)right;
    return a->cost != b->cost ? LS_COMPARE(b->cost, a->cost) : compare_ids(left, right);
}

static bool takes_part(const struct ls_finding *finding, const struct ls_contention *contention)
{
    return ls_is_sharing(finding->kind) && finding->unit == contention->unit;
}

struct ls_error *ls_find_contention(const struct ls_findings *findings,
                                    struct ls_contention *contention)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash parties = ls_hash_of(sizeof(struct party_key), sizeof(struct party));
    LS_FOR_EACH(finding, &findings->list) {
        if (!parties.count && ls_is_sharing(finding->kind))
            contention->unit = finding->unit;
        if (takes_part(finding, contention))
            LS_TRY(weigh(&parties, finding));
    }

    LS_AUTO(ls_vector_free) party_list shown = {};
    LS_NEED(ls_hash_reserve(&parties, parties.count + 1)); /* so that they no longer move */
    for (size_t i = 0; i < parties.count; i++)
        LS_NEED(LS_PUSH(&shown, ls_hash_at(&parties, i)));
    LS_SORT(&shown, compare_costs);
    shown.count = LS_MIN(shown.count, (size_t)LS_MOST_CONTENDERS);
    LS_SORT(&shown, compare_ids);
    contention->left_out = parties.count - shown.count;
    LS_FOR_EACH(party, &shown)
        LS_NEED(LS_PUSH(&contention->threads, (*party)->thread));

    for (size_t i = 0; i < findings->list.count; i++) {
        const struct ls_finding *finding = &findings->list.items[i];
        if (!takes_part(finding, contention))
            continue;
        LS_TRY(weigh(&parties, finding));
        divide(&parties, &shown, spans_processes(finding), i < LS_LINKED_FINDINGS ? LS_BIT(i) : 0,
               contention);
    }
    return nullptr;
}
