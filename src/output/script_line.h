/* One sample as the text that `perf script` prints for it. */
#pragma once

#include "output/script_phrases.h"
#include "output/time_order.h"

enum {
    LS_SCRIPT_MAX_PARTS = LS_SHOW_COUNT + 1,
};

struct ls_script_line;
typedef void ls_script_part_fn(struct ls_script_line *line);

/* How the samples of one channel are printed. */
struct ls_script_layout {
    const struct ls_channel *channel;
    uint64_t fields;
    int event_width;
    bool nanoseconds;
    bool call_chains;
    bool inlines;
    size_t max_stack;
    /* ls_script_layout_finish fills the rest. */
    bool names_addr;
    uint64_t columns;
    struct ls_text event_label;
    ls_script_part_fn *parts[LS_SCRIPT_MAX_PARTS]; /* up to a nullptr */
};

/* False when memory runs out. */
[[nodiscard]] bool ls_script_layout_finish(struct ls_script_layout *layout,
                                           const struct ls_capture *capture);
void ls_script_layout_free(struct ls_script_layout *layout);

/* One worker's state. */
struct ls_script_printer {
    struct ls_phrases phrases;
    ls_frames frames;
};

void ls_script_printer_free(struct ls_script_printer *printer);

/*
 * Appends each row in each layout whose channel holds it. The batch has the layouts' columns. The
 * passage carries the width of the widest data_src so far, to which perf pads that field.
 */
void ls_script_put_batch(struct ls_script_printer *printer, const struct ls_script_layout *layouts,
                         size_t layout_count, const struct ls_batch *batch,
                         struct ls_passage *passage);
