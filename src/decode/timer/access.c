#include "decode/timer/access.h"

#include "decode/data_src.h"
#include "decode/timer/recipe.h"

enum {
    ABI_64_BIT = 2,
    ADDRESS_BITS = 56, /* above them, aarch64 keeps a tag */
};

/* All processes that map the same code share its recipes. */
struct site_key {
    uint64_t offset; /* from the mapping's start */
    uint32_t mapping;
    uint32_t event;
};

struct site {
    struct site_key key;
    uint64_t address; /* link-time */
    struct ls_recipe recipe;
};

struct ls_timer_cache ls_timer_cache_of(struct ls_code_finder finder)
{
    return (struct ls_timer_cache){
        .finder = finder,
        .recipes = ls_hash_of(sizeof(struct site_key), sizeof(struct site)),
        .graphs = ls_graphs_empty(),
    };
}

void ls_timer_cache_free(struct ls_timer_cache *cache)
{
    ls_graphs_free(&cache->graphs);
    ls_hash_free(&cache->recipes);
    ls_arena_free(&cache->arena);
}

static struct ls_error *study_site(struct ls_timer_cache *cache, const struct ls_timer_event *event,
                                   uint32_t mapping, uint64_t ip, struct site *site)
{
    struct ls_machine_code code;
    site->recipe.unresolved = LS_UNRESOLVED_NO_FILE;
    if (!cache->finder.find(cache->finder.context, mapping, ip, &code, &site->address) ||
        code.isa != event->isa)
        return nullptr;
    ls_graphs_trim(&cache->graphs);
    return ls_recipe_make(&code, &cache->graphs, site->address, event->recorded, &cache->arena,
                          &site->recipe);
}

/* Gives the sampled code's mapping and key, or says why it cannot be looked at. */
static enum ls_unresolved find_code(struct ls_timer_sample *sample, const struct ls_batch *batch,
                                    uint32_t *id, struct site_key *key)
{
    size_t row = sample->row;
    if (batch->mode[row] != LS_MODE_USER)
        return LS_UNRESOLVED_KERNEL;
    if (!(ls_cursor_u64(&sample->registers) & ABI_64_BIT))
        return LS_UNRESOLVED_REGISTERS;

    const struct ls_timeline *timeline = batch->locator->timeline;
    uint64_t ip = batch->ip[row];
    *id = ls_locate_in(batch->locator, ls_batch_task(batch, row)->maps, ip);
    const struct ls_mapping *mapping = &timeline->mappings.items[*id];
    enum ls_file_kind kind = timeline->files.items[mapping->file].kind;
    *key = (struct site_key){ip - mapping->start, mapping->first_alike, batch->event[row]};
    return kind == LS_FILE_REGULAR || kind == LS_FILE_VDSO ? LS_RESOLVED : LS_UNRESOLVED_NO_FILE;
}

static struct ls_resolution resolve(const struct site *site, const struct ls_timer_event *event,
                                    struct ls_cursor registers, uint64_t ip)
{
    uint64_t slots[LS_SLOTS];
    for (uint64_t left = site->recipe.needed; left; left &= left - 1) {
        int number = __builtin_ctzll(left);
        uint64_t value =
            ls_load64(registers.at + event->words[number] * sizeof(uint64_t), registers.swap);
        slots[number] = number == LS_FLAGS_REGISTER ? ls_flags_for_tests(value) : value;
    }
    return ls_recipe_follow(&site->recipe, slots, ip - site->address);
}

/* The words are the decoder's own copy. */
static void move_call_chain(struct ls_callchain chain, uint64_t sampled, uint64_t ip)
{
    size_t first = chain.count && chain.ips[0] == LS_CONTEXT_USER;
    if (first < chain.count && chain.ips[first] == sampled)
        ((uint64_t *)chain.ips)[first] = ip;
}

static void put_access(const struct ls_outcome *access, uint64_t address, uint64_t ip,
                       struct ls_batch *batch, size_t row)
{
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        move_call_chain(batch->callchain[row], batch->ip[row], ip);
    batch->ip[row] = ip;
    batch->addr[row] = ls_bits(address, 0, ADDRESS_BITS);
    batch->data_src[row] =
        (LS_SRC_NONE & ~(LS_SRC_MASK(OP) | LS_SRC_MASK(LOCK))) |
        LS_SRC(OP, (access->reads ? LS_OP_LOAD : 0) | (access->writes ? LS_OP_STORE : 0)) |
        LS_SRC(LOCK, access->atomic ? LS_LOCK_LOCKED : 0);
    batch->width[row] = access->width;
    unsigned atomicity = access->reads && access->writes ? LS_ACCESS_ATOMIC : LS_ACCESS_EXCLUSIVE;
    batch->traits[row] = (uint8_t)(LS_ACCESS_ATOMICITY_KNOWN | (access->atomic ? atomicity : 0));
}

static void complete(const struct site *site, const struct ls_timer_sample *sample,
                     struct ls_batch *batch)
{
    uint64_t ip = batch->ip[sample->row];
    struct ls_resolution found = resolve(site, sample->event, sample->registers, ip);
    batch->unresolved[sample->row] = (uint8_t)found.unresolved;
    if (found.access)
        put_access(found.access, found.address, ip - site->address + found.access->instruction,
                   batch, sample->row);
}

/* Each step has its own loop, so that its cache misses overlap. */
struct ls_error *ls_timer_complete(struct ls_timer_cache *cache, struct ls_timer_sample *samples,
                                   size_t count, struct ls_batch *batch)
{
    struct site_key keys[LS_TIMER_AT_ONCE];
    uint32_t mappings[LS_TIMER_AT_ONCE];
    size_t in_files = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = samples[i].row;
        batch->addr[row] = 0;
        batch->data_src[row] = LS_SRC_NONE;
        batch->weight[row] = batch->period[row];
        batch->unresolved[row] =
            (uint8_t)find_code(&samples[i], batch, &mappings[in_files], &keys[in_files]);
        if (!batch->unresolved[row])
            samples[in_files++] = samples[i];
    }

    uint32_t sites[LS_TIMER_AT_ONCE];
    size_t studied = cache->recipes.count;
    LS_NEED(ls_hash_put_all(&cache->recipes, keys, sizeof(*keys), sizeof(*keys), in_files, sites));
    for (size_t i = 0; i < in_files; i++) {
        struct site *site = ls_hash_at(&cache->recipes, sites[i]);
        if (sites[i] == studied) {
            studied++;
            LS_TRY(
                study_site(cache, samples[i].event, mappings[i], batch->ip[samples[i].row], site));
        }
        __builtin_prefetch(site->recipe.outcomes);
    }
    for (size_t i = 0; i < in_files; i++)
        complete(ls_hash_at(&cache->recipes, sites[i]), &samples[i], batch);
    return nullptr;
}
