/* The text of the lines that findings name. */
#include "analysis/overview/overview.h"

#include "symbols/file.h"

enum {
    MOST_EXCERPTS = 300,
    MOST_LINE_BYTES = 240,
};

struct reader {
    struct ls_overview *overview;
    struct ls_interner seen;
    const char *path; /* of the file that was read last */
    struct ls_text content;
    struct ls_text key;
};

static void reader_free(struct reader *reader)
{
    ls_interner_free(&reader->seen);
    ls_text_free(&reader->content);
    ls_text_free(&reader->key);
}

/* The start of a line, counted from 1, or NULL. */
static const char *find_line(const struct ls_text *content, unsigned line)
{
    size_t at = 0;
    for (; line > 1 && at < content->length; line--) {
        const char *end = memchr(content->bytes + at, '\n', content->length - at);
        at = end ? (size_t)(end + 1 - content->bytes) : content->length;
    }
    return at < content->length ? content->bytes + at : NULL;
}

static struct ls_error *add_excerpt(struct reader *reader, struct ls_source_line place)
{
    if (!place.path || !place.line)
        return NULL;
    struct ls_overview *overview = reader->overview;
    size_t seen = reader->seen.table.count;
    uint32_t id;
    reader->key.length = 0;
    ls_text_printf(&reader->key, "%u:%s", place.line, place.path);
    LS_NEED(!reader->key.failed &&
            ls_intern(&reader->seen, reader->key.bytes, reader->key.length, &id));
    if (id < seen)
        return NULL;
    if (id >= MOST_EXCERPTS) {
        overview->excerpts_left_out++;
        return NULL;
    }

    if (!reader->path || strcmp(reader->path, place.path) != 0) {
        reader->path = place.path;
        reader->content.length = 0;
        if (!ls_read_source(place.path, &reader->content))
            reader->content.length = 0;
    }
    ls_text_string(&reader->content);
    LS_NEED(!reader->content.failed);
    const char *start = find_line(&reader->content, place.line);
    if (!start)
        return NULL;
    size_t length = strcspn(start, "\r\n");
    const char *text = ls_arena_printf(&overview->names.arena, "%.*s%s",
                                       (int)LS_MIN(length, (size_t)MOST_LINE_BYTES), start,
                                       length > MOST_LINE_BYTES ? "…" : "");
    LS_NEED(text && LS_PUSH(&overview->excerpts, (struct ls_excerpt){place, text}));
    return NULL;
}

struct ls_error *ls_overview_read_sources(struct ls_overview *overview)
{
    LS_AUTO(reader_free) struct reader reader = {overview};
    LS_FOR_EACH(finding, &overview->explanation->findings.list) {
        LS_FOR_EACH(object, &finding->objects)
            LS_TRY(add_excerpt(&reader, object->declared));
        LS_FOR_EACH(part, &finding->parts)
            LS_FOR_EACH(accessor, &part->accessors)
                LS_TRY(add_excerpt(&reader, accessor->site.line));
    }
    return NULL;
}
