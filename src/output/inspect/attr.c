#include "output/inspect/attr.h"

#include "base/inert.h"

#include <inttypes.h>

struct bit_name {
    unsigned bit;
    const char *name;
};

/* In the order in which perf lists them. */
static const struct bit_name sample_bits[] = {
    {0, "IP"},
    {1, "TID"},
    {2, "TIME"},
    {3, "ADDR"},
    {4, "READ"},
    {5, "CALLCHAIN"},
    {6, "ID"},
    {7, "CPU"},
    {8, "PERIOD"},
    {9, "STREAM_ID"},
    {10, "RAW"},
    {11, "BRANCH_STACK"},
    {12, "REGS_USER"},
    {13, "STACK_USER"},
    {16, "IDENTIFIER"},
    {17, "TRANSACTION"},
    {18, "REGS_INTR"},
    {15, "DATA_SRC"},
    {14, "WEIGHT"},
    {19, "PHYS_ADDR"},
    {20, "AUX"},
    {21, "CGROUP"},
    {22, "DATA_PAGE_SIZE"},
    {23, "CODE_PAGE_SIZE"},
    {24, "WEIGHT_STRUCT"},
    {},
};
static const struct bit_name read_bits[] = {
    {0, "TOTAL_TIME_ENABLED"}, {1, "TOTAL_TIME_RUNNING"}, {2, "ID"}, {3, "GROUP"}, {4, "LOST"}, {},
};
static const struct bit_name branch_bits[] = {
    {0, "USER"},       {1, "KERNEL"},     {2, "HV"},
    {3, "ANY"},        {4, "ANY_CALL"},   {5, "ANY_RETURN"},
    {6, "IND_CALL"},   {7, "ABORT_TX"},   {8, "IN_TX"},
    {9, "NO_TX"},      {10, "COND"},      {11, "CALL_STACK"},
    {12, "IND_JUMP"},  {13, "CALL"},      {14, "NO_FLAGS"},
    {15, "NO_CYCLES"}, {16, "TYPE_SAVE"}, {17, "HW_INDEX"},
    {18, "PRIV_SAVE"}, {19, "COUNTERS"},  {},
};

/* By bit. The one with no name is the upper half of precise_ip. */
static const char *const flags[] = {
    "disabled",
    "inherit",
    "pinned",
    "exclusive",
    "exclude_user",
    "exclude_kernel",
    "exclude_hv",
    "exclude_idle",
    "mmap",
    "comm",
    "freq",
    "inherit_stat",
    "enable_on_exec",
    "task",
    "watermark",
    "precise_ip",
    nullptr,
    "mmap_data",
    "sample_id_all",
    "exclude_host",
    "exclude_guest",
    "exclude_callchain_kernel",
    "exclude_callchain_user",
    "mmap2",
    "comm_exec",
    "use_clockid",
    "context_switch",
    "write_backward",
    "namespaces",
    "ksymbol",
    "bpf_event",
    "aux_output",
    "cgroup",
    "text_poke",
    "build_id",
    "inherit_thread",
    "remove_on_exec",
    "sigtrap",
    "defer_callchain",
    "defer_output",
};
static const char *const aux_actions[] = {"aux_start_paused", "aux_pause", "aux_resume"};

static const char *const types[] = {"HARDWARE", "SOFTWARE", "TRACEPOINT",
                                    "HW_CACHE", "RAW",      "BREAKPOINT"};
static const char *const hardware[] = {
    "CPU_CYCLES",
    "INSTRUCTIONS",
    "CACHE_REFERENCES",
    "CACHE_MISSES",
    "BRANCH_INSTRUCTIONS",
    "BRANCH_MISSES",
    "BUS_CYCLES",
    "STALLED_CYCLES_FRONTEND",
    "STALLED_CYCLES_BACKEND",
    "REF_CPU_CYCLES",
};
static const char *const software[] = {
    "CPU_CLOCK",        "TASK_CLOCK",      "PAGE_FAULTS",     "CONTEXT_SWITCHES",
    "CPU_MIGRATIONS",   "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS",
    "EMULATION_FAULTS", "DUMMY",           "BPF_OUTPUT",      "CGROUP_SWITCHES",
};
static const char *const caches[] = {"L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE"};
static const char *const cache_operations[] = {"READ", "WRITE", "PREFETCH"};
static const char *const cache_results[] = {"ACCESS", "MISS"};

