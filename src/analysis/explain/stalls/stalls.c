/* Names the tallied sites, sums them by data, and makes findings of the sums that matter. */
#include "analysis/explain/describe.h"
#include "analysis/explain/stalls/tallies.h"
#include "analysis/explain/thresholds.h"
#include "base/join.h"
#include "base/parallel_sort.h"

#define LEAST_SHARE ((double)LS_LEAST_STALL_PERCENT / 100.0)

enum {
    FEWEST_SPLIT_LOCKS = 8, /* at any share, since their cost falls on other cores too */
    /* With no width to go by, a misaligned access this near a line's end is taken to cross it. */
    USUAL_VECTOR = 16,
};

/* A site of all workers together. */
struct ls_named_site {
    struct ls_stall_site *tallied;
    struct ls_tally tally;
    size_t group;
};

/* What one thread did at a site. */
struct share {
    struct ls_tally tally;
    size_t group;
};

typedef LS_VECTOR(struct ls_named_site) site_list;
typedef LS_VECTOR(struct share) share_list;

struct group {
    struct group_key {
        uint64_t kind_and_unit;
        uint64_t object;
        uint64_t function; /* 0 for data that has a name */
    } key;
    struct ls_finding finding;
    uint64_t split_locks;
    bool matters;
    ls_tally_list tallies;
};

struct search {
    struct ls_stalls *stalls;
    struct ls_findings *findings;
    struct ls_describer *describer;
    struct group kinds[LS_TSX_ABORTS + 1][LS_STALL_UNITS]; /* no group costs more than its kind */
    site_list sites[LS_MOST_NAMERS];
    LS_VECTOR(share_list) shares; /* for each worker */
    struct ls_hash groups;
    struct ls_hash contended; /* places in the code that are part of a sharing finding */
};

static void free_search(struct search *search)
{
    for (size_t i = 0; i < search->groups.count; i++) {
        struct group *group = ls_hash_at(&search->groups, i);
        ls_vector_free(&group->tallies);
    }
    ls_hash_free(&search->groups);
    ls_hash_free(&search->contended);
    for (size_t i = 0; i < LS_MOST_NAMERS; i++)
        ls_vector_free(&search->sites[i]);
    LS_FOR_EACH(shares, &search->shares)
        ls_vector_free(shares);
    ls_vector_free(&search->shares);
}

static void absorb_site(const void *, void *heir, void *entry)
{
    struct ls_stall_site *part = entry;
    ls_stall_site_add(heir, part);
    part->cost = (struct ls_cost){};
    part->heir = heir;
}

/* A line of source, else an instruction. */
static uint64_t place_of(struct ls_source_line line, uint64_t ip)
{
    return line.path ? ls_mix_string(line.line, line.path) : ip;
}

/* Until the stall findings are added, all findings are of sharing. */
static struct ls_error *list_contended(struct search *search)
{
    /* Many accessors have one place, and a path is slow to hash. */
    LS_AUTO(ls_hash_free) struct ls_hash met = ls_hash_of(sizeof(uint64_t[2]), sizeof(uint64_t[2]));
    LS_FOR_EACH(finding, &search->findings->list) {
        LS_FOR_EACH(part, &finding->parts) {
            LS_FOR_EACH(accessor, &part->accessors) {
                const struct ls_code_site *site = &accessor->site;
                size_t known = met.count;
                uint64_t where = site->line.path ? site->line.line : site->ip;
                LS_NEED(ls_hash_put(&met, (uint64_t[]){where, (uintptr_t)site->line.path}));
                LS_NEED(
                    met.count == known ||
                    ls_hash_put(&search->contended, &(uint64_t){place_of(site->line, site->ip)}));
            }
        }
    }
    return nullptr;
}

static bool is_split(const struct ls_stall_key *key, unsigned width)
{
    if (!width && key->flags & LS_STALL_MEASURED)
        width = USUAL_VECTOR;
    return width > key->room;
}

static struct ls_error *add_to_group(struct search *search, struct ls_named_site *site)
{
    site->tallied->named = site;
    const struct ls_stall_key *key = &site->tallied->key;
    const struct ls_label *label = site->tally.label;
    struct group *group =
        ls_hash_put(&search->groups,
                    &(struct group_key){(uint64_t)key->kind << 8 | key->unit, label->object_key,
                                        label->is_named ? 0 : site->tally.code->function_key});
    LS_NEED(group);
    site->group = ls_hash_index(&search->groups, group);
    struct ls_finding *finding = &group->finding;
    struct ls_cost cost = site->tallied->cost;
    finding->kind = key->kind;
    finding->unit = key->unit;
    ls_cost_add(&finding->cost, cost);
    if (key->flags & LS_STALL_MEASURED)
        ls_cost_add(&finding->measured, cost);
    if (key->kind == LS_TSX_ABORTS)
        ls_cost_add(&finding->aborts[key->cause], cost);
    if (key->kind == LS_SPLIT_ACCESSES && site->tally.atomic)
        group->split_locks += cost.samples;
    return nullptr;
}

