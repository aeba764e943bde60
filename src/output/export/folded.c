#include "output/export/stacks.h"

struct line {
    const char *text;
    uint64_t weight;
};

struct folder {
    struct ls_text names;   /* of each site in turn, with a ';' after each function */
    LS_VECTOR(size_t) ends; /* 0, then where each site's names end */
    struct ls_interner texts;
    LS_VECTOR(struct line) lines; /* one for each text */
    struct ls_text scratch;
};

static void free_folder(struct folder *folder)
{
    ls_text_free(&folder->names);
    ls_vector_free(&folder->ends);
    ls_interner_free(&folder->texts);
    ls_vector_free(&folder->lines);
    ls_text_free(&folder->scratch);
}

/* A ';' would start a frame, and readers take a number that ends a name for a second weight. */
static void put_name(struct ls_text *text, const char *name)
{
    size_t start = text->length;
    ls_text_printable(text, name, strlen(name));
    const char *space = strrchr(name, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")] && !text->failed)
        text->bytes[start + (space - name)] = '_';
    for (size_t i = start; i < text->length; i++)
        if (text->bytes[i] == ';')
            text->bytes[i] = ':';
}

static void put_frame(struct ls_text *text, const char *function, const struct ls_file *file)
{
    if (function && *function) {
        put_name(text, function);
    } else {
        const char *name = file->kind == LS_FILE_NONE ? "unknown" : file->short_name;
        ls_text_put(text, *name == '[' ? "" : "[");
        put_name(text, name);
        ls_text_put(text, *name == '[' ? "" : "]");
    }
    ls_text_char(text, ';');
}

static struct ls_error *name_sites(struct folder *folder, const struct ls_stacks *stacks)
{
    const struct ls_timeline *timeline = stacks->timeline;
    LS_NEED(LS_PUSH(&folder->ends, 0));
    LS_FOR_EACH(site, &stacks->sites) {
        uint32_t file = timeline->mappings.items[site->mapping].file;
        for (size_t i = 0; i < site->activation_count; i++)
            put_frame(&folder->names, site->activations[i].function, &timeline->files.items[file]);
        LS_NEED(!folder->names.failed && LS_PUSH(&folder->ends, folder->names.length));
    }
    return nullptr;
}

static struct ls_error *fold(struct folder *folder, const struct ls_stack *stack, uint64_t weight)
{
    struct ls_text *text = &folder->scratch;
    text->length = 0;
    for (size_t i = stack->depth; i--;) {
        const size_t *ends = &folder->ends.items[stack->sites[i]];
        ls_text_bytes(text, folder->names.bytes + ends[0], ends[1] - ends[0]);
    }
    uint32_t id;
    LS_NEED(!text->failed && ls_intern(&folder->texts, text->bytes, text->length - 1, &id));
    if (id == folder->lines.count)
        LS_NEED(LS_PUSH(&folder->lines, (struct line){ls_interned(&folder->texts, id)->bytes}));
    folder->lines.items[id].weight += weight;
    return nullptr;
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(((const struct line *)left)->text, ((const struct line *)right)->text);
}

struct ls_error *ls_folded_write(const struct ls_stacks *stacks, struct ls_sink *sink)
{
    LS_AUTO(free_folder) struct folder folder = {};
    LS_TRY(name_sites(&folder, stacks));
    LS_FOR_EACH(stack, &stacks->stacks)
        if (stack->values[stacks->weight])
            LS_TRY(fold(&folder, stack, stack->values[stacks->weight]));
    LS_SORT(&folder.lines, compare_lines);
    LS_FOR_EACH(line, &folder.lines) {
        ls_text_put(&sink->text, line->text);
        ls_text_char(&sink->text, ' ');
        ls_text_unsigned(&sink->text, line->weight, 0, ' ');
        ls_text_char(&sink->text, '\n');
        LS_TRY(ls_sink_drain(sink));
    }
    return nullptr;
}
