#include "decode/pebs/sources.h"

#include "decode/data_src.h"

#define NUMBER(name) LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_##name)
#define LEVEL(name) LS_SRC(LEVEL, LS_LEVEL_##name)
#define SNOOP(name) LS_SRC(SNOOP, LS_SNOOP_##name)
#define FORWARD LS_SRC(SNOOPX, LS_SNOOPX_FORWARD)
#define REMOTE LS_SRC(REMOTE, 1)
#define HIT(level, number) (LEVEL(HIT) | LEVEL(level) | NUMBER(number))
#define FOUND(number) (LEVEL(HIT) | NUMBER(number))
#define CACHE(name, snoop) (HIT(name, name) | SNOOP(snoop))
#define UNKNOWN (NUMBER(NA) | SNOOP(NA))
#define UNCACHED (HIT(UNCACHED, NA) | SNOOP(NONE))
#define BEYOND_L3 (LEVEL(MISS) | NUMBER(L3) | SNOOP(NA))

enum {
    CODES = 18,
    MISSED_L2 = 1 << 8,
};

/* Where a load was served, by code. */
typedef const uint64_t places[CODES];

/* clang-format off */
static places sandy_bridge = {
    BEYOND_L3, CACHE(L1, NONE), CACHE(LFB, NONE), CACHE(L2, NONE),
    CACHE(L3, NONE), CACHE(L3, MISS), CACHE(L3, HIT), CACHE(L3, HITM),
    [0x8] = HIT(REMOTE_CACHE1, L3) | REMOTE | SNOOP(HIT),
    [0x9] = HIT(REMOTE_CACHE1, L3) | REMOTE | SNOOP(HITM),
    [0xa] = HIT(LOCAL_RAM, RAM) | SNOOP(HIT),
    [0xb] = HIT(REMOTE_RAM1, L3) | REMOTE | SNOOP(HIT),
    [0xc] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE) | SNOOP(MISS),
    [0xd] = HIT(REMOTE_RAM1, RAM) | REMOTE | SNOOP(NONE) | SNOOP(MISS),
    [0xe] = HIT(IO, NA) | SNOOP(NONE),
    [0xf] = UNCACHED,
};

static const struct encoding {
    places own;
    const uint64_t *rest; /* for the codes that `own` leaves out */
    uint8_t code_mask;
    /* Flags of the source word; 0 for one that it lacks. */
    uint16_t tlb_miss, locked, data_blocked, address_blocked;
    bool off_module; /* with MISSED_L2, the code is an off-module response */
} encodings[] = {
    [LS_SOURCES_NEHALEM] = {
        {[0x5] = CACHE(L3, HIT), [0x6] = CACHE(L3, HITM)},
        sandy_bridge, 0xf, 1 << 4, 1 << 5},
    [LS_SOURCES_SANDY_BRIDGE] = {{}, sandy_bridge, 0xf, 1 << 4, 1 << 5},
    [LS_SOURCES_SKYLAKE] = {
        {[0x8] = FOUND(L4) | SNOOP(HIT),
         [0x9] = FOUND(L4) | REMOTE | SNOOP(HIT),
         [0xb] = FOUND(RAM) | REMOTE | SNOOP(NONE),
         [0xc] = FOUND(ANY_CACHE) | REMOTE | FORWARD,
         [0xd] = FOUND(ANY_CACHE) | REMOTE | SNOOP(HITM)},
        sandy_bridge, 0xf, 1 << 4, 1 << 5, 1 << 6, 1 << 7},
    [LS_SOURCES_GRACEMONT] = {
        {[0x5] = CACHE(L3, HIT), [0x6] = CACHE(L3, HITM), [0x8] = HIT(L3, L3) | FORWARD},
        sandy_bridge, 0xf, 1 << 5, 1 << 4, 1 << 6},
    [LS_SOURCES_CRESTMONT] = {
        {[0x7] = HIT(L3, L3) | FORWARD,
         [0x8] = CACHE(L3, HITM),
         [0xa] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE),
         [0xb] = FOUND(RAM) | REMOTE | SNOOP(NONE),
         [0xc] = FOUND(RAM) | REMOTE | FORWARD,
         [0xd] = FOUND(RAM) | REMOTE | SNOOP(HITM)},
        sandy_bridge, 0xf, 1 << 6, 1 << 5, 1 << 7},
    [LS_SOURCES_LION_COVE] = {
        {BEYOND_L3, CACHE(L1, NONE), CACHE(L1, NONE), CACHE(LFB, NONE),
         [0x5] = CACHE(L2, NONE),
         [0x6] = FOUND(L2_MISS_BUFFER) | SNOOP(NONE),
         [0x8] = CACHE(L3, NONE),
         [0xc] = HIT(L3, L3) | FORWARD,
         [0xd] = CACHE(L3, HITM),
         [0xf] = LEVEL(MISS) | LEVEL(L3) | NUMBER(L3) | SNOOP(HITM),
         [0x10] = FOUND(MEMORY_SIDE_CACHE) | SNOOP(NONE),
         [0x11] = HIT(LOCAL_RAM, RAM) | SNOOP(NONE)},
        nullptr, 0xff, 1 << 10, 1 << 11, 1 << 12, 1 << 13},
    [LS_SOURCES_PANTHER_COVE] = {
        {LEVEL(NA) | UNKNOWN, FOUND(L0) | SNOOP(NONE), CACHE(L1, NONE), CACHE(LFB, NONE),
         CACHE(L2, NONE), [0x7] = CACHE(L2, HIT), CACHE(L2, HITM), CACHE(L2, NONE),
         CACHE(L2, NONE), [0xf] = UNCACHED},
        nullptr, 0xf, 1 << 11, 1 << 12, 1 << 13, 1 << 14, true},
    [LS_SOURCES_ARCTIC_WOLF] = {
        {LEVEL(NA) | UNKNOWN, CACHE(L1, NONE), CACHE(LFB, NONE), CACHE(L2, NONE), CACHE(L2, HIT),
         CACHE(L2, HITM), UNCACHED},
        nullptr, 0xf, 1 << 11, 1 << 12, 1 << 13, 1 << 14, true},
};
/* clang-format on */

