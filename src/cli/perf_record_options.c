#include "cli/perf_record_options.h"

#define ONE_FILE "a recording is one file, named by -o"

/* clang-format off */
#define FLAG(name, letter) {name, letter, LS_OPTION_PASSED}
#define VALUE(name, letter) {name, letter, LS_OPTION_PASSED, 0, "VALUE"}
#define OPTIONAL(name, letter) {name, letter, LS_OPTION_PASSED_ATTACHED, 0, "VALUE"}

const struct ls_option ls_perf_record_options[] = {
    {"call-graph", 0, LS_OPTION_PASSED, 0, "MODE", "Call chains by {fp}, {dwarf} or {lbr}"},
    {"compression-level", 'z', LS_OPTION_PASSED_ATTACHED, 0, "LEVEL", "Compress the file"},
    {"data-page-size", 0, LS_OPTION_PASSED, 0, nullptr, "The size of the data's page"},
    {"mmap-pages", 'm', LS_OPTION_PASSED, 0, "PAGES", "The size of each CPU's buffer"},

    FLAG("branch-any", 'b'), FLAG("no-buildid", 'B'), FLAG("data", 'd'), FLAG("no-inherit", 'i'),
    FLAG("no-buildid-cache", 'N'), FLAG("no-samples", 'n'), FLAG("period", 'P'), FLAG("quiet", 'q'),
    FLAG("raw-samples", 'R'), FLAG("stat", 's'), FLAG("timestamp", 'T'), FLAG("verbose", 'v'),
    FLAG("weight", 0), FLAG("all-cgroups", 0), FLAG("buildid-all", 0), FLAG("buildid-mmap", 0),
    FLAG("code-page-size", 0), FLAG("data-mmap", 0), FLAG("exclude-perf", 0), FLAG("group", 0),
    FLAG("kcore", 0), FLAG("kernel-callchains", 0), FLAG("latency", 0), FLAG("namespaces", 0),
    FLAG("no-bpf-event", 0), FLAG("no-buffering", 0), FLAG("off-cpu", 0), FLAG("overwrite", 0),
    FLAG("per-thread", 0), FLAG("running-time", 0), FLAG("sample-cpu", 0),
    FLAG("sample-identifier", 0), FLAG("sample-mem-info", 0), FLAG("strict-freq", 0),
    FLAG("switch-events", 0), FLAG("tail-synthesize", 0), FLAG("timestamp-boundary", 0),
    FLAG("transaction", 0), FLAG("user-callchains", 0),

    VALUE("delay", 'D'), VALUE("event", 'e'), VALUE("cgroup", 'G'), VALUE("branch-filter", 'j'),
    VALUE("clockid", 'k'), VALUE("realtime", 'r'), VALUE("affinity", 0), VALUE("control", 0),
    VALUE("filter", 0), VALUE("max-size", 0), VALUE("mmap-flush", 0),
    VALUE("num-thread-synthesize", 0), VALUE("off-cpu-thresh", 0), VALUE("proc-map-timeout", 0),
    VALUE("setup-filter", 0), VALUE("synth", 0), VALUE("vmlinux", 0),

    OPTIONAL("intr-regs", 'I'), OPTIONAL("snapshot", 'S'), OPTIONAL("aio", 0),
    OPTIONAL("aux-sample", 0), OPTIONAL("debuginfod", 0), OPTIONAL("threads", 0),
    OPTIONAL("user-regs", 0),

    {"switch-output", 0, LS_OPTION_REFUSED, 0, nullptr, ONE_FILE},
    {"switch-output-event", 0, LS_OPTION_REFUSED, 0, nullptr, ONE_FILE},
    {"switch-max-files", 0, LS_OPTION_REFUSED, 0, nullptr, ONE_FILE},
    {"timestamp-filename", 0, LS_OPTION_REFUSED, 0, nullptr, ONE_FILE},
    {},
};
/* clang-format on */
