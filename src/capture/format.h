/*
 * The constants of the perf.data format. They are ours to define, because a capture may come from
 * a newer kernel than the headers of the machine that builds us.
 */
#pragma once

enum {
    LS_RECORD_HEADER_SIZE = 8, /* a 32-bit type, 16 bits of `misc`, and a 16-bit size */
};

enum ls_record_type {
    LS_RECORD_MMAP = 1,
    LS_RECORD_LOST = 2,
    LS_RECORD_COMM = 3,
    LS_RECORD_EXIT = 4,
    LS_RECORD_THROTTLE = 5,
    LS_RECORD_UNTHROTTLE = 6,
    LS_RECORD_FORK = 7,
    LS_RECORD_READ = 8,
    LS_RECORD_SAMPLE = 9,
    LS_RECORD_MMAP2 = 10,
    LS_RECORD_AUX = 11,
    LS_RECORD_ITRACE_START = 12,
    LS_RECORD_LOST_SAMPLES = 13,
    LS_RECORD_SWITCH = 14,
    LS_RECORD_SWITCH_CPU_WIDE = 15,
    LS_RECORD_NAMESPACES = 16,
    LS_RECORD_KSYMBOL = 17,
    LS_RECORD_CALLCHAIN_DEFERRED = 22,
    /* From here on the perf tool writes the records, and they carry no sample id. */
    LS_RECORD_ATTR = 64,
    LS_RECORD_EVENT_TYPE = 65,
    LS_RECORD_TRACING_DATA = 66,
    LS_RECORD_BUILD_ID = 67,
    LS_RECORD_FINISHED_ROUND = 68,
    LS_RECORD_ID_INDEX = 69,
    LS_RECORD_AUXTRACE_INFO = 70,
    LS_RECORD_AUXTRACE = 71,
    LS_RECORD_EVENT_UPDATE = 78,
    LS_RECORD_TIME_CONV = 79,
    LS_RECORD_FEATURE = 80,
    LS_RECORD_COMPRESSED = 81,
    LS_RECORD_COMPRESSED2 = 83,
    LS_RECORD_EVENT_IDS = 127, /* our number for the next, which does not fit an ls_record */
    LS_RECORD_SIMPLEPERF_EVENT_IDS = 32774,
    LS_RECORD_TYPES = 128, /* above every type of perf's */
};

/* The low bits of a record's `misc`. */
enum ls_cpu_mode {
    LS_MODE_UNKNOWN,
    LS_MODE_KERNEL,
    LS_MODE_USER,
    LS_MODE_HYPERVISOR,
    LS_MODE_GUEST_KERNEL,
    LS_MODE_GUEST_USER,
    LS_MODE_MASK = 7,
};

enum ls_record_misc {
    LS_MISC_MMAP_DATA = 1 << 13,
    LS_MISC_COMM_EXEC = 1 << 13,
    LS_MISC_FORK_EXEC = 1 << 13,
    LS_MISC_SWITCH_OUT = 1 << 13,
    LS_MISC_EXACT_IP = 1 << 14,
    LS_MISC_MMAP_BUILD_ID = 1 << 14,
    LS_MISC_LOST_BY_BPF = 1 << 15,
    LS_MISC_BUILD_ID_SIZE = 1 << 15,
};

