/* Which fields `script` prints for each event: perf's defaults, -F, and what the event recorded. */
#pragma once

#include "analysis/session.h"

/* X(NAME, name, the sample bits of which it needs one, whether a capture with a trace is excused)
 */
#define LS_SCRIPT_FIELDS(X)                                                                        \
    X(COMM, "comm", 0, false)                                                                      \
    X(IP, "ip", LS_SAMPLE_IP, false)                                                               \
    X(ADDR, "addr", LS_SAMPLE_ADDR, true)                                                          \
    X(DATA_SRC, "data_src", LS_SAMPLE_DATA_SRC, true)                                              \
    X(WEIGHT, "weight", LS_SAMPLE_WEIGHT | LS_SAMPLE_WEIGHT_STRUCT, true)                          \
    X(SYM, "sym", LS_SAMPLE_IP | LS_SAMPLE_ADDR, false)                                            \
    X(SYMOFF, "symoff", LS_SAMPLE_IP | LS_SAMPLE_ADDR, false)                                      \
    X(DSO, "dso", LS_SAMPLE_IP | LS_SAMPLE_ADDR, false)                                            \
    X(SRCLINE, "srcline", 0, false)                                                                \
    X(PID, "pid", LS_SAMPLE_TID, false)                                                            \
    X(TID, "tid", LS_SAMPLE_TID, false)                                                            \
    X(TIME, "time", LS_SAMPLE_TIME, false)                                                         \
    X(CPU, "cpu", LS_SAMPLE_CPU, true)                                                             \
    X(PERIOD, "period", 0, false)                                                                  \
    X(EVENT, "event", 0, false)                                                                    \
    X(PHYS_ADDR, "phys_addr", LS_SAMPLE_PHYS_ADDR, true)                                           \
    X(DATA_PAGE_SIZE, "data_page_size", LS_SAMPLE_DATA_PAGE_SIZE, false)                           \
    X(CODE_PAGE_SIZE, "code_page_size", LS_SAMPLE_CODE_PAGE_SIZE, false)                           \
    X(ABORT_COST, "abort_cost", LS_SAMPLE_WEIGHT | LS_SAMPLE_WEIGHT_STRUCT, false)                 \
    X(TRANSACTION, "transaction", LS_SAMPLE_TRANSACTION, false)                                    \
    X(INS_LAT, "ins_lat", LS_SAMPLE_WEIGHT_STRUCT, false)                                          \
    X(RETIRE_LAT, "retire_lat", LS_SAMPLE_WEIGHT_STRUCT, false)                                    \
    X(FLAGS, "flags", 0, false)                                                                    \
    X(BRSTACK, "brstack", 0, false)                                                                \
    X(ISSUE_LAT, "issue_lat", 0, false)                                                            \
    X(XLAT_LAT, "xlat_lat", 0, false)                                                              \
    X(EL, "el", 0, false)                                                                          \
    X(ATOMIC, "atomic", 0, false)                                                                  \
    X(MISALIGNED, "misaligned", 0, false)                                                          \
    X(DIRECTION, "direction", LS_SAMPLE_DATA_SRC, true)                                            \
    X(WIDTH, "width", 0, false)                                                                    \
    X(VECTOR_LEN, "vector_len", 0, false)                                                          \
    X(SIMD, "simd", 0, false)                                                                      \
    X(DATA, "data", 0, false)

enum ls_script_field_index {
#define X(NAME, name, needs, excused) LS_SHOW_INDEX_##NAME,
    LS_SCRIPT_FIELDS(X)
#undef X
    LS_SHOW_COUNT,
};

/* A set of fields is these bits: LS_SHOW(IP) | LS_SHOW(SYM). */
#define LS_SHOW(NAME) LS_BIT(LS_SHOW_INDEX_##NAME)

/* perf keeps one set of fields for each kind of event: an enum ls_event_type, or one of these. */
enum {
    LS_SCRIPT_KIND_SYNTH = LS_EVENT_BREAKPOINT + 1,
    LS_SCRIPT_KIND_OTHER,
    LS_SCRIPT_KINDS,
};

/* What the -F options asked for. A zeroed request gives the defaults. */
struct ls_script_request {
    bool given;
    struct ls_script_choice {
        bool replaced; /* the defaults do not count */
        bool named;    /* by its prefix, so the capture must have such an event */
        uint64_t added;
        uint64_t removed;
        uint64_t demanded; /* added with no prefix: an error if the event lacks them */
    } kinds[LS_SCRIPT_KINDS];
};

/* Applies one -F option. */
[[nodiscard]] struct ls_error *ls_script_request_parse(struct ls_script_request *request,
                                                       const char *text);

/* Whether it names a field that tells of the memory access, and not only of the sample. */
bool ls_script_request_names_accesses(const struct ls_script_request *request);

/* Fills `fields` with a set for each of the source's channels. */
[[nodiscard]] struct ls_error *ls_script_choose_fields(const struct ls_script_request *request,
                                                       const struct ls_session *session,
                                                       bool call_chains, uint64_t *fields);
