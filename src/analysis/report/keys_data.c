/* The keys that say which variable, type and member were touched. */
#include "analysis/data/data_names.h"
#include "analysis/report/key.h"

#include <inttypes.h>

enum view {
    VIEW_DATA,
    VIEW_TYPE,
    VIEW_TYPE_OFFSET,
    VIEW_TYPE_LINE,
    /* Any of the three before, when there is no type. */
    VIEW_STACK_OPERATION,
    VIEW_UNKNOWN,
};

/* All that a cell's text depends on, and the parts that were made of it. */
struct known {
    struct subject {
        const struct ls_type *type;
        const char *variable;
        uint64_t offset;
        uint32_t file;
        uint16_t width;
        uint8_t storage;
        uint8_t view;
    } subject;
    /* The text's label; then that of the type's name, above the offset. They give the order. */
    uint64_t parts[LS_KEY_PARTS];
};

/* A variable with no type is one place. */
static uint64_t in_first_elements(const struct ls_datum *datum)
{
    return datum->type ? ls_type_in_first_elements(datum->type, datum->offset, datum->width) : 0;
}

static struct subject subject_of(const struct ls_key_context *context, enum view view,
                                 const struct ls_datum *datum)
{
    if (view == VIEW_DATA)
        return (struct subject){datum->type, datum->variable, in_first_elements(datum),
                                datum->file, datum->width,    (uint8_t)datum->storage,
                                VIEW_DATA};
    if (!datum->type)
        return (struct subject){.view = datum->implicit ? VIEW_STACK_OPERATION : VIEW_UNKNOWN};

    struct subject subject = {.type = datum->type, .offset = datum->offset, .view = (uint8_t)view};
    while (subject.type->kind == LS_TYPE_ARRAY && subject.type->element &&
           subject.type->element->size) {
        subject.type = subject.type->element;
        subject.offset %= subject.type->size;
    }
    if (view == VIEW_TYPE_OFFSET)
        subject.width = datum->width;
    else if (view == VIEW_TYPE_LINE)
        subject.offset &= ~(uint64_t)(context->session->capture->machine.line_size - 1);
    else
        subject.offset = 0;
    return subject;
}

/* As in perf, the path ends at an array. */
static void put_member(const struct subject *subject, struct ls_text *text)
{
    struct ls_path path;
    ls_type_path(subject->type, subject->offset, subject->width, &path);
    size_t start = text->length;
    for (unsigned i = 0; i < path.count && path.steps[i].member; i++) {
        const struct ls_member *member = path.steps[i].member;
        if (!member->name)
            continue;
        ls_text_printf(text, "%s%s", text->length > start ? "." : "", member->name);
        if (member->bit_size)
            ls_text_printf(text, ":%u", member->bit_size);
    }
    if (text->length == start)
        ls_text_put(text, "no field");
}

static bool label_subject(const struct ls_key_context *context, struct ls_datum datum,
                          struct known *known)
{
    const struct subject *subject = &known->subject;
    LS_AUTO(ls_text_free) struct ls_text text = {};
    datum.offset = subject->offset;
    if (subject->view == VIEW_DATA)
        ls_datum_put(context->session->data, &datum, false, &text);
    else if (subject->type)
        ls_text_put(&text, subject->type->name);
    else if (subject->view == VIEW_STACK_OPERATION)
        ls_text_put(&text, "(stack operation)");
    else
        ls_text_put(&text, "(unknown)");
    if (!ls_labels_add(context->labels, &text, &known->parts[0]))
        return false;
    known->parts[1] = known->parts[0] << 32;

    if (subject->view == VIEW_TYPE_OFFSET) {
        ls_text_printf(&text, " +%#" PRIx64 " (", subject->offset);
        put_member(subject, &text);
        ls_text_char(&text, ')');
    } else if (subject->view == VIEW_TYPE_LINE) {
        ls_text_printf(&text, ": cache-line %" PRIu64,
                       subject->offset / context->session->capture->machine.line_size);
    } else {
        return true;
    }
    known->parts[1] |= LS_MIN(subject->offset, UINT32_MAX);
    return ls_labels_add(context->labels, &text, &known->parts[0]);
}

static bool fill(const struct ls_key_context *context, const struct ls_batch *batch,
                 ls_key_column *parts, enum view view)
{
    struct ls_hash *seen = &context->labels->seen_data[context->worker];
    if (!seen->entry_size)
        *seen = ls_hash_of(sizeof(struct subject), sizeof(struct known));
    for (size_t row = 0; row < batch->count; row++) {
        if (row % LS_DATA_STRIP == 0)
            ls_data_prefetch(context->session->data, context->worker, batch, row);
        struct ls_datum datum =
            ls_data_find(context->session->data, context->worker, ls_touch_of(batch, row));
        struct subject subject = subject_of(context, view, &datum);
        struct known *known = ls_hash_find(seen, &subject);
        if (!known &&
            !((known = ls_hash_put(seen, &subject)) && label_subject(context, datum, known)))
            return false;
        parts[0][row] = known->parts[0];
        parts[1][row] = known->parts[1];
    }
    return true;
}

#define VIEW_FILL(function, view)                                                                  \
    static bool function(const struct ls_key_context *context, const struct ls_batch *batch,       \
                         ls_key_column *parts)                                                     \
    {                                                                                              \
        return fill(context, batch, parts, view);                                                  \
    }

VIEW_FILL(fill_data, VIEW_DATA)
VIEW_FILL(fill_type, VIEW_TYPE)
VIEW_FILL(fill_type_offset, VIEW_TYPE_OFFSET)
VIEW_FILL(fill_type_line, VIEW_TYPE_LINE)

static int compare_texts(const struct ls_key_context *context, uint64_t a, uint64_t b)
{
    return strcmp(ls_label(context->labels, a)->bytes, ls_label(context->labels, b)->bytes);
}

static int compare(const struct ls_key_context *context, const struct ls_key_value *a,
                   const struct ls_key_value *b)
{
    if (a->parts[1] >> 32 != b->parts[1] >> 32)
        return compare_texts(context, a->parts[1] >> 32, b->parts[1] >> 32);
    if (a->parts[1] != b->parts[1])
        return LS_COMPARE(a->parts[1], b->parts[1]);
    return compare_texts(context, a->parts[0], b->parts[0]);
}

/* perf gives the accesses that have no type a line too. */
static struct ls_cell line_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    ls_text_put(scratch, ls_label(context->labels, value->parts[0])->bytes);
    if (value->parts[0] == value->parts[1] >> 32)
        ls_text_put(scratch, ": cache-line 0");
    return ls_key_built(scratch);
}

#define KEY(fill) LS_TOUCH_COLUMNS, {32, 64}, fill, compare

/* clang-format off */
const struct ls_key ls_data_keys[] = {
    {"type", "Data Type", KEY(fill_type), ls_key_label_cell, LS_STYLE_PADDED},
    {"typeoff", "Data Type Offset", KEY(fill_type_offset), ls_key_label_cell, LS_STYLE_PLAIN},
    {"typecln", "Data Type Cacheline", KEY(fill_type_line), line_cell, LS_STYLE_PLAIN},
    {"data", "Data", KEY(fill_data), ls_key_label_cell, LS_STYLE_PLAIN,
     .measure = ls_key_label_width},
    {},
};
/* clang-format on */
