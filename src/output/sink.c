#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>

enum {
    WORTH_WRITING = 64 * 1024,
    WIDE_PIPE = 1 << 20, /* the most that Linux gives any user, by default */
};

static struct ls_error *write_all(const struct ls_sink *sink, const struct ls_text *text)
{
    LS_NEED(!text->failed);
    for (size_t done = 0; done < text->length;) {
        ssize_t written = write(sink->fd, text->bytes + done, text->length - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            return ls_fail_errno("cannot write to %s", sink->name);
    }
    return nullptr;
}

struct ls_error *ls_sink_flush(struct ls_sink *sink)
{
    struct ls_error *error = write_all(sink, &sink->text);
    sink->text.length = 0;
    return error;
}

struct ls_error *ls_sink_drain(struct ls_sink *sink)
{
    return sink->text.length >= WORTH_WRITING || sink->text.failed ? ls_sink_flush(sink) : nullptr;
}

struct ls_error *ls_sink_write(struct ls_sink *sink, const struct ls_text *text)
{
    if (text->length >= WORTH_WRITING || text->failed) {
        LS_TRY(ls_sink_flush(sink));
        return write_all(sink, text);
    }
    ls_text_bytes(&sink->text, text->bytes, text->length);
    return ls_sink_drain(sink);
}

void ls_sink_widen(const struct ls_sink *sink)
{
    (void)fcntl(sink->fd, F_SETPIPE_SZ, WIDE_PIPE);
}

void ls_sink_free(struct ls_sink *sink)
{
    ls_text_free(&sink->text);
}

bool ls_sink_reader_left(const struct ls_error *error)
{
    return error->code == LS_ERROR_SYSTEM && error->errnum == EPIPE;
}
