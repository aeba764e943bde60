#include "decode/timer/access.h"

#include "decode/data_src.h"
#include "decode/timer/recipe.h"

enum {
    ABI_64_BIT = 2,
    ADDRESS_BITS = 56, /* above them, aarch64 keeps a tag */
};

/* All processes that map a file share its recipes. */
struct site_key {
    uint64_t offset;
    uint32_t file;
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

/* Gives nullptr for code that no file holds. */
static struct ls_error *find_site(struct ls_timer_cache *cache, const struct ls_timer_event *event,
                                  const struct ls_batch *batch, size_t row, struct site **site)
{
    const struct ls_timeline *timeline = batch->locator->timeline;
    uint64_t ip = batch->ip[row];
    uint32_t id = ls_locate_in(batch->locator, ls_batch_task(batch, row)->maps, ip);
    const struct ls_mapping *mapping = &timeline->mappings.items[id];
    enum ls_file_kind kind = timeline->files.items[mapping->file].kind;
    *site = nullptr;
    if (kind != LS_FILE_REGULAR && kind != LS_FILE_VDSO)
        return nullptr;

    struct site_key key = {ip - mapping->start + mapping->file_offset, mapping->file,
                           batch->event[row]};
    size_t known = cache->recipes.count;
    LS_NEED(*site = ls_hash_put(&cache->recipes, &key));
    return cache->recipes.count == known ? nullptr : study_site(cache, event, id, ip, *site);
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

struct ls_error *ls_timer_complete(struct ls_timer_cache *cache, const struct ls_timer_event *event,
                                   struct ls_cursor registers, struct ls_batch *batch, size_t row)
{
    batch->addr[row] = 0;
    batch->data_src[row] = LS_SRC_NONE;
    batch->weight[row] = batch->period[row];
    bool in_user_code = batch->mode[row] == LS_MODE_USER;
    if (!in_user_code || !(ls_cursor_u64(&registers) & ABI_64_BIT)) {
        batch->unresolved[row] = in_user_code ? LS_UNRESOLVED_REGISTERS : LS_UNRESOLVED_KERNEL;
        return nullptr;
    }

    struct site *site;
    LS_TRY(find_site(cache, event, batch, row, &site));
    uint64_t ip = batch->ip[row];
    struct ls_resolution found = {.unresolved = LS_UNRESOLVED_NO_FILE};
    if (site)
        found = resolve(site, event, registers, ip);
    batch->unresolved[row] = (uint8_t)found.unresolved;
    if (found.access)
        put_access(found.access, found.address, ip - site->address + found.access->instruction,
                   batch, row);
    return nullptr;
}
