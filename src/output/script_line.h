/* One sample as the text that `perf script` prints for it. */
#pragma once

#include "output/script_phrases.h"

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
    ls_script_part_fn *parts[LS_SCRIPT_MAX_PARTS]; /* up to a NULL */
};

/* False when memory runs out. */
LS_MUST_USE bool ls_script_layout_finish(struct ls_script_layout *layout,
                                         const struct ls_capture *capture);
void ls_script_layout_free(struct ls_script_layout *layout);

/* One worker's state. */
struct ls_script_printer {
    struct ls_phrases phrases;
    ls_frames frames;
};

void ls_script_printer_free(struct ls_script_printer *printer);

/* perf pads data_src to the widest so far, which only the reader of the ordered lines knows. */
struct ls_script_gap {
    size_t offset; /* in the text, of the end of data_src */
    size_t width;  /* of data_src; 0 when the line has none */
};

/* Appends the sample's lines. The batch has the layout's columns. */
struct ls_script_gap ls_script_put_sample(struct ls_script_printer *printer,
                                          const struct ls_script_layout *layout,
                                          const struct ls_batch *batch, size_t row,
                                          struct ls_text *text);
