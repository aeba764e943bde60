#include "decode/ibs/text.h"

enum {
    BRANCH_RETIRED = 37,
    IP_INVALID = 38,

    FETCH_ENABLED = 48,
    FETCH_VALID = 49,
    FETCH_COMPLETE = 50,
    FETCH_PHYSICAL_VALID = 52,
};

static void put_register(struct ls_text *text, const char *name, uint64_t value)
{
    ls_text_put(text, name);
    ls_text_put(text, ":\t");
    ls_text_hex(text, value, 16, '0');
}

static void put_address(struct ls_text *text, const char *name, uint64_t value)
{
    put_register(text, name, value);
    ls_text_char(text, '\n');
}

static void put_label(struct ls_text *text, const char *label)
{
    ls_text_char(text, ' ');
    ls_text_put(text, label);
    ls_text_char(text, ' ');
}

static void put_number(struct ls_text *text, const char *label, uint64_t value, int width)
{
    put_label(text, label);
    ls_text_unsigned(text, value, width, ' ');
}

static void put_bit(struct ls_text *text, const char *label, uint64_t word, unsigned bit)
{
    put_number(text, label, word >> bit & 1, 1);
}

static void put_control(struct ls_text *text, const struct ls_ibs_op *op)
{
    uint64_t word = op->control;
    put_register(text, "ibs_op_ctl", word);
    put_number(text, "MaxCnt", ls_bits(word, 20, 7) << 20 | ls_bits(word, 0, 16) << 4, 9);
    if (op->capabilities & LS_IBS_HAS_ZEN4)
        put_bit(text, "L3MissOnly", word, 16);
    put_bit(text, "En", word, LS_IBS_CONTROL_ENABLED);
    put_bit(text, "Val", word, LS_IBS_CONTROL_VALID);
    ls_text_put(text, ls_bits(word, 19, 1) ? " CntCtl 1=uOps" : " CntCtl 0=cycles");
    put_number(text, "CurCnt", ls_bits(word, 32, 27), 9);
    if (op->capabilities & LS_IBS_HAS_LATENCY_FILTER) {
        put_number(text, "LdLatThrsh", ls_bits(word, 59, 4), 2);
        put_bit(text, "LdLatEn", word, 63);
    }
    ls_text_char(text, '\n');
}

static void put_execution(struct ls_text *text, const struct ls_ibs_op *op)
{
    uint64_t word = op->execution;
    put_register(text, "ibs_op_data", word);
    put_number(text, "CompToRetCtr", ls_bits(word, 0, 16), 5);
    put_number(text, "TagToRetCtr", ls_ibs_tag_to_retire(op), 5);
    if (word & LS_BIT(BRANCH_RETIRED)) {
        put_bit(text, "OpReturn", word, 34);
        put_bit(text, "OpBrnTaken", word, 35);
        put_bit(text, "OpBrnMisp", word, 36);
    }
    put_bit(text, "BrnRet", word, BRANCH_RETIRED);
    put_bit(text, " RipInvalid", word, IP_INVALID);
    put_bit(text, "BrnFuse", word, 39);
    put_bit(text, "Microcode", word, 40);
    ls_text_char(text, '\n');
}

static void put_source(struct ls_text *text, const struct ls_ibs_op *op)
{
    /* Before Zen 4, and since. */
    static const char *const names[][2] = {
        [1] = {nullptr, "Local L3 or other L1/L2 in CCX"},
        [2] = {"Local node cache", "Another CCX cache in the same NUMA node"},
        [3] = {"DRAM", "DRAM"},
        [4] = {"Remote node cache", nullptr},
        [5] = {nullptr, "Another CCX cache in a different NUMA node"},
        [6] = {nullptr, "Long-latency DIMM"},
        [7] = {"Other", "MMIO/Config/PCI/APIC"},
        [8] = {nullptr, "Extension Memory"},
        [12] = {nullptr, "Coherent Memory of a different processor type"},
    };
    uint64_t word = op->source;
    put_register(text, "ibs_op_data2", word);
    if (op->capabilities & LS_IBS_HAS_SOCKET_AND_STREAMING) {
        put_bit(text, "RmtSocket", word, 9);
        put_bit(text, "StrmSt", word, 8);
    }
    if (ls_ibs_source_has_state(op)) {
        put_label(text, "CacheHitSt");
        ls_text_put(text, word & LS_BIT(LS_IBS_SOURCE_OWNED) ? "1=O-State" : "0=M-state");
    }
    put_bit(text, "RmtNode", word, LS_IBS_SOURCE_REMOTE_NODE);
    unsigned code = ls_ibs_source_code(op);
    if (code && code < LS_COUNT(names)) {
        put_number(text, "DataSrc", code, 1);
        ls_text_char(text, '=');
        ls_text_put(text, names[code][!!(op->capabilities & LS_IBS_HAS_ZEN4)] ?: "(reserved)");
    }
    ls_text_char(text, '\n');
}

