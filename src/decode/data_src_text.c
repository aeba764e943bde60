#include "decode/data_src_text.h"

/* Lists of these end with a row of zeros. */
struct bit_name {
    unsigned bit;
    const char *name;
};

/* Names the bits that are set, joined by " or " to each other and to any text since `start`. */
static void put_alternatives(struct ls_text *text, size_t start, const struct bit_name *names,
                             unsigned bits)
{
    for (; names->bit; names++) {
        if (!(bits & names->bit))
            continue;
        if (text->length > start)
            ls_text_put(text, " or ");
        ls_text_put(text, names->name);
    }
}

static const char *first_name(const struct bit_name *names, unsigned bits, const char *otherwise)
{
    for (; names->bit; names++)
        if (bits & names->bit)
            return names->name;
    return otherwise;
}

void ls_src_put_op(struct ls_text *text, uint64_t data_src)
{
    static const struct bit_name names[] = {
        {LS_OP_NA, "N/A"},          {LS_OP_LOAD, "LOAD"}, {LS_OP_STORE, "STORE"},
        {LS_OP_PREFETCH, "PFETCH"}, {LS_OP_EXEC, "EXEC"}, {},
    };
    ls_text_put(text, first_name(names, LS_SRC_GET(data_src, OP), "No"));
}

void ls_src_put_direction(struct ls_text *text, uint64_t data_src)
{
    static const char *const names[] = {"N/A", "load", "store", "load+store"};
    unsigned operation = LS_SRC_GET(data_src, OP) & (LS_OP_LOAD | LS_OP_STORE);
    ls_text_put(text, names[operation / LS_OP_LOAD]);
}

static void put_numbered_level(struct ls_text *text, uint64_t data_src)
{
    static const char *const distances[LS_BIT(LS_SRC_WIDTH_HOPS)] = {
        [LS_HOPS_CORE] = "core, same node ",
        [LS_HOPS_NODE] = "node, same socket ",
        [LS_HOPS_SOCKET] = "socket, same board ",
        [LS_HOPS_BOARD] = "board ",
    };
    static const char *const levels[LS_BIT(LS_SRC_WIDTH_LEVEL_NUM)] = {
        [LS_LEVEL_NUM_L1] = "L1",
        [LS_LEVEL_NUM_L2] = "L2",
        [LS_LEVEL_NUM_L3] = "L3",
        [LS_LEVEL_NUM_L4] = "L4",
        [LS_LEVEL_NUM_L2_MISS_BUFFER] = "L2 MHB",
        [LS_LEVEL_NUM_MEMORY_SIDE_CACHE] = "Memory-side Cache",
        [LS_LEVEL_NUM_L0] = "Unknown level 7", /* perf 7.3 has no name for it */
        [LS_LEVEL_NUM_UNCACHED] = "Uncached",
        [LS_LEVEL_NUM_CXL] = "CXL",
        [LS_LEVEL_NUM_IO] = "I/O",
        [LS_LEVEL_NUM_ANY_CACHE] = "Any cache",
        [LS_LEVEL_NUM_LFB] = "LFB/MAB",
        [LS_LEVEL_NUM_RAM] = "RAM",
        [LS_LEVEL_NUM_PMEM] = "PMEM",
    };
    if (LS_SRC_GET(data_src, REMOTE))
        ls_text_put(text, "Remote ");
    const char *distance = distances[LS_SRC_GET(data_src, HOPS)];
    if (distance)
        ls_text_put(text, distance);
    ls_text_put(text, levels[LS_SRC_GET(data_src, LEVEL_NUM)]);
}

