/*
 * A perf.data file, opened and indexed. Opening reads the header and walks the records once: it
 * keeps the side-band records, cuts the samples into chunks and lists the AUX buffers. After that a
 * capture never changes, and any thread may read from it.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/hash.h"
#include "capture/event.h"
#include "capture/format.h"
#include "capture/input.h"
#include "capture/machine.h"
#include "capture/raw.h"

enum {
    LS_MAX_EVENTS = 16384,
};

/* One hardware trace buffer: the payload of an AUXTRACE record. */
struct ls_aux_buffer {
    struct ls_extent data; /* shorter than recorded if `cut_short` */
    uint64_t aux_offset;   /* where it stood in its stream */
    uint32_t stream;       /* perf's queue index */
    int32_t cpu;           /* -1 in a per-thread recording */
    int32_t tid;
    bool cut_short;
};

/* A record that is neither a sample nor trace data, less its header. */
struct ls_record {
    const uint8_t *body; /* without the sample id at its end */
    uint64_t when;       /* see ls_capture.timed */
    uint64_t position;   /* as in ls_extent */
    int32_t pid;         /* these three are from the sample id; -1 when it lacks them */
    int32_t tid;
    int32_t cpu;
    uint16_t event; /* the one that the sample id names, or else 0 */
    uint8_t type;
    uint16_t misc;
    uint16_t size; /* of the body */
};

/* The TIME_CONV record: from the hardware's counter to nanoseconds. Zero when there is none. */
struct ls_time_conversion {
    uint64_t shift;
    uint64_t multiplier;
    uint64_t zero;
    uint64_t cycles;
    uint64_t mask;
    bool has_zero;
    bool is_short;
};

struct ls_capture {
    const char *path;
    enum ls_raw_format raw; /* of its one AUX buffer, if it has no container */
    const char *cpu_model;  /* as the user named it, for a decoder to interpret; or nullptr */
    const char *kallsyms;   /* the path of the copy in a directory's kcore_dir, or nullptr */
    bool is_directory;
    bool swap;  /* written in the other byte order */
    bool piped; /* written in pipe mode */
    /*
     * Whether all records carry times. A record's or an access's `when` orders it among the others:
     * it is its time if they do, and otherwise its position in the file.
     */
    bool timed;
    bool first_format;             /* its magic is PERFFILE */
    struct ls_extent data_section; /* as the header gives it; zero in a pipe */

    LS_VECTOR(struct ls_event) events;
    struct ls_machine machine;
    struct ls_cursor features[LS_FEATURES]; /* `at` is nullptr for those that are absent */

    LS_VECTOR(struct ls_extent) stretches; /* all whole records; then any that were unpacked */
    LS_VECTOR(struct ls_extent) chunks;    /* runs of whole records that hold every sample */
    LS_VECTOR(struct ls_aux_buffer) aux_buffers; /* in file order */
    LS_VECTOR(struct ls_record) records;         /* by `when`, then position */
    uint64_t record_counts[LS_RECORD_TYPES];     /* unknown types count under 0 */

    uint32_t auxtrace_type;         /* enum ls_auxtrace_type; 0 when there is no trace */
    struct ls_cursor auxtrace_info; /* the 64-bit words that follow the type */
    struct ls_time_conversion time_conversion;

    struct ls_input input;
    struct ls_hash event_of_id;
    struct ls_arena arena;
};

struct ls_capture_options {
    const char *path; /* "-" is standard input */
    unsigned threads;
    const struct ls_log *log;
    enum ls_raw_format raw;
    const char *cpu_model; /* must outlive the capture */
};

[[nodiscard]] struct ls_error *ls_capture_open(const struct ls_capture_options *options,
                                               struct ls_capture **capture);
void ls_capture_destroy(struct ls_capture *capture);
LS_DEFINE_CLEANUP(ls_capture)

/* The index of the event that a sample id belongs to, or -1. */
int ls_capture_event_of(const struct ls_capture *capture, uint64_t id);

static inline struct ls_cursor ls_record_cursor(const struct ls_capture *capture,
                                                const struct ls_record *record)
{
    return ls_cursor_over(record->body, record->size, capture->swap);
}
