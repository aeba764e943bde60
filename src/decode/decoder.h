/*
 * What each kind of sample source implements. A decoder cuts its data into chunks that can be
 * decoded in any order, on any thread.
 */
#pragma once

#include "decode/batch.h"
#include "decode/itrace.h"
#include "decode/losses.h"
#include "isa/code.h"

enum ls_weight_unit {
    LS_WEIGHT_CYCLES,
    /* The running time that a timer sample stands for. It has no latency and no cache level. */
    LS_WEIGHT_NANOSECONDS,
};

/* One of perf's events, as reports list them: a recorded event, or a group of a trace's records. */
struct ls_channel {
    const char *name;
    uint16_t event;       /* an index into the capture's events */
    uint16_t group;       /* one enum ls_group, or 0 for the event's own samples */
    uint64_t sample_type; /* enum ls_sample_bit: the fields that perf has for it */
    bool addr_is_target;  /* perf shows the branch target as its address */
    bool weighs_aborts;   /* its weights are abort costs, and not latencies */
    enum ls_weight_unit weight_unit;
};

/*
 * Gives the code that ran at an address of a mapping, and its link-time address. False unless the
 * very file is at hand. Any thread may call.
 */
struct ls_code_finder {
    bool (*find)(void *context, uint32_t mapping, uint64_t address, struct ls_machine_code *code,
                 uint64_t *link_address);
    void *context;
};

struct ls_decode_options {
    struct ls_itrace itrace;
    /* The reader will merge chunks by time, so each should span few records. */
    bool small_chunks;
    struct ls_code_finder code; /* without it, timer samples stay as they were recorded */
    unsigned threads;
    const struct ls_log *log;
};

struct ls_decoder_ops {
    /* Makes one thread's reading state, or nullptr when memory runs out. */
    void *(*create_cursor)(const void *state);
    void (*destroy_cursor)(void *cursor);
    struct ls_error *(*seek)(void *cursor, size_t chunk);
    /* Sets the count, and fills batch->columns with the chunk's next rows; 0 rows at its end. */
    struct ls_error *(*fill)(void *cursor, struct ls_batch *batch);
    /* Optional. Adds what was dropped from the chunks read so far, each counted once. */
    void (*count_losses)(const void *state, struct ls_losses *losses);
    void (*destroy)(void *state);
};

struct ls_decoder {
    const struct ls_decoder_ops *ops; /* nullptr when the capture holds nothing of its kind */
    void *state;
    size_t chunk_count; /* `order` ascends through a chunk, and from each chunk to the next */
    uint64_t columns;   /* those that it fills; the reader fills the others with zeros */
    const struct ls_channel *channels;
    size_t channel_count;
};

/* The capture and the timeline must outlive the decoder. The options need not. */
typedef struct ls_error *ls_decoder_open_fn(const struct ls_capture *capture,
                                            const struct ls_timeline *timeline,
                                            const struct ls_decode_options *options,
                                            struct ls_decoder *decoder);

ls_decoder_open_fn ls_sample_decoder_open; /* SAMPLE records: PEBS, IBS, POWER and the rest */
ls_decoder_open_fn ls_spe_decoder_open;    /* Arm SPE; its `order` values have bit 63 set */
ls_decoder_open_fn ls_pebs_decoder_open;   /* bare PEBS records, for the events in capture/raw.h */
