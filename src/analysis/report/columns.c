/* Makes a table of a sheet: its columns, their widths, and its cells. */
#include "analysis/report/state.h"
#include "base/pool.h"

#include <ctype.h>

enum {
    BLOCK_ROWS = 1024,
    MAX_KEY_WIDTH = UINT16_MAX,
};

struct measurer {
    const struct ls_sheet *sheet;
    size_t (*widths)[LS_MAX_TERMS]; /* for each worker */
};

static struct ls_error *measure_block(void *context, unsigned worker, size_t block)
{
    const struct measurer *measurer = context;
    const struct ls_sheet *sheet = measurer->sheet;
    const struct ls_report_state *state = sheet->state;
    struct ls_key_context keys = ls_key_context_of(state, worker);
    size_t end = LS_MIN((block + 1) * BLOCK_ROWS, sheet->list.count);
    ls_rows_fetch(sheet, sheet->list.rows + block * BLOCK_ROWS, end - block * BLOCK_ROWS);
    for (unsigned i = 0; i < state->plan.count; i++) {
        const struct ls_term *term = &state->plan.terms[i];
        if (!term->key)
            continue;
        keys.widest = LS_MAX(measurer->widths[worker][i], (size_t)term->key->width);
        for (size_t row = block * BLOCK_ROWS; term->key->measure && row < end; row++) {
            if (!ls_row_has_key(sheet, row, term))
                continue;
            struct ls_key_value value = ls_row_key(&state->plan, term, sheet->list.rows[row]);
            size_t width = term->key->measure(&keys, &value);
            keys.widest = LS_MAX(keys.widest, width);
        }
        measurer->widths[worker][i] = keys.widest;
    }
    return nullptr;
}

struct ls_error *ls_sheet_measure(struct ls_sheet *sheet)
{
    unsigned threads = sheet->state->session->threads;
    ls_auto_free void *widths = calloc(threads, sizeof(sheet->key_widths));
    LS_NEED(widths);
    struct measurer measurer = {sheet, widths};
    LS_TRY(ls_parallel_for(threads, (sheet->list.count + BLOCK_ROWS - 1) / BLOCK_ROWS,
                           measure_block, &measurer));
    for (unsigned worker = 0; worker < threads; worker++)
        for (unsigned i = 0; i < sheet->state->plan.count; i++)
            sheet->key_widths[i] = LS_MAX(sheet->key_widths[i], measurer.widths[worker][i]);
    return nullptr;
}

static struct ls_cell field_cell(const struct ls_column_source *source, const uint64_t *row)
{
    uint64_t sum = row[source->word];
    if (source->term->field->kind == LS_FIELD_COUNT)
        return (struct ls_cell){.kind = LS_CELL_COUNT, .count = sum};
    if (source->term->field->kind == LS_FIELD_MEAN) {
        uint64_t samples = row[source->samples_word];
        return (struct ls_cell){.kind = LS_CELL_REAL,
                                .real = samples ? (double)sum / (double)samples : 0};
    }
    double share = source->whole ? 100 * (double)sum / (double)source->whole : 0;
    return (struct ls_cell){.kind = LS_CELL_PERCENT, .real = share};
}

static struct ls_cell cell_of(const struct ls_table *table, unsigned worker, size_t index,
                              size_t column, struct ls_text *scratch)
{
    const struct ls_sheet *sheet = table->data;
    uint64_t *row = sheet->list.rows[index];
    const struct ls_term *term = sheet->sources[column].term;
    if (term->field && term->field->needs_children && !sheet->state->plan.children)
        return (struct ls_cell){.kind = LS_CELL_EMPTY};
    if (term->field && term->field->kind == LS_FIELD_MEAN &&
        sheet->members[sheet->leader]->weight_unit == LS_WEIGHT_NANOSECONDS)
        return (struct ls_cell){.kind = LS_CELL_EMPTY};
    if (term->field)
        return field_cell(&sheet->sources[column], row);
    if (!ls_row_has_key(sheet, index, term))
        return (struct ls_cell){.kind = LS_CELL_EMPTY};
    struct ls_key_context context = ls_key_context_of(sheet->state, worker);
    struct ls_key_value value = ls_row_key(&sheet->state->plan, term, row);
    return term->key->cell(&context, &value, scratch);
}

struct builder {
    struct ls_sheet *sheet;
    struct ls_table_column *columns;
    struct ls_bit_field *bases;
    size_t count;
};

static struct ls_bit_field basis_of(const struct ls_report_state *state,
                                    struct ls_column_source source)
{
    const struct ls_term *term = source.term;
    if (term->field)
        return (struct ls_bit_field){source.word, 0,
                                     term->field->kind == LS_FIELD_MEAN ? 0 : UINT64_MAX};
    if (term->key->basis == LS_BY_ROW)
        return (struct ls_bit_field){};
    if (term->key->basis == LS_BY_FIRST_PART)
        return term->parts[0];
    return ls_witness_bits(&state->plan, offsetof(struct ls_witness, data_src), UINT64_MAX);
}

static struct ls_error *add_column(struct builder *builder, struct ls_table_column column,
                                   struct ls_column_source source)
{
    LS_NEED(column.key);
    builder->columns[builder->count] = column;
    builder->bases[builder->count] = basis_of(builder->sheet->state, source);
    builder->sheet->sources[builder->count++] = source;
    return nullptr;
}

