#include "analysis/report/labels.h"

#include "analysis/name_key.h"

struct line {
    struct ls_name_key key;
    struct ls_line_labels labels;
};

struct ls_error *ls_labels_create(struct ls_session *session, struct ls_labels **labels)
{
    LS_AUTO(ls_labels_cleanup) struct ls_labels *made = malloc(sizeof(*made));
    LS_NEED(made);
    const struct ls_timeline *timeline = session->timeline;
    *made = (struct ls_labels){
        .session = session,
        .of_file = calloc(timeline->files.count, sizeof(*made->of_file)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .lines = ls_hash_of(sizeof(struct ls_name_key), sizeof(struct line)),
        .seen_lines = calloc(session->threads, sizeof(*made->seen_lines)),
        .seen_data = calloc(session->threads, sizeof(*made->seen_data)),
    };
    LS_NEED(made->of_file && made->seen_lines && made->seen_data);
    for (unsigned worker = 0; worker < session->threads; worker++)
        made->seen_lines[worker] = made->lines;
    for (size_t file = 0; file < timeline->files.count; file++) {
        const char *name = file ? timeline->files.items[file].short_name : "[unknown]";
        LS_NEED(ls_intern(&made->texts, name, strlen(name), &made->of_file[file]));
    }
    *labels = LS_STEAL(made);
    return nullptr;
}

void ls_labels_destroy(struct ls_labels *labels)
{
    if (!labels)
        return;
    for (unsigned worker = 0; labels->seen_lines && worker < labels->session->threads; worker++)
        ls_hash_free(&labels->seen_lines[worker]);
    for (unsigned worker = 0; labels->seen_data && worker < labels->session->threads; worker++)
        ls_hash_free(&labels->seen_data[worker]);
    free(labels->seen_lines);
    free(labels->seen_data);
    ls_hash_free(&labels->lines);
    free(labels->of_file);
    ls_interner_free(&labels->texts);
    free(labels);
}

static bool remember(struct ls_hash *lines, const struct line *line)
{
    struct line *entry = ls_hash_put(lines, line);
    if (entry)
        *entry = *line;
    return entry;
}

/* DWARF is read outside the lock, so that workers do not wait for each other. */
static bool find_line(struct ls_labels *labels, unsigned worker, uint32_t mapping, uint64_t address,
                      struct line *line)
{
    pthread_mutex_lock(&labels->lock);
    const struct line *known = ls_hash_find(&labels->lines, line);
    if (known)
        *line = *known;
    pthread_mutex_unlock(&labels->lock);
    if (known)
        return true;

    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_names_put_srcline(labels->session->names, worker, mapping, address, true, &text);
    const char *path = ls_names_line(labels->session->names, worker, mapping, address).path;
    const char *file = path ? basename(path) : "";
    pthread_mutex_lock(&labels->lock);
    bool kept = !text.failed &&
                ls_intern(&labels->texts, text.bytes, text.length, &line->labels.line) &&
                ls_intern(&labels->texts, file, strlen(file), &line->labels.file) &&
                remember(&labels->lines, line);
    pthread_mutex_unlock(&labels->lock);
    return kept;
}

bool ls_labels_line(struct ls_labels *labels, unsigned worker, uint32_t mapping, uint64_t address,
                    struct ls_line_labels *found)
{
    struct line line = {ls_name_key_of(labels->session->timeline, mapping, address)};
    const struct line *seen = ls_hash_find(&labels->seen_lines[worker], &line);
    if (seen) {
        *found = seen->labels;
        return true;
    }
    if (!find_line(labels, worker, mapping, address, &line))
        return false;
    *found = line.labels;
    return remember(&labels->seen_lines[worker], &line);
}

bool ls_labels_add(struct ls_labels *labels, const struct ls_text *text, uint64_t *label)
{
    uint32_t id = 0;
    pthread_mutex_lock(&labels->lock);
    bool kept = !text->failed && ls_intern(&labels->texts, text->bytes, text->length, &id);
    pthread_mutex_unlock(&labels->lock);
    *label = id;
    return kept;
}