static void put_translation(struct ls_text *text, const struct ls_ibs_op *op)
{
    static const char *const sizes[] = {"  4K", "  2M", "  1G", "  ??"};
    bool has_size = op->capabilities & LS_IBS_HAS_PAGE_SIZE;
    if (has_size && !ls_ibs_is(op, LS_IBS_PHYSICAL_VALID))
        return;
    put_bit(text, "DcL1TlbMiss", op->memory, LS_IBS_L1_TLB_MISS);
    put_bit(text, "DcL2TlbMiss", op->memory, LS_IBS_L2_TLB_MISS);
    if (has_size) {
        put_label(text, "DcPageSize");
        ls_text_put(text, sizes[ls_bits(op->memory, LS_IBS_L1_TLB_2M, 2)]);
        return;
    }
    put_bit(text, "DcL1TlbHit2M", op->memory, LS_IBS_L1_TLB_2M);
    put_bit(text, "DcL1TlbHit1G", op->memory, LS_IBS_L1_TLB_1G);
    put_bit(text, "DcL2TlbHit2M", op->memory, LS_IBS_L2_TLB_2M);
}

static void put_memory(struct ls_text *text, const struct ls_ibs_op *op, bool source_is_void)
{
    uint64_t word = op->memory;
    put_register(text, "ibs_op_data3", word);
    put_bit(text, "LdOp", word, LS_IBS_LOAD);
    put_bit(text, "StOp", word, LS_IBS_STORE);
    put_translation(text, op);
    put_bit(text, "DcMiss", word, LS_IBS_L1_MISS);
    put_bit(text, "DcMisAcc", word, LS_IBS_MISALIGNED);
    put_bit(text, "DcWcMemAcc", word, LS_IBS_WRITE_COMBINING);
    put_bit(text, "DcUcMemAcc", word, LS_IBS_UNCACHED);
    put_bit(text, "DcLockedOp", word, LS_IBS_LOCKED);
    put_bit(text, "DcMissNoMabAlloc", word, LS_IBS_JOINED_MISS);
    put_bit(text, "DcLinAddrValid", word, LS_IBS_LINEAR_VALID);
    put_bit(text, "DcPhyAddrValid", word, LS_IBS_PHYSICAL_VALID);
    if (!(op->capabilities & LS_IBS_HAS_PAGE_SIZE))
        put_bit(text, "DcL2TlbHit1G", word, LS_IBS_L2_TLB_1G);
    if (!source_is_void)
        put_bit(text, "L2Miss", word, LS_IBS_L2_MISS);
    put_bit(text, "SwPf", word, LS_IBS_PREFETCH);
    if (ls_ibs_width(op)) {
        put_number(text, "OpMemWidth", ls_ibs_width(op), 2);
        ls_text_put(text, " bytes");
    }
    if (!source_is_void)
        put_number(text, "OpDcMissOpenMemReqs", ls_bits(word, 26, 6), 2);
    put_number(text, "DcMissLat", ls_ibs_miss_latency(op), 5);
    if (!(op->capabilities & LS_IBS_HAS_ZEN4) || ls_ibs_is(op, LS_IBS_PHYSICAL_VALID))
        put_number(text, "TlbRefillLat", word >> 48, 5);
    ls_text_char(text, '\n');
}

static void put_op(struct ls_text *text, const struct ls_ibs_event *event, struct ls_cursor raw)
{
    struct ls_ibs_op op;
    if (!ls_ibs_op_read(raw, &op) || !(op.control & LS_BIT(LS_IBS_CONTROL_ENABLED)))
        return;
    put_control(text, &op);
    if (!(op.execution & LS_BIT(IP_INVALID)))
        put_address(text, "IbsOpRip", op.ip);
    put_execution(text, &op);
    bool source_is_void = ls_ibs_source_is_void(event, &op);
    if (!source_is_void)
        put_source(text, &op);
    put_memory(text, &op, source_is_void);

    bool has_linear = ls_ibs_is(&op, LS_IBS_LINEAR_VALID);
    if (has_linear)
        put_address(text, "IbsDCLinAd", op.linear);
    if (ls_ibs_is(&op, LS_IBS_PHYSICAL_VALID) && op.physical &&
        (has_linear || !(op.capabilities & LS_IBS_HAS_ZEN4)))
        put_address(text, "IbsDCPhysAd", op.physical);
    if (op.execution & LS_BIT(BRANCH_RETIRED) && op.target)
        put_address(text, "IbsBrTarget", op.target);
}

