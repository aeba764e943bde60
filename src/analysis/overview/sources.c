/* The text of the lines that findings name. */
#include "analysis/overview/overview.h"

#include "analysis/source_file.h"

enum {
    MOST_EXCERPTS = 300,
    MOST_LINE_BYTES = 240,
};

struct reader {
    struct ls_overview *overview;
    struct ls_interner seen;
    const char *path; /* of the file that was read last */
    struct ls_source_file file;
    struct ls_text key;
};

static void reader_free(struct reader *reader)
{
    ls_interner_free(&reader->seen);
    ls_source_file_free(&reader->file);
    ls_text_free(&reader->key);
}

static struct ls_error *add_excerpt(struct reader *reader, struct ls_source_line place)
{
    if (!place.path || !place.line)
        return nullptr;
    struct ls_overview *overview = reader->overview;
    size_t seen = reader->seen.table.count;
    uint32_t id;
    reader->key.length = 0;
    ls_text_printf(&reader->key, "%u:%s", place.line, place.path);
    LS_NEED(!reader->key.failed &&
            ls_intern(&reader->seen, reader->key.bytes, reader->key.length, &id));
    if (id < seen)
        return nullptr;
    if (id >= MOST_EXCERPTS) {
        overview->excerpts_left_out++;
        return nullptr;
    }

    if (!reader->path || strcmp(reader->path, place.path) != 0) {
        reader->path = place.path;
        LS_TRY(ls_source_file_read(&reader->file, place.path));
    }
    const struct ls_source_file *file = &reader->file;
    if (place.line > file->lines.list.count)
        return nullptr;
    const char *start = file->text.bytes + file->lines.list.items[place.line - 1].start;
    size_t length = strcspn(start, "\r\n");
    const char *text = ls_arena_printf(&overview->names.arena, "%.*s%s",
                                       (int)LS_MIN(length, (size_t)MOST_LINE_BYTES), start,
                                       length > MOST_LINE_BYTES ? "…" : "");
    LS_NEED(text && LS_PUSH(&overview->excerpts, (struct ls_excerpt){place, text}));
    return nullptr;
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
    return nullptr;
}