/* Bits of an event's sample_type. */
enum ls_sample_bit {
    LS_SAMPLE_IP = 1 << 0,
    LS_SAMPLE_TID = 1 << 1,
    LS_SAMPLE_TIME = 1 << 2,
    LS_SAMPLE_ADDR = 1 << 3,
    LS_SAMPLE_READ = 1 << 4,
    LS_SAMPLE_CALLCHAIN = 1 << 5,
    LS_SAMPLE_ID = 1 << 6,
    LS_SAMPLE_CPU = 1 << 7,
    LS_SAMPLE_PERIOD = 1 << 8,
    LS_SAMPLE_STREAM_ID = 1 << 9,
    LS_SAMPLE_RAW = 1 << 10,
    LS_SAMPLE_BRANCH_STACK = 1 << 11,
    LS_SAMPLE_REGS_USER = 1 << 12,
    LS_SAMPLE_STACK_USER = 1 << 13,
    LS_SAMPLE_WEIGHT = 1 << 14,
    LS_SAMPLE_DATA_SRC = 1 << 15,
    LS_SAMPLE_IDENTIFIER = 1 << 16,
    LS_SAMPLE_TRANSACTION = 1 << 17,
    LS_SAMPLE_REGS_INTR = 1 << 18,
    LS_SAMPLE_PHYS_ADDR = 1 << 19,
    LS_SAMPLE_AUX = 1 << 20,
    LS_SAMPLE_CGROUP = 1 << 21,
    LS_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
    LS_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
    LS_SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

enum ls_read_bit {
    LS_READ_TIME_ENABLED = 1 << 0,
    LS_READ_TIME_RUNNING = 1 << 1,
    LS_READ_ID = 1 << 2,
    LS_READ_GROUP = 1 << 3,
    LS_READ_LOST = 1 << 4,
};

enum ls_branch_bit {
    LS_BRANCH_CALL_STACK = 1 << 11,
    LS_BRANCH_HW_INDEX = 1 << 17,
    LS_BRANCH_COUNTERS = 1 << 19,
};

/* Bits of an attribute's flags, as a little-endian writer lays them out. */
enum ls_attr_flag {
    LS_ATTR_INHERIT = 1 << 1,
    LS_ATTR_EXCLUDE_USER = 1 << 4,
    LS_ATTR_EXCLUDE_KERNEL = 1 << 5,
    LS_ATTR_EXCLUDE_HV = 1 << 6,
    LS_ATTR_FREQ = 1 << 10,
    LS_ATTR_PRECISE_SHIFT = 15, /* two bits */
    LS_ATTR_MMAP_DATA = 1 << 17,
    LS_ATTR_SAMPLE_ID_ALL = 1 << 18,
    LS_ATTR_EXCLUDE_HOST = 1 << 19,
    LS_ATTR_EXCLUDE_GUEST = 1 << 20,
    LS_ATTR_CONTEXT_SWITCH = 1 << 26,
};

enum ls_event_type {
    LS_EVENT_HARDWARE,
    LS_EVENT_SOFTWARE,
    LS_EVENT_TRACEPOINT,
    LS_EVENT_HW_CACHE,
    LS_EVENT_RAW,
    LS_EVENT_BREAKPOINT,
};

enum ls_software_event {
    LS_SOFTWARE_CPU_CLOCK = 0,
    LS_SOFTWARE_TASK_CLOCK = 1,
    LS_SOFTWARE_PAGE_FAULTS = 2,
    LS_SOFTWARE_MINOR_FAULTS = 5,
    LS_SOFTWARE_MAJOR_FAULTS = 6,
    LS_SOFTWARE_DUMMY = 9,
};

enum ls_feature {
    LS_FEATURE_TRACING_DATA = 1,
    LS_FEATURE_BUILD_ID,
    LS_FEATURE_HOSTNAME,
    LS_FEATURE_OS_RELEASE,
    LS_FEATURE_VERSION,
    LS_FEATURE_ARCH,
    LS_FEATURE_NR_CPUS,
    LS_FEATURE_CPU_DESC,
    LS_FEATURE_CPUID,
    LS_FEATURE_TOTAL_MEM,
    LS_FEATURE_CMDLINE,
    LS_FEATURE_EVENT_DESC,
    LS_FEATURE_CPU_TOPOLOGY,
    LS_FEATURE_NUMA_TOPOLOGY,
    LS_FEATURE_BRANCH_STACK,
    LS_FEATURE_PMU_MAPPINGS,
    LS_FEATURE_GROUP_DESC,
    LS_FEATURE_AUXTRACE,
    LS_FEATURE_STAT,
    LS_FEATURE_CACHE,
    LS_FEATURE_SAMPLE_TIME,
    LS_FEATURE_MEM_TOPOLOGY,
    LS_FEATURE_CLOCKID,
    LS_FEATURE_DIR_FORMAT,
    LS_FEATURE_BPF_PROG_INFO,
    LS_FEATURE_BPF_BTF,
    LS_FEATURE_COMPRESSED,
    LS_FEATURE_CPU_PMU_CAPS,
    LS_FEATURE_CLOCK_DATA,
    LS_FEATURE_HYBRID_TOPOLOGY,
    LS_FEATURE_PMU_CAPS,
    LS_FEATURE_CPU_DOMAIN_INFO,
    LS_FEATURE_E_MACHINE,
    LS_FEATURE_CLN_SIZE,
    LS_FEATURE_SIMPLEPERF_META_INFO = 129,
    LS_FEATURES = 256,
};

enum ls_auxtrace_type {
    LS_AUXTRACE_ARM_SPE = 4,
};

/* A call-chain entry at or above LS_CONTEXT_FIRST is a marker: whose addresses follow. */
#define LS_CONTEXT_HYPERVISOR ((uint64_t)-32)
#define LS_CONTEXT_KERNEL ((uint64_t)-128)
#define LS_CONTEXT_USER ((uint64_t)-512)
#define LS_CONTEXT_USER_DEFERRED ((uint64_t)-640) /* what follows is a cookie, not an address */
#define LS_CONTEXT_FIRST ((uint64_t)-4095)
