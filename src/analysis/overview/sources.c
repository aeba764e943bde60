/*
 * The text of the lines that findings name. A binary may name any file, and the result is sent to
 * others, so a file is read only if it has a source-code suffix once links are followed.
 */
#include "analysis/overview/overview.h"

#include "symbols/file.h"

#include <sys/stat.h>

enum {
    MOST_EXCERPTS = 300,
    MOST_LINE_BYTES = 240,
    MOST_FILE_BYTES = 16 << 20,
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

static bool is_source_name(const char *path)
{
    static const char *const suffixes[] = {
        ".c",   ".h",   ".cc",    ".hh",  ".cpp", ".hpp", ".cxx", ".hxx", ".c++",
        ".h++", ".tcc", ".ipp",   ".inl", ".cu",  ".cuh", ".m",   ".mm",  ".rs",
        ".go",  ".zig", ".swift", ".s",   ".asm", ".f",   ".f90", ".adb", ".ads",
    };
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < LS_COUNT(suffixes); i++)
        if (!strcasecmp(suffix, suffixes[i]))
            return true;
    return false;
}

static bool read_source(const char *path, struct ls_text *content)
{
    ls_auto_free char *real = is_source_name(path) ? realpath(path, NULL) : NULL;
    struct stat status;
    return real && is_source_name(real) && !stat(real, &status) &&
           status.st_size <= MOST_FILE_BYTES && ls_read_regular(real, content);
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
        if (!read_source(place.path, &reader->content))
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