void ls_src_put_level(struct ls_text *text, uint64_t data_src)
{
    static const struct bit_name names[] = {
        {LS_LEVEL_L1, "L1"},
        {LS_LEVEL_LFB, "LFB/MAB"},
        {LS_LEVEL_L2, "L2"},
        {LS_LEVEL_L3, "L3"},
        {LS_LEVEL_LOCAL_RAM, "Local RAM"},
        {LS_LEVEL_REMOTE_RAM1, "Remote RAM (1 hop)"},
        {LS_LEVEL_REMOTE_RAM2, "Remote RAM (2 hops)"},
        {LS_LEVEL_REMOTE_CACHE1, "Remote Cache (1 hop)"},
        {LS_LEVEL_REMOTE_CACHE2, "Remote Cache (2 hops)"},
        {LS_LEVEL_IO, "I/O"},
        {LS_LEVEL_UNCACHED, "Uncached"},
        {},
    };
    static const struct bit_name outcomes[] = {
        {LS_LEVEL_HIT, " hit"}, {LS_LEVEL_MISS, " miss"}, {}};

    size_t start = text->length;
    unsigned bits = LS_SRC_GET(data_src, LEVEL);
    unsigned number = LS_SRC_GET(data_src, LEVEL_NUM);
    if (number && number != LS_LEVEL_NUM_NA)
        put_numbered_level(text, data_src);
    else
        put_alternatives(text, start, names, bits);
    ls_text_put(text, text->length > start ? first_name(outcomes, bits, " ") : "N/A");
}

void ls_src_put_snoop(struct ls_text *text, uint64_t data_src)
{
    static const struct bit_name names[] = {
        {LS_SNOOP_NA, "N/A"},    {LS_SNOOP_NONE, "None"}, {LS_SNOOP_HIT, "Hit"},
        {LS_SNOOP_MISS, "Miss"}, {LS_SNOOP_HITM, "HitM"}, {},
    };
    static const struct bit_name extended[] = {
        {LS_SNOOPX_FORWARD, "Fwd"}, {LS_SNOOPX_PEER, "Peer"}, {}};

    size_t start = text->length;
    put_alternatives(text, start, names, LS_SRC_GET(data_src, SNOOP));
    put_alternatives(text, start, extended, LS_SRC_GET(data_src, SNOOPX));
    if (text->length == start)
        ls_text_put(text, "N/A");
}

void ls_src_put_tlb(struct ls_text *text, uint64_t data_src)
{
    static const struct bit_name names[] = {
        {LS_TLB_NA, "N/A"},        {LS_TLB_L1, "L1"},    {LS_TLB_L2, "L2"},
        {LS_TLB_WALKER, "Walker"}, {LS_TLB_OS, "Fault"}, {},
    };
    size_t start = text->length;
    unsigned bits = LS_SRC_GET(data_src, TLB);
    put_alternatives(text, start, names, bits);
    if (text->length == start)
        ls_text_put(text, "N/A");
    if (bits & LS_TLB_HIT)
        ls_text_put(text, " hit");
    if (bits & LS_TLB_MISS)
        ls_text_put(text, " miss");
}

void ls_src_put_lock(struct ls_text *text, uint64_t data_src)
{
    static const struct bit_name names[] = {{LS_LOCK_NA, "N/A"}, {LS_LOCK_LOCKED, "Yes"}, {}};
    ls_text_put(text, first_name(names, LS_SRC_GET(data_src, LOCK), "No"));
}

void ls_src_put_blocked(struct ls_text *text, uint64_t data_src)
{
    unsigned bits = LS_SRC_GET(data_src, BLOCK);
    if (!bits || bits & LS_BLOCK_NA) {
        ls_text_put(text, " N/A");
        return;
    }
    if (bits & LS_BLOCK_DATA)
        ls_text_put(text, " Data");
    if (bits & LS_BLOCK_ADDRESS)
        ls_text_put(text, " Addr");
}

void ls_src_put_all(struct ls_text *text, uint64_t data_src)
{
    static const struct {
        const char *label;
        void (*put)(struct ls_text *text, uint64_t data_src);
    } parts[] = {
        {"|OP ", ls_src_put_op},   {"|LVL ", ls_src_put_level}, {"|SNP ", ls_src_put_snoop},
        {"|TLB ", ls_src_put_tlb}, {"|LCK ", ls_src_put_lock},  {"|BLK ", ls_src_put_blocked},
    };
    for (size_t i = 0; i < LS_COUNT(parts); i++) {
        ls_text_put(text, parts[i].label);
        parts[i].put(text, data_src);
    }
}

void ls_put_page_size(struct ls_text *text, uint64_t bytes)
{
    if (!bytes) {
        ls_text_put(text, "N/A");
        return;
    }
    const char *unit = "BKMG";
    for (; bytes >= 2048 && unit[1]; unit++)
        bytes /= 1024;
    ls_text_unsigned(text, bytes, 0, ' ');
    ls_text_char(text, *unit);
}
