#include "cores/intel.h"

#include "base/text.h"

#include <strings.h>

enum {
    EVENT_MASK = 0xff,
    CODE_MASK = 0xffff,
    HLE_RETIRED = 0xc8,
    RTM_RETIRED = 0xc9,
};

/* clang-format off */
#define LOAD_LATENCY(code) {code, false, LS_DETAIL_LATENCY}
#define STORE_LATENCY(code) {code, true, LS_DETAIL_LATENCY}
#define LOAD(code) {code, false, LS_DETAIL_ADDRESS}
#define STORE(code) {code, true, LS_DETAIL_ADDRESS}
#define RETIRED_ACCESSES                                                                           \
    STORE(0x82d0), STORE(0x12d0), STORE(0x42d0), LOAD(0x11d0), LOAD(0x21d0), LOAD(0x41d0),         \
    LOAD(0x81d0), LOAD(0xd1), LOAD(0xd2), LOAD(0xd3)

typedef const struct ls_intel_event events[];
static events no_events = {{}};
static events nehalem_events = {LOAD_LATENCY(0x100b), {}};
static events sandy_bridge_events =
    {LOAD_LATENCY(0x01cd), {0x02cd, true, LS_DETAIL_STORE_STATUS}, {}};
static events haswell_events = {LOAD_LATENCY(0x01cd), RETIRED_ACCESSES, {}};
static events skylake_events = {LOAD_LATENCY(0x01cd), RETIRED_ACCESSES, STORE(0x22d0), {}};
static events ice_lake_events = {LOAD_LATENCY(0x01cd), RETIRED_ACCESSES, LOAD(0xd4), {}};
static events golden_cove_events =
    {LOAD_LATENCY(0x01cd), STORE_LATENCY(0x02cd), RETIRED_ACCESSES, LOAD(0xd4), {}};
static events lion_cove_events = {LOAD_LATENCY(0x01cd), STORE_LATENCY(0x02cd), {}};
static events atom_events = {LOAD_LATENCY(0x05d0), STORE_LATENCY(0x06d0), {}};

enum {
    TSX = LS_INTEL_TSX,
    PMEM = LS_INTEL_PMEM,
    AUX = LS_INTEL_NEEDS_AUX,
    ADAPTIVE = LS_INTEL_ADAPTIVE,
    SPLIT = ADAPTIVE | LS_INTEL_SPLIT_LATENCY | LS_INTEL_BLOCKS,
    TIMED = SPLIT | LS_INTEL_RETIRE_LATENCY,
};

static const struct ls_intel_core
    nehalem = {LS_SOURCES_NEHALEM, LS_INTEL_NO_TLB, nehalem_events},
    westmere = {LS_SOURCES_NEHALEM, 0, nehalem_events},
    sandy_bridge = {LS_SOURCES_SANDY_BRIDGE, 0, sandy_bridge_events},
    haswell = {LS_SOURCES_SANDY_BRIDGE, TSX, haswell_events},
    skylake = {LS_SOURCES_SKYLAKE, TSX, skylake_events},
    skylake_server = {LS_SOURCES_SKYLAKE, TSX | PMEM, skylake_events},
    ice_lake = {LS_SOURCES_SKYLAKE, ADAPTIVE | TSX, ice_lake_events},
    ice_lake_server = {LS_SOURCES_SKYLAKE, ADAPTIVE | TSX | PMEM, ice_lake_events},
    golden_cove = {LS_SOURCES_SKYLAKE, SPLIT | AUX, golden_cove_events},
    golden_cove_server = {LS_SOURCES_SKYLAKE, SPLIT | AUX | TSX | PMEM, golden_cove_events},
    redwood_cove = {LS_SOURCES_SKYLAKE, TIMED, golden_cove_events},
    redwood_cove_server = {LS_SOURCES_SKYLAKE, TIMED | TSX | PMEM, golden_cove_events},
    lion_cove = {LS_SOURCES_LION_COVE, TIMED, lion_cove_events},
    panther_cove = {LS_SOURCES_PANTHER_COVE, TIMED | TSX, lion_cove_events},
    coyote_cove = {LS_SOURCES_PANTHER_COVE, TIMED, lion_cove_events},
    silvermont = {LS_SOURCES_NONE, 0, no_events},
    tremont = {LS_SOURCES_NONE, ADAPTIVE, no_events},
    gracemont = {LS_SOURCES_GRACEMONT, SPLIT, atom_events},
    crestmont = {LS_SOURCES_CRESTMONT, TIMED, atom_events}, /* Skymont and Darkmont too */
    arctic_wolf = {LS_SOURCES_ARCTIC_WOLF, TIMED, atom_events};

