/*
 * The columns of an export, which all its tabular formats share. Most depend on one facet of an
 * access, such as its instruction, and are worked out once for each distinct value of that facet.
 */
#pragma once

#include "base/util.h"

enum ls_export_type {
    LS_EXPORT_TEXT,
    LS_EXPORT_BOOLEAN,
    LS_EXPORT_INTEGER, /* signed, and fits 32 bits */
    LS_EXPORT_UNSIGNED,
    LS_EXPORT_ADDRESS,
};

enum ls_facet {
    LS_FACET_TASK,
    LS_FACET_CODE,
    LS_FACET_DATA,
    LS_FACET_OPERATION,
    LS_FACETS,
    LS_FACET_NONE = LS_FACETS, /* each row has a value of its own */
};

/* The null of a column in which 0 is a value. */
#define LS_ABSENT UINT64_MAX

/* X(NAME, name, type, facet, the value that stands for null) */
#define LS_EXPORT_COLUMNS(X)                                                                       \
    X(TIME, time, UNSIGNED, NONE, 0)                                                               \
    X(HOST, host, TEXT, TASK, 0)                                                                   \
    X(EVENT, event, TEXT, TASK, 0)                                                                 \
    X(CPU, cpu, INTEGER, TASK, LS_ABSENT)                                                          \
    X(PID, pid, INTEGER, TASK, LS_ABSENT)                                                          \
    X(TID, tid, INTEGER, TASK, LS_ABSENT)                                                          \
    X(COMM, comm, TEXT, TASK, 0)                                                                   \
    X(IP, ip, ADDRESS, CODE, 0)                                                                    \
    X(FUNCTION, function, TEXT, CODE, 0)                                                           \
    X(DSO, dso, TEXT, CODE, 0)                                                                     \
    X(BUILD_ID, build_id, TEXT, CODE, 0)                                                           \
    X(ADDR, addr, ADDRESS, NONE, 0)                                                                \
    X(PHYS_ADDR, phys_addr, ADDRESS, NONE, 0)                                                      \
    X(DATA, data, TEXT, DATA, 0)                                                                   \
    X(VARIABLE, variable, TEXT, DATA, 0)                                                           \
    X(TYPE, type, TEXT, DATA, 0)                                                                   \
    X(DATA_OFFSET, data_offset, UNSIGNED, NONE, LS_ABSENT)                                         \
    X(STORAGE, storage, TEXT, DATA, 0)                                                             \
    X(DATA_DSO, data_dso, TEXT, DATA, 0)                                                           \
    X(DATA_BUILD_ID, data_build_id, TEXT, DATA, 0)                                                 \
    X(OP, op, TEXT, OPERATION, 0)                                                                  \
    X(LEVEL, level, TEXT, OPERATION, 0)                                                            \
    X(SNOOP, snoop, TEXT, OPERATION, 0)                                                            \
    X(TLB, tlb, TEXT, OPERATION, 0)                                                                \
    X(LOCKED, locked, BOOLEAN, OPERATION, LS_ABSENT)                                               \
    X(BLOCKED, blocked, TEXT, OPERATION, 0)                                                        \
    X(HITM, hitm, BOOLEAN, OPERATION, LS_ABSENT)                                                   \
    X(PEER, peer, BOOLEAN, OPERATION, LS_ABSENT)                                                   \
    X(DATA_SRC, data_src, ADDRESS, OPERATION, 0)                                                   \
    X(LATENCY, latency, UNSIGNED, NONE, 0)                                                         \
    X(INSTRUCTION_LATENCY, instruction_latency, UNSIGNED, NONE, 0)                                 \
    X(RETIRE_LATENCY, retire_latency, UNSIGNED, NONE, 0)                                           \
    X(TIMER_NS, timer_ns, UNSIGNED, NONE, 0)                                                       \
    X(ABORT_COST, abort_cost, UNSIGNED, NONE, 0)                                                   \
    X(PERIOD, period, UNSIGNED, NONE, 0)                                                           \
    X(WIDTH, width, INTEGER, DATA, 0)                                                              \
    X(PAGE_SIZE, page_size, UNSIGNED, OPERATION, 0)                                                \
    X(ISSUE_LATENCY, issue_latency, INTEGER, NONE, LS_ABSENT)                                      \
    X(TRANSLATION_LATENCY, translation_latency, INTEGER, NONE, LS_ABSENT)                          \
    X(EXCEPTION_LEVEL, exception_level, INTEGER, OPERATION, LS_ABSENT)                             \
    X(ATOMICITY, atomicity, TEXT, OPERATION, 0)                                                    \
    X(MISALIGNED, misaligned, BOOLEAN, OPERATION, LS_ABSENT)                                       \
    X(SIMD, simd, TEXT, OPERATION, 0)                                                              \
    X(VECTOR_BITS, vector_bits, INTEGER, OPERATION, 0)                                             \
    X(BRANCH_TARGET, branch_target, ADDRESS, NONE, 0)

enum {
#define X(NAME, name, type, facet, null) LS_OUT_##NAME,
    LS_EXPORT_COLUMNS(X)
#undef X
    LS_OUT_COLUMNS,
};

struct ls_export_column {
    const char *name;
    enum ls_export_type type;
    enum ls_facet facet;
    uint64_t null;
};

extern const struct ls_export_column ls_export_columns[LS_OUT_COLUMNS];
