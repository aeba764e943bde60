/*
 * The source of symbols for each file of a timeline, loaded on first use. Any thread may ask, and
 * once a source is loaded that takes no lock.
 */
#pragma once

#include "symbols/kernel.h"
#include "timeline/timeline.h"

struct ls_name_sources {
    const struct ls_capture *capture;
    const struct ls_timeline *timeline;
    struct ls_finder *finder;
    unsigned threads;
    uint32_t kernel;    /* the kernel's file, or 0 */
    bool omits_missing; /* from the warnings */
    size_t count;
    struct ls_source_slot {
        pthread_mutex_t lock;
        bool may_have_changed; /* it has no build-id to go by, and is newer than the capture */
        bool loaded;
        struct ls_symbol_source source;
    } *slots; /* by file */
};

/* Fills in a zeroed struct, which must be freed even after a failure. */
[[nodiscard]] struct ls_error *ls_name_sources_init(struct ls_name_sources *sources,
                                                    const struct ls_capture *capture,
                                                    const struct ls_timeline *timeline,
                                                    const struct ls_symbol_options *options,
                                                    unsigned threads);
void ls_name_sources_free(struct ls_name_sources *sources);

const struct ls_symbol_source *ls_name_source(struct ls_name_sources *sources, uint32_t file);
/* One line for each kind of trouble that the files asked about so far had. For one thread. */
void ls_name_sources_warn(const struct ls_name_sources *sources, const struct ls_log *log);
