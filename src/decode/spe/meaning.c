#include "decode/spe/meaning.h"

#include "base/text.h"
#include "decode/data_src.h"
#include "decode/itrace.h"
#include "decode/spe/operation.h"

#include <strings.h>

#define LEVEL(bits, number) (LS_SRC(LEVEL, bits) | LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_##number))
#define HIT(level, number) LEVEL(LS_LEVEL_##level | LS_LEVEL_HIT, number)
#define MISS(level) LEVEL(LS_LEVEL_##level | LS_LEVEL_MISS, level)
#define NO_LEVEL LEVEL(LS_LEVEL_NA, NA)
#define LEVEL_FIELDS (LS_SRC_MASK(LEVEL) | LS_SRC_MASK(LEVEL_NUM))
#define SNOOP(name) LS_SRC(SNOOP, LS_SNOOP_##name)
#define PEER LS_SRC(SNOOPX, LS_SNOOPX_PEER)
#define REMOTE LS_SRC(REMOTE, 1)

struct source_table {
    uint64_t words[LS_SPE_SOURCE_UNKNOWN + 1];
    /* A store's source says nothing, and silences its events. On some cores only a known one does.
     */
    bool silences_all_stores;
};

static const struct source_table unknown_sources = {};

static const struct source_table neoverse_sources = {
    .words[0x0] = HIT(L1, L1) | SNOOP(NONE),
    .words[0x8] = HIT(L2, L2) | SNOOP(NONE),
    .words[0x9] = HIT(L2, L2) | PEER,       /* another core */
    .words[0xa] = HIT(L3, L3) | PEER,       /* this cluster */
    .words[0xb] = HIT(L3, L3) | SNOOP(HIT), /* the system cache */
    .words[0xc] = HIT(L3, L3) | PEER,       /* another cluster */
    .words[0xd] = NO_LEVEL | REMOTE | PEER, /* another chip's cache or memory */
    .words[0xe] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE),
    .silences_all_stores = true,
};

static const struct source_table ampere_one_sources = {
    .words[0x0] = HIT(L2, L2) | PEER,       /* a cache or device on this chip */
    .words[0x3] = HIT(L3, L3) | SNOOP(HIT), /* the system cache */
    .words[0x5] = NO_LEVEL | REMOTE | PEER,
    .words[0x7] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE),
    .words[0x8] = HIT(L1, L1) | SNOOP(NONE),
    .words[0x9] = HIT(L2, L2) | SNOOP(NONE),
};

static const struct source_table hisilicon_sources = {
    .words[0] = HIT(L2, L2) | PEER,
    .words[1] = HIT(L2, L2) | PEER | SNOOP(HITM),
    .words[2] = HIT(L3, L3) | SNOOP(HIT),
    .words[3] = HIT(L3, L3) | SNOOP(HITM),
    .words[4] = HIT(REMOTE_CACHE1, L3) | PEER, /* another cluster */
    .words[5] = HIT(REMOTE_CACHE1, L3) | PEER | SNOOP(HITM),
    .words[6] = LEVEL(LS_LEVEL_REMOTE_CACHE2, ANY_CACHE) | REMOTE | PEER, /* another socket */
    .words[7] = LEVEL(LS_LEVEL_REMOTE_CACHE2, ANY_CACHE) | REMOTE | PEER | SNOOP(HITM),
    .words[8] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE),
    .words[9] = HIT(REMOTE_RAM1, RAM) | REMOTE,
    .words[13] = HIT(IO, IO) | SNOOP(NONE),
    .words[16] = HIT(L2, L2) | SNOOP(NONE),
    .words[17] = HIT(L2, L2) | SNOOP(HITM),
    .words[18] = HIT(L1, L1) | SNOOP(NONE),
    .silences_all_stores = true,
};

static const struct {
    const char *name;
    uint32_t model;
    const struct source_table *table;
} cores[] = {
    {"neoverse-n1", LS_SPE_NEOVERSE_N1, &neoverse_sources},
    {"neoverse-n2", 0x410fd490, &neoverse_sources},
    {"neoverse-v1", 0x410fd400, &neoverse_sources},
    {"neoverse-v2", 0x410fd4f0, &neoverse_sources},
    {"neoverse-v3", 0x410fd840, &neoverse_sources},
    {"cortex-a78c", 0x410fd4b0, &neoverse_sources},
    {"cortex-a715", 0x410fd4d0, &neoverse_sources},
    {"cortex-a720", 0x410fd810, &neoverse_sources},
    {"cortex-a720ae", 0x410fd890, &neoverse_sources},
    {"cortex-a725", 0x410fd870, &neoverse_sources},
    {"cortex-x1", 0x410fd440, &neoverse_sources},
    {"cortex-x1c", 0x410fd4c0, &neoverse_sources},
    {"cortex-x3", 0x410fd4e0, &neoverse_sources},
    {"cortex-x4", 0x410fd820, &neoverse_sources},
    {"cortex-x925", 0x410fd850, &neoverse_sources},
    {"olympus", 0x4e0f0100, &neoverse_sources},
    {"ampereone", 0xc00fac40, &ampere_one_sources},
    {"hip12", 0x480fd060, &hisilicon_sources},
};

