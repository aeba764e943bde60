#include "output/data/cells.h"

#include <ctype.h>

enum {
    LEVEL_WIDTH = 4, /* of "[.] " */
    NANOSECOND_DIGITS = 9,
};

static const struct ls_cell empty = {LS_CELL_EMPTY};

const struct ls_data_field *ls_data_fields_find(const struct ls_data_fields *fields,
                                                const char *key)
{
    LS_FOR_EACH(field, &fields->list)
        if (!strcmp(field->key, key))
            return field;
    return NULL;
}

static struct ls_error *add_field(struct ls_data_fields *fields, struct ls_data_field field)
{
    if (field.form != LS_FORM_OMITTED && !ls_data_fields_find(fields, field.key))
        LS_NEED(LS_PUSH(&fields->list, field));
    return NULL;
}

struct ls_error *ls_data_fields_add(struct ls_data_fields *fields, const struct ls_table *table,
                                    const struct ls_column_form *forms)
{
    for (size_t column = 0; column < table->column_count; column++) {
        const char *key = table->columns[column].key;
        const struct ls_column_form *form = forms;
        while (form->column && strcmp(form->column, key) != 0)
            form++;
        LS_TRY(add_field(fields,
                         (struct ls_data_field){form->key ? form->key : key, column, form->form}));
        if (form->comm_key)
            LS_TRY(add_field(fields, (struct ls_data_field){form->comm_key, column, LS_FORM_COMM}));
    }
    return NULL;
}

void ls_data_fields_free(struct ls_data_fields *fields)
{
    ls_vector_free(&fields->list);
}

static struct ls_cell text_between(const char *start, const char *end)
{
    return (struct ls_cell){LS_CELL_TEXT, .text = {start, end - start}};
}

/* Reads digits up to `end` or to another character, which it returns the place of. */
static const char *read_digits(const char *at, const char *end, unsigned base, uint64_t *value)
{
    for (; at < end && (base == 16 ? isxdigit((uint8_t)*at) : isdigit((uint8_t)*at)); at++)
        *value = *value * base + (isdigit((uint8_t)*at) ? *at - '0' : *at - 'a' + 10);
    return at;
}

static struct ls_cell symbol_value(const char *start, const char *end)
{
    start += LS_MIN(end - start, LEVEL_WIDTH);
    const char *digits = end - start > 2 && !memcmp(start, "0x", 2) ? start + 2 : start;
    uint64_t address = 0;
    if (read_digits(digits, end, 16, &address) < end || (address && digits == start))
        return text_between(start, end);
    return address ? (struct ls_cell){LS_CELL_ADDRESS, .count = address} : empty;
}

static struct ls_cell number_value(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    uint64_t value = 0;
    return read_digits(start, end, 10, &value) > start ? ls_count_cell(value) : empty;
}

static struct ls_cell nanoseconds_value(const char *start, const char *end)
{
    uint64_t value = 0;
    const char *fraction = read_digits(start, end, 10, &value) + 1;
    read_digits(fraction, end, 10, &value);
    for (ptrdiff_t digits = end - fraction; digits < NANOSECOND_DIGITS; digits++)
        value *= 10;
    return ls_count_cell(value);
}

static struct ls_cell comm_value(const char *start, const char *end)
{
    const char *colon = memchr(start, ':', end - start);
    return colon ? text_between(colon + 1, end) : empty;
}

/* Leaves single spaces between words. The text may already be in `scratch`. */
static struct ls_cell words_value(const char *start, const char *end, struct ls_text *scratch)
{
    char *words = scratch->length ? scratch->bytes : ls_text_extend(scratch, end - start);
    size_t length = 0;
    for (; words && start < end; start++)
        if (*start != ' ' || (length && words[length - 1] != ' ' && words[length - 1] != '{'))
            words[length++] = *start;
    length -= length && words[length - 1] == ' ';
    if (!length || (length == strlen("N/A") && !memcmp(words, "N/A", length)))
        return empty;
    return text_between(words, words + length);
}