static struct ls_error *name_site(const struct search *search, struct ls_stall_site *site,
                                  site_list *named)
{
    const struct ls_stall_key *key = &site->key;
    bool is_store = key->flags & LS_STALL_STORE;
    struct ls_tally tally = {
        .touch = {key->ip, site->lowest_addr, key->code_map, key->data_map, key->width, is_store},
        .atomic = key->flags & LS_STALL_ATOMIC,
        .reads = !is_store && key->kind != LS_TSX_ABORTS,
        .writes = is_store,
        .cost = {1},
    };
    LS_TRY(ls_label_tally(search->describer, &tally));
    if (key->room && !is_split(key, tally.touch.width))
        return nullptr;
    if (key->flags & LS_STALL_MAY_CONTEND &&
        ls_hash_find(&search->contended, &(uint64_t){place_of(tally.code->site.line, key->ip)}))
        return nullptr;
    LS_NEED(LS_PUSH(named, (struct ls_named_site){site, tally}));
    return nullptr;
}

static struct ls_error *name_sites(void *context, unsigned, size_t namer)
{
    struct search *search = context;
    LS_AUTO(ls_vector_free) site_list named = {};
    for (unsigned worker = 0; worker < search->stalls->session->threads; worker++) {
        const struct ls_hash *sites = &search->stalls->workers[worker].sites;
        for (size_t i = 0; i < sites->count; i++) {
            struct ls_stall_site *site = ls_hash_at(sites, i);
            const struct ls_stall_key *key = &site->key;
            if (site->cost.samples && search->kinds[key->kind][key->unit].matters &&
                ls_namer_of(search->describer, key->code_map, key->ip) == namer)
                LS_TRY(name_site(search, site, &named));
        }
    }
    search->sites[namer] = named;
    named = (site_list){};
    return nullptr;
}

static void judge(const struct ls_stalls *stalls, struct group *group)
{
    struct ls_finding *finding = &group->finding;
    for (unsigned i = 0; i < stalls->session->threads; i++)
        ls_cost_add(&finding->total, stalls->workers[i].totals[finding->unit]);
    if (!finding->total.weight)
        finding->unit = LS_COST_SAMPLES;
    group->matters =
        group->split_locks >= FEWEST_SPLIT_LOCKS ||
        (finding->cost.samples >= LS_FEWEST_SAMPLES && ls_finding_share(finding) >= LEAST_SHARE);
}

static void judge_kinds(struct search *search)
{
    for (unsigned worker = 0; worker < search->stalls->session->threads; worker++) {
        const struct ls_hash *sites = &search->stalls->workers[worker].sites;
        for (size_t i = 0; i < sites->count; i++) {
            const struct ls_stall_site *site = ls_hash_at(sites, i);
            struct group *kind = &search->kinds[site->key.kind][site->key.unit];
            ls_cost_add(&kind->finding.cost, site->cost);
            if (site->key.kind == LS_SPLIT_ACCESSES)
                kind->split_locks += site->cost.samples;
        }
    }
    for (size_t kind = 0; kind < LS_COUNT(search->kinds); kind++) {
        for (unsigned unit = 0; unit < LS_STALL_UNITS; unit++) {
            search->kinds[kind][unit].finding.unit = unit;
            judge(search->stalls, &search->kinds[kind][unit]);
        }
    }
}

static struct ls_error *list_shares(void *context, unsigned, size_t task)
{
    const struct search *search = context;
    const struct ls_stall_worker *worker = &search->stalls->workers[task];
    LS_AUTO(ls_vector_free) LS_VECTOR(const struct ls_named_site *) wanted = {};
    for (size_t i = 0; i < worker->sites.count; i++) {
        const struct ls_stall_site *own = ls_hash_at(&worker->sites, i);
        const struct ls_named_site *site = (own->cost.samples ? own : own->heir)->named;
        const struct group *group = site ? ls_hash_at(&search->groups, site->group) : nullptr;
        LS_NEED(LS_PUSH(&wanted, group && group->matters ? site : nullptr));
    }
    LS_AUTO(ls_vector_free) share_list shares = {};
    for (size_t i = 0; wanted.count && i < worker->threads.count; i++) {
        const struct ls_stall_thread *thread = ls_hash_at(&worker->threads, i);
        const struct ls_named_site *site = wanted.items[thread->site];
        if (!site)
            continue;
        struct ls_tally tally = site->tally;
        tally.pid = thread->pid;
        tally.tid = thread->tid;
        tally.comm = thread->comm;
        tally.reads *= thread->cost.samples;
        tally.writes *= thread->cost.samples;
        tally.cost = thread->cost;
        LS_NEED(LS_PUSH(&shares, (struct share){tally, site->group}));
    }
    search->shares.items[task] = shares;
    shares = (share_list){};
    return nullptr;
}