/* The first rule for which (events & mask) == value gives the word. The last always holds. */
struct rule {
    uint32_t mask;
    uint32_t value;
    uint64_t word;
};

#define WHEN(event) LS_SPE_##event, LS_SPE_##event
#define WHEN_HIT(cache) LS_SPE_##cache##_ACCESS | LS_SPE_##cache##_MISS, LS_SPE_##cache##_ACCESS

/* The nearest hit, or else the farthest miss. */
static const struct rule load_levels[] = {
    {WHEN_HIT(L1D), HIT(L1, L1)}, {WHEN(RECENTLY_FETCHED), HIT(LFB, LFB)},
    {WHEN_HIT(L2D), HIT(L2, L2)}, {WHEN_HIT(LLC), HIT(L3, L3)},
    {WHEN(LLC_MISS), MISS(L3)},   {WHEN(L2D_MISS), MISS(L2)},
    {WHEN(L1D_MISS), MISS(L1)},   {.word = NO_LEVEL},
};

/* The farthest cache that was reached. */
static const struct rule store_levels[] = {
    {WHEN(LLC_MISS), MISS(L3)},   {WHEN_HIT(LLC), HIT(L3, L3)}, {WHEN(L2D_MISS), MISS(L2)},
    {WHEN_HIT(L2D), HIT(L2, L2)}, {WHEN(L1D_MISS), MISS(L1)},   {WHEN_HIT(L1D), HIT(L1, L1)},
    {.word = NO_LEVEL},
};

static const struct rule snoops[] = {
    {LS_SPE_SNOOPED | LS_SPE_MODIFIED, LS_SPE_SNOOPED | LS_SPE_MODIFIED, SNOOP(HITM)},
    {WHEN(SNOOPED), SNOOP(HIT)},
    {.word = SNOOP(NONE) | SNOOP(NA)}, /* each core lets one of the two through */
};

static const struct rule translations[] = {
    {WHEN(TLB_MISS), LS_SRC(TLB, LS_TLB_WALKER | LS_TLB_MISS)},
    {WHEN(TLB_ACCESS), LS_SRC(TLB, LS_TLB_WALKER | LS_TLB_HIT)},
    {},
};

static const struct {
    uint32_t event;
    uint16_t group;
} event_groups[] = {
    {LS_SPE_L1D_MISS, LS_GROUP_L1D_MISS},    {LS_SPE_L1D_ACCESS, LS_GROUP_L1D_ACCESS},
    {LS_SPE_LLC_MISS, LS_GROUP_LLC_MISS},    {LS_SPE_LLC_ACCESS, LS_GROUP_LLC_ACCESS},
    {LS_SPE_TLB_MISS, LS_GROUP_TLB_MISS},    {LS_SPE_TLB_ACCESS, LS_GROUP_TLB_ACCESS},
    {LS_SPE_REMOTE, LS_GROUP_REMOTE_ACCESS},
};

static uint64_t apply(const struct rule *rule, uint32_t events)
{
    while ((events & rule->mask) != rule->value)
        rule++;
    return rule->word;
}

static enum ls_spe_kind kind_of(unsigned operation)
{
    if (operation >> 8 == LS_SPE_CLASS_LOAD_STORE)
        return operation & LS_SPE_OP_STORE ? LS_SPE_KIND_STORE : LS_SPE_KIND_LOAD;
    switch (ls_spe_form_of(operation)) {
    case LS_SPE_FORM_SVE_OTHER:
    case LS_SPE_FORM_SME_OTHER:
        return LS_SPE_KIND_VECTOR;
    case LS_SPE_FORM_OTHER:
        return operation & LS_SPE_OP_ADVANCED_SIMD ? LS_SPE_KIND_VECTOR : LS_SPE_KIND_OTHER;
    case LS_SPE_FORM_BRANCH: {
        /* perf puts a branch marked as a call or a return in the memory group, so we do too. */
        unsigned linkage = operation & LS_SPE_OP_LINKAGE;
        return linkage == LS_SPE_OP_CALL || linkage == LS_SPE_OP_RETURN ? LS_SPE_KIND_VECTOR
                                                                        : LS_SPE_KIND_OTHER;
    }
    default:
        return LS_SPE_KIND_OTHER;
    }
}