static const struct ls_intel_model models[] = {
    {"nehalem", 6, {0x1a, 0x1e, 0x1f, 0x2e}, {&nehalem}},
    {"westmere", 6, {0x25, 0x2c, 0x2f}, {&westmere}},
    {"sandybridge", 6, {0x2a, 0x2d}, {&sandy_bridge}},
    {"ivybridge", 6, {0x3a, 0x3e}, {&sandy_bridge}},
    {"haswell", 6, {0x3c, 0x3f, 0x45, 0x46}, {&haswell}},
    {"broadwell", 6, {0x3d, 0x47, 0x4f, 0x56}, {&haswell}},
    {"skylake", 6, {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}, {&skylake}},
    {"skylakex", 6, {0x55}, {&skylake_server}},
    {"cascadelakex", 6, {0x55}, {&skylake_server}},
    {"icelake", 6, {0x7d, 0x7e}, {&ice_lake}},
    {"icelakex", 6, {0x6a, 0x6c}, {&ice_lake_server}},
    {"tigerlake", 6, {0x8c, 0x8d}, {&ice_lake}},
    {"rocketlake", 6, {0xa7}, {&ice_lake}},
    {"sapphirerapids", 6, {0x8f}, {&golden_cove_server}},
    {"emeraldrapids", 6, {0xcf}, {&golden_cove_server}},
    {"graniterapids", 6, {0xad, 0xae}, {&redwood_cove_server}},
    {"diamondrapids", 19, {0x01}, {&panther_cove}},
    {"alderlake", 6, {0x97, 0x9a}, {&golden_cove, &gracemont}},
    {"raptorlake", 6, {0xb7, 0xba, 0xbf}, {&golden_cove, &gracemont}},
    {"meteorlake", 6, {0xaa, 0xac, 0xb5}, {&redwood_cove, &crestmont}},
    {"lunarlake", 6, {0xbd}, {&lion_cove, &crestmont}},
    {"arrowlake", 6, {0xc5, 0xc6}, {&lion_cove, &crestmont, &crestmont}},
    {"pantherlake", 6, {0xcc, 0xd5, 0xe5}, {&lion_cove, &crestmont}},
    {"novalake", 18, {0x01, 0x03}, {&coyote_cove, &arctic_wolf}},
    {"silvermont", 6, {0x37, 0x4a, 0x4c, 0x4d, 0x5a}, {&silvermont}},
    {"knightslanding", 6, {0x57, 0x85}, {&silvermont}},
    {"goldmont", 6, {0x5c, 0x5f, 0x7a}, {&silvermont}},
    {"tremont", 6, {0x86, 0x96, 0x9c}, {&tremont}},
    {"alderlaken", 6, {0xbe}, {&gracemont}},
    {"sierraforest", 6, {0xaf}, {&crestmont}},
    {"grandridge", 6, {0xb6}, {&crestmont}},
    {"clearwaterforest", 6, {0xdd}, {&crestmont}},
};
/* clang-format on */

static const char *const core_types[LS_INTEL_CORE_TYPES] = {"core", "atom", "lowpower"};

