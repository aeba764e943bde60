/*
 * What each Intel core's PEBS reports: which events give an address, and what their weight means.
 * The facts are those of Linux's arch/x86/events/intel/ds.c and core.c.
 */
#pragma once

#include "base/error.h"

enum {
    LS_INTEL_CORE_TYPES = 3,
};

/* The ways in which cores encode a data source. */
enum ls_intel_sources {
    LS_SOURCES_NONE,
    LS_SOURCES_NEHALEM,
    LS_SOURCES_SANDY_BRIDGE,
    LS_SOURCES_SKYLAKE,
    LS_SOURCES_GRACEMONT,
    LS_SOURCES_CRESTMONT,
    LS_SOURCES_LION_COVE,
    LS_SOURCES_PANTHER_COVE,
    LS_SOURCES_ARCTIC_WOLF,
};

enum ls_intel_trait {
    LS_INTEL_TSX = 1 << 0,
    LS_INTEL_ADAPTIVE = 1 << 1,      /* the weight is the latency if any, else the abort cost */
    LS_INTEL_SPLIT_LATENCY = 1 << 2, /* an instruction latency beside the cache latency */
    LS_INTEL_RETIRE_LATENCY = 1 << 3,
    LS_INTEL_BLOCKS = 1 << 4,    /* says why a load was blocked */
    LS_INTEL_NO_TLB = 1 << 5,    /* says nothing of the TLB or of locks */
    LS_INTEL_PMEM = 1 << 6,      /* persistent memory has the codes of the L4 cache */
    LS_INTEL_NEEDS_AUX = 1 << 7, /* mem-loads must be in a group led by mem-loads-aux */
};

/* What an event's records hold beside the address. */
enum ls_intel_detail {
    LS_DETAIL_LATENCY,      /* a latency and a whole data source */
    LS_DETAIL_STORE_STATUS, /* L1 hit or miss, TLB and lock */
    LS_DETAIL_ADDRESS,      /* for a store, L1 hit or miss; the weight is an abort cost */
};

struct ls_intel_event {
    uint16_t code; /* umask << 8 | event. With no umask it stands for every umask. */
    bool stores;
    enum ls_intel_detail detail;
};

struct ls_intel_core {
    enum ls_intel_sources sources;
    unsigned traits; /* enum ls_intel_trait */
    /* Those that give an address, up to one with no code. mem-loads and mem-stores come first. */
    const struct ls_intel_event *events;
};

struct ls_intel_model {
    const char *name;
    uint8_t family;
    uint8_t numbers[8]; /* up to the first 0 */
    /* One, or on a hybrid those of the PMUs cpu_core, cpu_atom and cpu_lowpower. */
    const struct ls_intel_core *cores[LS_INTEL_CORE_TYPES];
};

/* For perf's "GenuineIntel-6-55-4" or "GenuineIntel,6,85,4". nullptr for any other CPU. */
const struct ls_intel_model *ls_intel_model_of(const char *cpuid);
/* The core behind a PMU, or nullptr if it is not a core's PMU. */
const struct ls_intel_core *ls_intel_core_of(const struct ls_intel_model *model, const char *pmu);
/* For a name or FAMILY-MODEL, then ":atom" or ":lowpower" for a hybrid's smaller cores. */
[[nodiscard]] struct ls_error *ls_intel_core_named(const char *text,
                                                   const struct ls_intel_core **core);

/* The event that the kernel calls mem-stores, or nullptr. */
const struct ls_intel_event *ls_intel_store_event(const struct ls_intel_core *core);
/* Whether the weight that the kernel gives an event's samples is a TSX abort cost. */
bool ls_intel_weighs_aborts(const struct ls_intel_core *core, uint64_t config,
                            bool records_transactions);
