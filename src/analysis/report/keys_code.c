/* The keys that say which code ran. */
#include "analysis/report/key.h"

enum {
    LEVEL_WIDTH = 4, /* of "[.] " */
};

/* The first part of the symbol key. The second is the symbol's id, or else the address. */
enum symbol_kind {
    FUNCTION,
    OBJECT,
    UNNAMED,
};

static struct ls_name name_of(const struct ls_key_context *context,
                              const struct ls_key_value *value)
{
    return ls_key_name(context, value->first->code_map, value->first->ip);
}

static uint32_t file_label(const struct ls_key_context *context, uint32_t mapping)
{
    return context->labels->of_file[context->session->timeline->mappings.items[mapping].file];
}

LS_KEY_FILL(fill_file, file_label(context, batch->code_map[row]))

static size_t measure_file(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ls_key_file_width(context, value->parts[0], !name_of(context, value).id);
}

/* Code with no name makes a row for each offset, whichever file that is in. */
static bool fill_symbol(const struct ls_key_context *context, const struct ls_batch *batch,
                        ls_key_column *parts)
{
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_name name = ls_key_name(context, batch->code_map[row], batch->ip[row]);
        parts[0][row] = name.id ? name.is_data * OBJECT : UNNAMED;
        parts[1][row] = name.id ? name.id : name.map_address;
    }
    return true;
}

static int compare_symbols(const struct ls_key_context *context, const struct ls_key_value *a,
                           const struct ls_key_value *b)
{
    if (a->parts[0] != b->parts[0])
        return LS_COMPARE(a->parts[0], b->parts[0]);
    if (a->parts[0] == UNNAMED)
        return LS_COMPARE(a->parts[1], b->parts[1]);
    struct ls_names *names = context->session->names;
    return strcmp(ls_names_text(names, a->parts[1]), ls_names_text(names, b->parts[1]));
}

static struct ls_cell symbol_cell(const struct ls_key_context *context,
                                  const struct ls_key_value *value, struct ls_text *scratch)
{
    struct ls_name name = {.map_address = value->parts[1]};
    if (value->parts[0] == FUNCTION)
        name.id = value->parts[1];
    else if (value->parts[0] == OBJECT)
        name = name_of(context, value);
    return ls_key_symbol(context, ls_key_level(value->first->mode), &name, name.map_address,
                         scratch);
}

static size_t measure_symbol(const struct ls_key_context *context, const struct ls_key_value *value)
{
    if (value->parts[0] == UNNAMED)
        return LS_UNNAMED_WIDTH;
    return LEVEL_WIDTH + strlen(ls_names_text(context->session->names, value->parts[1]));
}

/* perf adds this column, which only branch stacks could fill, when a key is spelt "symbol". */
static struct ls_cell no_ipc_cell(const struct ls_key_context *context,
                                  const struct ls_key_value *value, struct ls_text *scratch)
{
    (void)context;
    (void)value;
    ls_text_put(scratch, "-      -");
    return ls_key_built(scratch);
}

static bool fill_line(const struct ls_key_context *context, const struct ls_batch *batch,
                      ls_key_column *parts)
{
    for (size_t row = 0; row < batch->count; row++)
        if (!ls_labels_line(context->labels, context->worker, batch->code_map[row], batch->ip[row],
                            &parts[0][row]))
            return false;
    return true;
}

static size_t measure_line(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ls_label(context->labels, value->parts[0])->length;
}

LS_KEY_FILL(fill_address, batch->ip[row])

static struct ls_cell address_cell(const struct ls_key_context *context,
                                   const struct ls_key_value *value, struct ls_text *scratch)
{
    (void)context;
    (void)scratch;
    return (struct ls_cell){.kind = LS_CELL_ADDRESS, .count = value->parts[0]};
}

LS_KEY_FILL(fill_page_size, batch->code_page_size[row])

#define CODE_COLUMNS (LS_COLUMN(IP) | LS_COLUMN(CODE_MAP))

/* clang-format off */
const struct ls_key ls_code_keys[] = {
    {"dso", "Shared Object", CODE_COLUMNS, {32}, fill_file, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_FITTED, .measure = measure_file},
    {"symbol", "Symbol", CODE_COLUMNS, {2, 64}, fill_symbol, compare_symbols, symbol_cell,
     LS_STYLE_SYMBOL, .measure = measure_symbol},
    {"srcline", "Source:Line", CODE_COLUMNS, {32}, fill_line, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_CLIPPED, .measure = measure_line},
    {"ipc_null", "IPC   [IPC Coverage]", CODE_COLUMNS, {2, 64}, fill_symbol, compare_symbols,
     no_ipc_cell, LS_STYLE_PADDED},
    {"code_page_size", "Code Page Size", LS_COLUMN(CODE_PAGE_SIZE), {64}, fill_page_size, NULL,
     ls_key_page_size_cell, LS_STYLE_PADDED},
    {"addr", "Address", LS_COLUMN(IP), {64}, fill_address, NULL, address_cell, LS_STYLE_PADDED, 18,
     .is_address = true},
    {0},
};
/* clang-format on */
