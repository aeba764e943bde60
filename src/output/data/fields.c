#include "output/data/fields.h"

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
    return nullptr;
}

static struct ls_error *add_field(struct ls_data_fields *fields, struct ls_data_field field)
{
    if (field.form != LS_FORM_OMITTED && !ls_data_fields_find(fields, field.key))
        LS_NEED(LS_PUSH(&fields->list, field));
    return nullptr;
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
    return nullptr;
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
        *value = *value * base + (*at & 0xf) + UINT64_C(9) * (*at >> 6); /* 1 for a letter */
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