/* An off-module response: a supplier in the low four bits, then flags. */
enum {
    OWN_SHARED_CACHE = 2,
    MMIO = 7, /* caches come before it, and memory regions after */
    FROM_REMOTE = 1 << 4,
    MODIFIED = 1 << 5,
    SNOOPED = 1 << 6,
};

static uint64_t off_module_snoop(unsigned supplier, uint64_t word)
{
    static const uint64_t by_top_bits[] = {SNOOP(NA), SNOOP(MISS), SNOOP(HIT), SNOOP(NONE)};
    if (supplier == OWN_SHARED_CACHE)
        return word & MODIFIED ? SNOOP(HITM) : by_top_bits[ls_bits(word, 6, 2)];
    return (word & MODIFIED ? SNOOP(HITM) : SNOOP(HIT)) | (word & SNOOPED ? FORWARD : 0);
}

static uint64_t off_module_place(uint64_t word)
{
    unsigned supplier = word & 0xf;
    uint64_t remote = word & FROM_REMOTE ? REMOTE : 0;
    if (supplier < OWN_SHARED_CACHE)
        return (supplier ? 0 : LEVEL(NA) | UNKNOWN) | remote | SNOOP(NONE);
    uint64_t place = LS_SRC(REGION, supplier) | remote;
    if (supplier < MMIO)
        return place | HIT(L3, L3) | (remote ? LEVEL(REMOTE_CACHE1) : 0) |
               off_module_snoop(supplier, word);
    if (supplier > MMIO)
        place |= remote ? LEVEL(REMOTE_RAM1) : LEVEL(LOCAL_RAM);
    return place | FOUND(RAM) | SNOOP(NONE);
}

static uint64_t place_of(const struct ls_intel_core *core, uint64_t word)
{
    const struct encoding *encoding = &encodings[core->sources];
    if (encoding->off_module && word & MISSED_L2)
        return off_module_place(word);
    uint64_t code = word & encoding->code_mask;
    uint64_t place = code < CODES ? encoding->own[code] : 0;
    if (!place)
        return encoding->rest ? encoding->rest[code] : UNKNOWN;
    if (core->traits & LS_INTEL_PMEM && LS_SRC_GET(place, LEVEL_NUM) == LS_LEVEL_NUM_L4)
        return (place & ~LS_SRC_MASK(LEVEL_NUM)) | NUMBER(PMEM);
    return place;
}

static uint64_t with_latency(const struct ls_intel_core *core, uint64_t word, bool can_block)
{
    const struct encoding *encoding = &encodings[core->sources];
    uint64_t place = place_of(core, word);
    if (core->traits & LS_INTEL_NO_TLB)
        return place | LS_SRC(TLB, LS_TLB_NA) | LS_SRC(LOCK, LS_LOCK_NA);
    unsigned tlb = word & encoding->tlb_miss ? LS_TLB_MISS : LS_TLB_HIT | LS_TLB_L1;
    unsigned block = (word & encoding->data_blocked ? LS_BLOCK_DATA : 0) |
                     (word & encoding->address_blocked ? LS_BLOCK_ADDRESS : 0);
    return place | LS_SRC(TLB, tlb | LS_TLB_L2) |
           LS_SRC(LOCK, word & encoding->locked ? LS_LOCK_LOCKED : 0) |
           LS_SRC(BLOCK, can_block && block ? block : LS_BLOCK_NA);
}

static uint64_t operation_alone(enum ls_op operation)
{
    return (LS_SRC_NONE & ~LS_SRC_MASK(OP)) | LS_SRC(OP, operation);
}

uint64_t ls_pebs_load_source(const struct ls_intel_core *core, uint64_t word)
{
    if (!core || core->sources == LS_SOURCES_NONE)
        return operation_alone(LS_OP_LOAD);
    return LS_SRC(OP, LS_OP_LOAD) | with_latency(core, word, core->traits & LS_INTEL_BLOCKS);
}

uint64_t ls_pebs_store_source(const struct ls_intel_core *core, uint64_t word)
{
    const struct ls_intel_event *event = core ? ls_intel_store_event(core) : nullptr;
    if (!event)
        return LS_SRC_NONE;
    /* Golden Cove's stores have no blocking flags; those of Atom and later cores do. */
    if (event->detail == LS_DETAIL_LATENCY)
        return LS_SRC(OP, LS_OP_STORE) |
               with_latency(core, word, core->sources != LS_SOURCES_SKYLAKE);

    uint64_t level = LEVEL(L1) | (word & 1 ? LEVEL(HIT) : LEVEL(MISS));
    if (event->detail == LS_DETAIL_ADDRESS)
        return (operation_alone(LS_OP_STORE) & ~LS_SRC_MASK(LEVEL)) | level;
    const struct encoding *encoding = &encodings[core->sources];
    return LS_SRC(OP, LS_OP_STORE) | level | SNOOP(NA) |
           LS_SRC(TLB, LS_TLB_L2 | (word & encoding->tlb_miss ? LS_TLB_MISS : LS_TLB_HIT)) |
           LS_SRC(LOCK, word & encoding->locked ? LS_LOCK_LOCKED : 0);
}