/* From Zen 6 on, a fetch with no physical address has no status either. */
static bool fetch_has_status(const struct ls_ibs_event *event, uint64_t control)
{
    unsigned series = event->model >> 4;
    bool zen6 = event->family == 0x1a &&
                (series == 0x5 || (series >= 0x8 && series <= 0xa) || series == 0xc);
    return control & LS_BIT(FETCH_PHYSICAL_VALID) || !(zen6 || event->family > 0x1a);
}

static void put_fetch_status(struct ls_text *text, bool milan, uint64_t word)
{
    static const char *const sizes[][4] = {{"4KB", "2MB", "1GB", "RESERVED"},
                                           {"4KB", "16KB", "2MB", "1GB"}};
    if (!milan)
        put_bit(text, "IcMiss", word, 51);
    put_bit(text, "PhyAddrValid", word, FETCH_PHYSICAL_VALID);
    if (word & LS_BIT(FETCH_PHYSICAL_VALID)) {
        put_label(text, "L1TlbPgSz");
        ls_text_put(text, sizes[milan][ls_bits(word, 53, 2)]);
    }
    put_bit(text, "L1TlbMiss", word, 55);
    put_bit(text, "L2TlbMiss", word, 56);
}

static void put_fetch_control(struct ls_text *text, const struct ls_ibs_event *event, bool zen4,
                              uint64_t word)
{
    bool has_status = fetch_has_status(event, word);
    put_register(text, "ibs_fetch_ctl", word);
    put_number(text, "MaxCnt", ls_bits(word, 0, 16) << 4, 7);
    put_number(text, "Cnt", ls_bits(word, 16, 16) << 4, 7);
    if (has_status)
        put_number(text, "Lat", ls_bits(word, 32, 16), 5);
    put_bit(text, "En", word, FETCH_ENABLED);
    put_bit(text, "Val", word, FETCH_VALID);
    put_bit(text, "Comp", word, FETCH_COMPLETE);
    if (has_status)
        put_fetch_status(text, ls_ibs_is_milan(event), word);
    else
        put_bit(text, "PhyAddrValid", word, FETCH_PHYSICAL_VALID);
    put_bit(text, "RandEn", word, 57);
    if (has_status && word & LS_BIT(FETCH_COMPLETE))
        put_bit(text, "L2Miss", word, 58);
    if (zen4)
        put_bit(text, "L3MissOnly", word, 59);
    if (zen4 && has_status) {
        put_bit(text, "FetchOcMiss", word, 60);
        put_bit(text, "FetchL3Miss", word, 61);
    }
    ls_text_char(text, '\n');
}

static void put_fetch(struct ls_text *text, const struct ls_ibs_event *event, struct ls_cursor raw)
{
    uint32_t capabilities = ls_cursor_u32(&raw);
    uint64_t control = ls_cursor_u64(&raw);
    uint64_t linear = ls_cursor_u64(&raw);
    uint64_t physical = ls_cursor_u64(&raw);
    if (raw.overrun || !(control & LS_BIT(FETCH_ENABLED)) || !(control & LS_BIT(FETCH_VALID)))
        return;
    put_fetch_control(text, event, capabilities & LS_IBS_HAS_ZEN4, control);
    put_address(text, "IbsFetchLinAd", linear);
    if (control & LS_BIT(FETCH_PHYSICAL_VALID))
        put_address(text, "IbsFetchPhysAd", physical);

    uint64_t extension = ls_cursor_u64(&raw);
    if (raw.overrun || !(capabilities & LS_IBS_HAS_FETCH_EXTENSION) ||
        !fetch_has_status(event, control))
        return;
    put_register(text, "ic_ibs_ext_ctl", extension);
    put_number(text, "IbsItlbRefillLat", ls_bits(extension, 0, 16), 3);
    ls_text_char(text, '\n');
}

void ls_ibs_put_registers(struct ls_text *text, const struct ls_ibs_event *event,
                          struct ls_cursor raw)
{
    if (event->unit == LS_IBS_OP)
        put_op(text, event, raw);
    else if (event->unit == LS_IBS_FETCH)
        put_fetch(text, event, raw);
}