/* "6-55" has the model in hex, and "6,85" in decimal. A stepping may follow. */
static const struct ls_intel_model *model_numbered(const char *text)
{
    char *end;
    unsigned long family = strtoul(text, &end, 10);
    char separator = *end;
    if (separator != '-' && separator != ',')
        return nullptr;
    unsigned long number = strtoul(end + 1, &end, separator == '-' ? 16 : 10);
    if (!number || number > UINT8_MAX || (*end && *end != separator && *end != ':'))
        return nullptr;
    for (const struct ls_intel_model *model = models; model < models + LS_COUNT(models); model++)
        if (model->family == family && memchr(model->numbers, (int)number, sizeof(model->numbers)))
            return model;
    return nullptr;
}

const struct ls_intel_model *ls_intel_model_of(const char *cpuid)
{
    size_t length = strlen("GenuineIntel");
    bool is_intel = strncmp(cpuid, "GenuineIntel", length) == 0 && cpuid[length];
    return is_intel ? model_numbered(cpuid + length + 1) : nullptr;
}

static const struct ls_intel_core *core_of_type(const struct ls_intel_model *model,
                                                const char *type)
{
    for (size_t i = 0; i < LS_INTEL_CORE_TYPES; i++)
        if (strcmp(type, core_types[i]) == 0)
            return model->cores[i];
    return nullptr;
}

const struct ls_intel_core *ls_intel_core_of(const struct ls_intel_model *model, const char *pmu)
{
    if (strcmp(pmu, "cpu") == 0)
        return model->cores[0];
    size_t length = strlen("cpu_");
    return strncmp(pmu, "cpu_", length) == 0 ? core_of_type(model, pmu + length) : nullptr;
}

static struct ls_error *unknown_model(const char *text)
{
    LS_AUTO(ls_text_free) struct ls_text names = {};
    for (size_t i = 0; i < LS_COUNT(models); i++)
        ls_text_printf(&names, ", %s", models[i].name);
    return ls_fail(LS_ERROR_USAGE, "unknown Intel CPU model '%s': use FAMILY-MODEL as in 6-8f%s",
                   text, ls_text_string(&names));
}

struct ls_error *ls_intel_core_named(const char *text, const struct ls_intel_core **core)
{
    size_t length = strcspn(text, ":");
    const struct ls_intel_model *model = ls_intel_model_of(text);
    if (!model)
        model = model_numbered(text);
    for (size_t i = 0; i < LS_COUNT(models); i++)
        if (strlen(models[i].name) == length && strncasecmp(text, models[i].name, length) == 0)
            model = &models[i];
    if (!model)
        return unknown_model(text);

    *core = text[length] ? core_of_type(model, text + length + 1) : model->cores[0];
    if (!*core)
        return ls_fail(LS_ERROR_USAGE, "%s has no core type '%s'%s", model->name, text + length + 1,
                       model->cores[1] ? ": use core or atom" : "");
    return nullptr;
}

/* nullptr if the event gives no address. */
static const struct ls_intel_event *event_of(const struct ls_intel_core *core, uint64_t config)
{
    for (const struct ls_intel_event *event = core->events; event->code; event++)
        if (event->code == (config & (event->code > EVENT_MASK ? CODE_MASK : EVENT_MASK)))
            return event;
    return nullptr;
}

const struct ls_intel_event *ls_intel_store_event(const struct ls_intel_core *core)
{
    for (const struct ls_intel_event *event = core->events; event->code; event++)
        if (event->stores)
            return event;
    return nullptr;
}

bool ls_intel_weighs_aborts(const struct ls_intel_core *core, uint64_t config,
                            bool records_transactions)
{
    const struct ls_intel_event *event = event_of(core, config);
    if (!(core->traits & LS_INTEL_TSX) || (event && event->detail == LS_DETAIL_LATENCY))
        return false;
    /* With adaptive records the kernel gives either value, and does not say which. */
    unsigned number = config & EVENT_MASK;
    return !(core->traits & LS_INTEL_ADAPTIVE) || records_transactions || number == HLE_RETIRED ||
           number == RTM_RETIRED;
}