static struct ls_cell text_value(struct ls_cell cell, enum ls_form form, struct ls_text *scratch)
{
    const char *start = cell.text.bytes;
    const char *end = start + cell.text.length;
    switch (form) {
    case LS_FORM_SYMBOL:
        return symbol_value(start, end);
    case LS_FORM_THREAD:
    case LS_FORM_NUMBER:
    case LS_FORM_LATENCY:
        return number_value(start, end);
    case LS_FORM_COMM:
        return comm_value(start, end);
    case LS_FORM_WORDS:
        return words_value(start, end, scratch);
    case LS_FORM_SECONDS:
        return nanoseconds_value(start, end);
    default:
        return start < end ? cell : empty;
    }
}

struct ls_cell ls_data_cell(const struct ls_table *table, size_t row,
                            const struct ls_data_field *field, struct ls_draft *draft)
{
    draft->scratch.length = 0;
    struct ls_cell cell = table->cell(table, draft->worker, row, field->column, &draft->scratch);
    if (cell.kind == LS_CELL_TEXT)
        return text_value(cell, field->form, &draft->scratch);
    if (field->form == LS_FORM_LATENCY &&
        (cell.kind == LS_CELL_REAL ? cell.real <= 0 : !cell.count))
        return empty;
    return field->form == LS_FORM_ID && cell.integer < 0 ? empty : cell;
}

void ls_json_cell(struct ls_json *json, const char *key, struct ls_cell cell)
{
    switch (cell.kind) {
    case LS_CELL_EMPTY:
        ls_json_null(json, key);
        break;
    case LS_CELL_COUNT:
        ls_json_unsigned(json, key, cell.count);
        break;
    case LS_CELL_INTEGER:
        ls_json_signed(json, key, cell.integer);
        break;
    case LS_CELL_ADDRESS:
        ls_json_address(json, key, cell.count);
        break;
    case LS_CELL_REAL:
    case LS_CELL_PERCENT:
        ls_json_real(json, key, cell.real);
        break;
    case LS_CELL_TEXT:
        ls_json_bytes(json, key, cell.text.bytes, cell.text.length);
        break;
    }
}

void ls_csv_cell(struct ls_csv *csv, struct ls_cell cell)
{
    switch (cell.kind) {
    case LS_CELL_EMPTY:
        ls_csv_field(csv);
        break;
    case LS_CELL_COUNT:
        ls_csv_unsigned(csv, cell.count);
        break;
    case LS_CELL_INTEGER:
        ls_csv_signed(csv, cell.integer);
        break;
    case LS_CELL_ADDRESS:
        ls_csv_address(csv, cell.count);
        break;
    case LS_CELL_REAL:
    case LS_CELL_PERCENT:
        ls_csv_real(csv, cell.real);
        break;
    case LS_CELL_TEXT:
        ls_csv_bytes(csv, cell.text.bytes, cell.text.length);
        break;
    }
}

static void put_branches(struct ls_json *json, const struct ls_call_tree *tree,
                         const struct ls_call_node *parent)
{
    ls_json_array(json, "calls");
    for (size_t child = 0; child < parent->child_count; child++) {
        const struct ls_call_node *node = &tree->nodes.items[parent->first_child + child];
        ls_json_object(json, NULL);
        ls_json_array(json, "frames");
        for (size_t i = 0; i < node->label_count; i++)
            ls_json_string(json, NULL, tree->labels.items[node->first_label + i]);
        ls_json_end_array(json);
        ls_json_real(json, "percent",
                     100 * (double)node->total.period / (double)tree->report_period);
        ls_json_unsigned(json, "period", node->total.period);
        ls_json_unsigned(json, "samples", node->total.count);
        ls_json_unsigned(json, "self_period", node->self.period);
        ls_json_unsigned(json, "self_samples", node->self.count);
        put_branches(json, tree, node);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_json_calls(struct ls_json *json, const struct ls_call_tree *tree)
{
    put_branches(json, tree, &tree->nodes.items[0]);
}

struct ls_error *ls_json_write_items(struct ls_json *json, const char *key,
                                     const struct ls_drafting *drafting, struct ls_sink *sink)
{
    ls_json_array(json, key);
    LS_TRY(ls_drafts_write(drafting, sink));
    json->follows_value = drafting->row_count > 0;
    ls_json_end_array(json);
    return NULL;
}
