/* Buffered writing to a file descriptor. Append to `text`, drain now and then, and flush last. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct ls_sink {
    int fd;
    const char *name; /* for messages */
    struct ls_text text;
    bool colour; /* text reports may use it */
};

/* Writes the text out if there is enough of it to be worth a system call. */
[[nodiscard]] struct ls_error *ls_sink_drain(struct ls_sink *sink);
[[nodiscard]] struct ls_error *ls_sink_flush(struct ls_sink *sink);
/* Appends another text, which may have failed, and drains. */
[[nodiscard]] struct ls_error *ls_sink_write(struct ls_sink *sink, const struct ls_text *text);
/* Before much text: if the descriptor is a pipe, asks for a large one. */
void ls_sink_widen(const struct ls_sink *sink);
/* Drops what was not flushed. The descriptor stays open. */
void ls_sink_free(struct ls_sink *sink);

/* Whether an error only means that the reader has seen enough, as `head` does. */
bool ls_sink_reader_left(const struct ls_error *error);