static void put_type(const struct ls_machine *machine, uint32_t type, struct ls_text *text)
{
    ls_text_printf(text, ", type = %" PRIu32, type);
    const char *pmu = ls_machine_pmu_name(machine, type);
    if (type < LS_COUNT(types) && (type != LS_EVENT_RAW || !*pmu))
        ls_text_printf(text, " (PERF_TYPE_%s)", types[type]);
    else if (*pmu)
        ls_put_inert(text, " (%s)", pmu);
}

static void put_config(const struct ls_attr *attr, struct ls_text *text)
{
    ls_text_printf(text, ", config = %#" PRIx64, attr->config);
    uint32_t event = (uint32_t)attr->config; /* a hybrid machine's PMU stands above it */
    uint64_t cache = ls_bits(event, 0, 8);
    uint64_t operation = ls_bits(event, 8, 8);
    uint64_t result = ls_bits(event, 16, 8);
    if (attr->type == LS_EVENT_HARDWARE && event < LS_COUNT(hardware))
        ls_text_printf(text, " (PERF_COUNT_HW_%s)", hardware[event]);
    else if (attr->type == LS_EVENT_SOFTWARE && attr->config < LS_COUNT(software))
        ls_text_printf(text, " (PERF_COUNT_SW_%s)", software[event]);
    else if (attr->type == LS_EVENT_HW_CACHE && cache < LS_COUNT(caches) &&
             operation < LS_COUNT(cache_operations) && result < LS_COUNT(cache_results))
        ls_text_printf(text,
                       " (PERF_COUNT_HW_CACHE_RESULT_%s | PERF_COUNT_HW_CACHE_OP_%s | "
                       "PERF_COUNT_HW_CACHE_%s)",
                       cache_results[result], cache_operations[operation], caches[cache]);
}

static void put_bits(struct ls_text *text, const char *member, uint64_t value,
                     const struct bit_name *bits)
{
    if (value)
        ls_text_printf(text, ", %s = ", member);
    for (const char *separator = ""; bits->name; bits++)
        if (value & LS_BIT(bits->bit)) {
            ls_text_printf(text, "%s%s", separator, bits->name);
            separator = "|";
        }
}

static void put_decimal(struct ls_text *text, const char *member, uint64_t value)
{
    if (value)
        ls_text_printf(text, ", %s = %" PRIu64, member, value);
}

static void put_hex(struct ls_text *text, const char *member, uint64_t value)
{
    if (value)
        ls_text_printf(text, ", %s = %#" PRIx64, member, value);
}

void ls_attr_put(const struct ls_machine *machine, const struct ls_attr *attr, struct ls_text *text)
{
    put_type(machine, attr->type, text);
    put_decimal(text, "size", attr->size);
    put_config(attr, text);
    put_decimal(text, "{ sample_period, sample_freq }", attr->period);
    put_bits(text, "sample_type", attr->sample_type, sample_bits);
    put_bits(text, "read_format", attr->read_format, read_bits);
    for (unsigned bit = 0; bit < LS_COUNT(flags); bit++)
        if (flags[bit])
            put_decimal(text, flags[bit],
                        ls_bits(attr->flags, bit, bit == LS_ATTR_PRECISE_SHIFT ? 2 : 1));
    put_decimal(text, "{ wakeup_events, wakeup_watermark }", attr->wakeup);
    put_decimal(text, "bp_type", attr->breakpoint_type);
    put_hex(text, "{ bp_addr, config1 }", attr->config1);
    put_hex(text, "{ bp_len, config2 }", attr->config2);
    put_bits(text, "branch_sample_type", attr->branch_sample_type, branch_bits);
    put_hex(text, "sample_regs_user", attr->regs_user);
    put_decimal(text, "sample_stack_user", attr->stack_user);
    if (attr->clock)
        ls_text_printf(text, ", clockid = %" PRId32, attr->clock);
    put_hex(text, "sample_regs_intr", attr->regs_intr);
    put_decimal(text, "aux_watermark", attr->aux_watermark);
    put_decimal(text, "sample_max_stack", attr->max_stack);
    put_decimal(text, "aux_sample_size", attr->aux_sample_size);
    put_decimal(text, "sig_data", attr->signal_data);
    for (unsigned bit = 0; bit < LS_COUNT(aux_actions); bit++)
        put_decimal(text, aux_actions[bit], ls_bits(attr->aux_action, bit, 1));
}