void ls_spe_meanings_init(struct ls_spe_meanings *meanings)
{
    for (unsigned operation = 0; operation < LS_COUNT(meanings->operations); operation++) {
        enum ls_spe_kind kind = kind_of(operation);
        meanings->operations[operation] = (struct ls_spe_operation){
            .groups = LS_GROUP_INSTRUCTIONS | (kind != LS_SPE_KIND_OTHER ? LS_GROUP_MEMORY : 0) |
                      (operation >> 8 == LS_SPE_CLASS_BRANCH ? LS_GROUP_BRANCH : 0),
            .kind = (uint16_t)kind,
        };
    }
    for (unsigned key = 0; key < LS_SPE_EVENT_KEYS; key++) {
        uint32_t events = (key & 0xf) << 2 | (key & 0x70) << 4 | (key & 0xf80) << 12;
        uint64_t word = apply(snoops, events) | apply(translations, events) |
                        (events & LS_SPE_REMOTE ? REMOTE : 0);
        meanings->event_words[LS_SPE_KIND_LOAD][key] = word | apply(load_levels, events);
        meanings->event_words[LS_SPE_KIND_STORE][key] = word | apply(store_levels, events);
        if (key >= LS_SPE_GROUP_KEYS)
            continue;
        meanings->event_groups[key] = 0;
        for (size_t i = 0; i < LS_COUNT(event_groups); i++)
            if (events & event_groups[i].event)
                meanings->event_groups[key] |= event_groups[i].group;
    }
}

static const struct source_table *table_of(uint64_t midr)
{
    for (size_t i = 0; i < LS_COUNT(cores); i++)
        if (ls_spe_model_of(midr) == cores[i].model)
            return cores[i].table;
    return &unknown_sources;
}

bool ls_spe_knows_sources(uint64_t midr)
{
    return table_of(midr) != &unknown_sources;
}

struct ls_error *ls_spe_midr_parse(const char *model, uint64_t *midr)
{
    LS_AUTO(ls_text_free) struct ls_text known = {};
    for (size_t i = 0; i < LS_COUNT(cores); i++) {
        if (!strcasecmp(model, cores[i].name)) {
            *midr = cores[i].model;
            return nullptr;
        }
        ls_text_printf(&known, ", %s", cores[i].name);
    }
    char *end;
    *midr = strtoull(model, &end, 16);
    if (!*end && *midr >> 24 && *midr <= UINT32_MAX)
        return nullptr;
    return ls_fail(LS_ERROR_USAGE, "unknown --cpu-model '%s'; use a MIDR such as 0x410fd0c0%s",
                   model, ls_text_string(&known));
}

static uint64_t source_word(const struct source_table *table, enum ls_spe_kind kind, unsigned code)
{
    bool absent = code == LS_SPE_SOURCE_ABSENT;
    uint64_t word = table->words[absent ? 0 : code];
    switch (kind) {
    case LS_SPE_KIND_LOAD:
        return LS_SRC(OP, LS_OP_LOAD) | (absent ? 0 : word);
    case LS_SPE_KIND_STORE:
        return LS_SRC(OP, LS_OP_STORE) |
               (word || table->silences_all_stores ? NO_LEVEL | SNOOP(NA) : 0);
    default:
        return LS_SRC(OP, LS_OP_NA) | (word ? word : NO_LEVEL);
    }
}

void ls_spe_sources_init(struct ls_spe_sources *sources, struct ls_spe_core core)
{
    const struct source_table *table = table_of(core.midr);
    for (unsigned code = 0; code < LS_COUNT(sources->codes); code++) {
        for (enum ls_spe_kind kind = 0; kind < LS_SPE_KIND_OTHER; kind++) {
            uint64_t word = source_word(table, kind, code);
            uint64_t settled = core.reports_snoop ? SNOOP(NA) : SNOOP(NONE);
            if (word & LEVEL_FIELDS)
                settled |= LEVEL_FIELDS;
            if (word & LS_SRC_MASK(SNOOP))
                settled |= LS_SRC_MASK(SNOOP);
            sources->codes[code][kind] = (struct ls_spe_source){word, ~settled};
        }
        sources->codes[code][LS_SPE_KIND_OTHER] = (struct ls_spe_source){};
    }
}