static struct ls_error *add_key(struct builder *builder, const struct ls_term *term,
                                struct ls_report_item *item)
{
    const struct ls_sheet *sheet = builder->sheet;
    size_t width = sheet->key_widths[term - sheet->state->plan.terms];
    width = LS_MAX(width, strlen(term->title));
    item->style = term->key->style;
    item->width = term->user_width ? term->user_width : (int)LS_MIN(width, MAX_KEY_WIDTH);
    return add_column(builder,
                      (struct ls_table_column){term->key->name, term->title, nullptr, -item->width},
                      (struct ls_column_source){term});
}

/* A column for each class that the table's first event has. */
static struct ls_error *add_breakdown(struct builder *builder, const struct ls_term *term,
                                      struct ls_report_item *item)
{
    const struct ls_sheet *sheet = builder->sheet;
    const struct ls_field *field = term->field;
    item->style = LS_STYLE_BREAKDOWN;
    for (unsigned i = 0; i < ls_field_classes(field); i++) {
        unsigned word = ls_sum_word(&sheet->state->plan, sheet->leader, term->sum + i);
        if (!sheet->totals[word])
            continue;
        char *key = ls_arena_printf(&sheet->state->arena, "%s_%s", field->name, field->classes[i]);
        for (char *letter = key; letter && *letter; letter++)
            *letter = (char)tolower(*letter);
        LS_TRY(add_column(
            builder, (struct ls_table_column){key, field->classes[i], field->title, field->width},
            (struct ls_column_source){term, word,
                                      .whole = ls_sheet_total(sheet, sheet->leader, LS_SUM_COST)}));
        item->width += field->width;
    }
    /* perf makes room for every event of a group. */
    int events = 0;
    for (unsigned member = 0; member < sheet->member_count; member++)
        events += ls_sheet_total(sheet, member, LS_SUM_SAMPLES) != 0;
    item->width = LS_MAX(item->width * events, term->user_width);
    return nullptr;
}

/* A column for each of the table's events that has samples. */
static struct ls_error *add_sums(struct builder *builder, const struct ls_term *term,
                                 struct ls_report_item *item)
{
    const struct ls_sheet *sheet = builder->sheet;
    const struct ls_plan *plan = &sheet->state->plan;
    const struct ls_field *field = term->field;
    int title_width = (int)strlen(term->title);
    int width = LS_MAX(term->user_width ? term->user_width : field->width, title_width);
    item->style = LS_STYLE_SUMS;
    for (unsigned member = 0; member < sheet->member_count; member++) {
        if (!ls_sheet_total(sheet, member, LS_SUM_SAMPLES))
            continue;
        struct ls_table_column column = {field->name, term->title, nullptr, width};
        if (sheet->is_group) {
            column.key = ls_arena_printf(&sheet->state->arena, "%s_%u", field->name, member);
            column.title = sheet->members[member]->name;
            column.group = term->title;
        }
        unsigned whole = field->kind == LS_FIELD_FRACTION ? term->sum : LS_SUM_COST;
        LS_TRY(add_column(builder, column,
                          (struct ls_column_source){term, ls_sum_word(plan, member, term->sum),
                                                    ls_sum_word(plan, member, LS_SUM_SAMPLES),
                                                    ls_sheet_total(sheet, member, whole)}));
        item->width += field->width;
    }
    item->width = LS_MAX(item->width, width);
    return nullptr;
}

static struct ls_error *add_item(struct builder *builder, const struct ls_term *term,
                                 struct ls_report_item *item)
{
    *item = (struct ls_report_item){
        .title = term->title,
        .first_column = builder->count,
        .level = term->level,
        .elided = term->elided,
    };
    if (term->key)
        LS_TRY(add_key(builder, term, item));
    else if (term->field->kind == LS_FIELD_BREAKDOWN)
        LS_TRY(add_breakdown(builder, term, item));
    else
        LS_TRY(add_sums(builder, term, item));
    item->column_count = builder->count - item->first_column;
    return nullptr;
}

struct ls_error *ls_sheet_tabulate(struct ls_sheet *sheet, struct ls_report_table *table)
{
    struct ls_report_state *state = sheet->state;
    const struct ls_plan *plan = &state->plan;
    size_t most = (size_t)plan->count * LS_MAX(sheet->member_count, LS_MAX_CLASSES);
    struct builder builder = {sheet, ls_arena_array(&state->arena, most, sizeof(*builder.columns))};
    struct ls_report_item *items = ls_arena_array(&state->arena, plan->count, sizeof(*items));
    sheet->sources = ls_arena_array(&state->arena, most, sizeof(*sheet->sources));
    builder.bases = ls_arena_array(&state->arena, most, sizeof(*builder.bases));
    LS_NEED(builder.columns && builder.bases && items && sheet->sources);

    bool nested = state->options->hierarchy;
    for (unsigned i = 0; i < plan->count; i++) {
        const struct ls_term *term = &plan->terms[nested ? i : plan->shown[i]];
        if (ls_term_is_used(state, term) && (nested || !term->elided))
            LS_TRY(add_item(&builder, term, &items[table->item_count++]));
    }
    table->items = items;
    table->rows = sheet->list.rows;
    table->bases = builder.bases;
    table->table =
        (struct ls_table){builder.columns, builder.count, sheet->list.count, cell_of, sheet};
    return nullptr;
}