/* Gives the groups that matter a tally for each site and thread. */
static struct ls_error *collect_threads(struct search *search)
{
    unsigned threads = search->stalls->session->threads;
    while (search->shares.count < threads)
        LS_NEED(LS_PUSH(&search->shares, (share_list){}));
    LS_TRY(ls_parallel_for(threads, threads, list_shares, search));
    LS_FOR_EACH(shares, &search->shares) {
        LS_FOR_EACH(share, shares) {
            struct group *group = ls_hash_at(&search->groups, share->group);
            LS_NEED(LS_PUSH(&group->tallies, &share->tally));
        }
    }
    return nullptr;
}

/* Tallies that tie differ only in what is summed. */
static int by_place(const void *left, const void *right)
{
    const struct ls_tally *a = *(const struct ls_tally *const *)left;
    const struct ls_tally *b = *(const struct ls_tally *const *)right;
    const int orders[] = {
        LS_COMPARE(a->touch.addr, b->touch.addr),
        LS_COMPARE(a->touch.ip, b->touch.ip),
        LS_COMPARE(a->pid, b->pid),
        LS_COMPARE(a->tid, b->tid),
        LS_COMPARE(a->comm, b->comm),
        LS_COMPARE(a->touch.data_map, b->touch.data_map),
        LS_COMPARE(a->touch.code_map, b->touch.code_map),
        LS_COMPARE(a->touch.width, b->touch.width),
        LS_COMPARE(a->touch.is_store, b->touch.is_store),
    };
    for (size_t i = 0; i < LS_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int by_key(const void *left, const void *right)
{
    const struct group *const *a = left;
    const struct group *const *b = right;
    return memcmp(&(*a)->key, &(*b)->key, sizeof((*a)->key));
}

static struct ls_error *add_findings(struct search *search)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct group *) chosen = {};
    for (size_t i = 0; i < search->groups.count; i++) {
        struct group *group = ls_hash_at(&search->groups, i);
        LS_NEED(!group->matters || LS_PUSH(&chosen, group));
    }
    LS_SORT(&chosen, by_key);
    struct ls_findings *findings = search->findings;
    for (size_t i = 0; i < chosen.count; i++) {
        struct group *group = chosen.items[i];
        LS_TRY(ls_parallel_sort(search->stalls->session->threads, group->tallies.items,
                                group->tallies.count, sizeof(*group->tallies.items), by_place));
        LS_NEED(LS_PUSH(&findings->list, group->finding));
        struct ls_finding *finding = &findings->list.items[findings->list.count - 1];
        LS_TRY(ls_describe(search->describer, &group->tallies, finding));
        /* A site keeps only one of its addresses, so the instances are unknown. */
        LS_FOR_EACH(object, &finding->objects)
            if (object->storage != LS_STORAGE_GLOBAL)
                object->instances = 0;
    }
    return nullptr;
}

struct ls_error *ls_find_stalls(struct ls_stalls *stalls, struct ls_describer *describer)
{
    LS_AUTO(free_search)
    struct search search = {
        .stalls = stalls,
        .findings = describer->findings,
        .describer = describer,
        .groups = ls_hash_of(sizeof(struct group_key), sizeof(struct group)),
        .contended = ls_hash_of(sizeof(uint64_t), sizeof(uint64_t)),
    };
    LS_TRY(list_contended(&search));
    LS_TRY(ls_join_tables(&(struct ls_join){stalls->session->threads, &stalls->workers->sites,
                                            sizeof(*stalls->workers), absorb_site}));
    judge_kinds(&search);
    LS_TRY(ls_run_namers(describer, name_sites, &search));
    for (size_t namer = 0; namer < LS_MOST_NAMERS; namer++)
        LS_FOR_EACH(site, &search.sites[namer])
            LS_TRY(add_to_group(&search, site));
    bool any_matters = false;
    for (size_t i = 0; i < search.groups.count; i++) {
        struct group *group = ls_hash_at(&search.groups, i);
        judge(stalls, group);
        any_matters |= group->matters;
    }
    if (!any_matters)
        return nullptr;
    LS_TRY(collect_threads(&search));
    return add_findings(&search);
}
