/* The keys that say which memory was touched, and what served the access. */
#include "analysis/report/key.h"
#include "decode/data_src.h"
#include "decode/data_src_text.h"

/* The fill function and the cell of a key that is one field of the data source. */
#define SOURCE_KEY(name, FIELD, put)                                                               \
    LS_KEY_FILL(fill_##name, LS_SRC_GET(batch->data_src[row], FIELD))                              \
    static struct ls_cell name##_cell(const struct ls_key_context *context,                        \
                                      const struct ls_key_value *value, struct ls_text *scratch)   \
    {                                                                                              \
        (void)context;                                                                             \
        put(scratch, value->first->data_src);                                                      \
        return ls_key_built(scratch);                                                              \
    }

SOURCE_KEY(lock, LOCK, ls_src_put_lock)
SOURCE_KEY(tlb, TLB, ls_src_put_tlb)
SOURCE_KEY(level, LEVEL, ls_src_put_level)
SOURCE_KEY(snoop, SNOOP, ls_src_put_snoop)
SOURCE_KEY(block, BLOCK, ls_src_put_blocked)

LS_KEY_FILL(fill_data, batch->addr[row])

/* The many addresses that cannot have a name would only flush the cache of those that do. */
static bool may_have_name(const struct ls_key_context *context, const struct ls_witness *first)
{
    return !ls_mapping_is_nameless(context->session->timeline, first->data_map) &&
           !ls_names_lack_symbols(context->session->names, first->data_map, first->addr);
}

static struct ls_cell data_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    const struct ls_witness *first = value->first;
    struct ls_name name = {};
    if (may_have_name(context, first))
        name = ls_key_name(context, first->data_map, first->addr);
    return ls_key_symbol(context, ls_key_level(first->mode), &name, first->addr, scratch);
}

static size_t measure_data(const struct ls_key_context *context, const struct ls_key_value *value)
{
    if (!may_have_name(context, value->first))
        return LS_UNNAMED_WIDTH;
    return ls_key_address_width(context, value->first->data_map, value->first->addr);
}

LS_KEY_FILL(fill_code, batch->ip[row])

static struct ls_cell code_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    const struct ls_witness *first = value->first;
    struct ls_name name = ls_key_name(context, first->code_map, first->ip);
    return ls_key_symbol(context, ls_key_level(first->mode), &name, first->ip, scratch);
}

static size_t measure_code(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ls_key_address_width(context, value->first->code_map, value->first->ip);
}

static uint32_t data_file(const struct ls_key_context *context, const struct ls_batch *batch,
                          size_t row)
{
    uint32_t id = ls_batch_data_map_in_mode(batch, row);
    const struct ls_mapping *mapping = &context->session->timeline->mappings.items[id];
    return mapping->image ? ls_key_name(context, id, batch->addr[row]).file : mapping->file;
}

LS_KEY_FILL(fill_file, context->labels->of_file[data_file(context, batch, row)])

static size_t measure_file(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ls_key_file_width(context, value->parts[0], !value->parts[0]);
}

static uint64_t line_mask(const struct ls_key_context *context)
{
    return context->session->capture->machine.line_size - 1;
}

static bool fill_line(const struct ls_key_context *context, const struct ls_batch *batch,
                      ls_key_column *parts)
{
    uint64_t mask = line_mask(context);
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_place place = ls_batch_place(batch, row);
        parts[0][row] = place.offset & ~mask;
        parts[1][row] = place.memory;
    }
    return true;
}

static struct ls_cell line_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    const struct ls_witness *first = value->first;
    struct ls_name name = ls_key_name(context, first->data_map, first->addr);
    name.offset -= first->addr & line_mask(context);
    char level = ls_key_level(first->mode);
    if (!first->data_map)
        level = 'X';
    return ls_key_symbol(context, level, &name, name.map_address & ~line_mask(context), scratch);
}

static size_t measure_line(const struct ls_key_context *context, const struct ls_key_value *value)
{
    size_t width = measure_data(context, value);
    return width + (width > LS_UNNAMED_WIDTH);
}

LS_KEY_FILL(fill_physical, batch->phys_addr[row])

static struct ls_cell physical_cell(const struct ls_key_context *, const struct ls_key_value *value,
                                    struct ls_text *scratch)
{
    ls_key_put_address(scratch, ls_key_level(value->first->mode), value->parts[0]);
    return ls_key_built(scratch);
}

LS_KEY_FILL(fill_page_size, batch->data_page_size[row])

#define DATA_COLUMNS (LS_COLUMN(ADDR) | LS_COLUMN(DATA_MAP))
#define SOURCE(name, FIELD)                                                                        \
    LS_COLUMN(DATA_SRC), {LS_SRC_WIDTH_##FIELD}, fill_##name, nullptr, name##_cell

/* clang-format off */
const struct ls_key ls_memory_keys[] = {
    {"symbol_daddr", "Data Symbol", DATA_COLUMNS, {64}, fill_data, nullptr, data_cell, LS_STYLE_SYMBOL,
     .measure = measure_data, .is_address = true},
    {"symbol_iaddr", "Code Symbol", LS_COLUMN(IP) | LS_COLUMN(CODE_MAP), {64}, fill_code, nullptr,
     code_cell, LS_STYLE_SYMBOL, .measure = measure_code, .is_address = true},
    {"dso_daddr", "Data Object", DATA_COLUMNS, {32}, fill_file, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_FITTED, .measure = measure_file, .descending = true,
     .basis = LS_BY_FIRST_PART},
    {"locked", "Locked", SOURCE(lock, LOCK), LS_STYLE_CLIPPED, .basis = LS_BY_DATA_SOURCE},
    {"tlb", "TLB access", SOURCE(tlb, TLB), LS_STYLE_PADDED, 22, .basis = LS_BY_DATA_SOURCE},
    {"mem", "Memory access", SOURCE(level, LEVEL), LS_STYLE_PADDED, 39, .basis = LS_BY_DATA_SOURCE},
    {"snoop", "Snoop", SOURCE(snoop, SNOOP), LS_STYLE_PADDED, 12, .basis = LS_BY_DATA_SOURCE},
    {"dcacheline", "Data Cacheline", DATA_COLUMNS | LS_COLUMN(SPACE), {64, 64}, fill_line, nullptr,
     line_cell, LS_STYLE_SYMBOL, .measure = measure_line, .is_address = true},
    {"phys_daddr", "Data Physical Address", LS_COLUMN(PHYS_ADDR), {64}, fill_physical, nullptr,
     physical_cell, LS_STYLE_FITTED, LS_UNNAMED_WIDTH, .is_address = true},
    {"data_page_size", "Data Page Size", LS_COLUMN(DATA_PAGE_SIZE), {64}, fill_page_size, nullptr,
     ls_key_page_size_cell, LS_STYLE_PADDED, LS_UNNAMED_WIDTH, .basis = LS_BY_FIRST_PART},
    {"blocked", "Blocked", SOURCE(block, BLOCK), LS_STYLE_CLIPPED, 10, .basis = LS_BY_DATA_SOURCE},
    {},
};
/* clang-format on */
