#include "analysis/c2c/functions.h"

#include "analysis/c2c/cells.h"
#include "analysis/c2c/stages.h"
#include "analysis/report/key.h"

enum {
    MOST_LINKS = 1 << 22,
};

/* Functions are numbered as the lines first name them, which breaks ties. */
struct function {
    uint64_t symbol;
    const struct ls_c2c_site *site;
    uint64_t cycles;
};

/* What one function does to the line at hand. */
struct use {
    uint64_t function;
    uint64_t stores;
    bool loads;
};

/* One writer's stores to a line that one reader reads. */
struct link {
    uint32_t reader;
    uint32_t writer;
    uint32_t line;
    uint64_t stores;
    uint64_t cycles;      /* the reader's */
    uint64_t pair_stores; /* over all the lines of this reader and writer */
};

struct pair {
    uint32_t reader;
    uint32_t writer;
    uint64_t stores;
};

struct builder {
    const struct ls_c2c *c2c;
    struct ls_hash functions;
    struct ls_hash uses;
    struct ls_hash pairs;
    LS_VECTOR(struct link) links;
};

static void builder_free(struct builder *builder)
{
    ls_hash_free(&builder->functions);
    ls_hash_free(&builder->uses);
    ls_hash_free(&builder->pairs);
    ls_vector_free(&builder->links);
}

static struct ls_error *add_use(struct builder *builder, const struct ls_c2c_row *row)
{
    const struct ls_c2c_site *site = ls_hash_at(&builder->c2c->sites, row->site);
    uint64_t symbol = ls_names_find(builder->c2c->session->names, 0, site->mapping, site->ip).id;
    if (!symbol)
        return nullptr;
    struct function *function = ls_hash_put(&builder->functions, &symbol);
    LS_NEED(function);
    function->site = site;
    for (size_t i = 0; i < row->tally_count; i++)
        if (row->tallies[i]->key.traits & LS_TRAIT(LOAD))
            function->cycles += row->tallies[i]->weight;

    uint64_t number = ls_hash_index(&builder->functions, function);
    struct use *use = ls_hash_put(&builder->uses, &number);
    LS_NEED(use);
    use->loads |= ls_c2c_row_count(row, LS_TRAIT(LOAD)) > 0;
    use->stores += ls_c2c_row_count(row, LS_TRAIT(STORE));
    return nullptr;
}

static struct ls_error *link_readers(struct builder *builder, const struct use *writer, size_t line)
{
    for (size_t i = 0; i < builder->uses.count; i++) {
        const struct use *reader = ls_hash_at(&builder->uses, i);
        if (!reader->loads)
            continue;
        if (builder->links.count == MOST_LINKS)
            return ls_fail(LS_ERROR_INPUT, "The function view would have over %d rows", MOST_LINKS);
        struct link link = {(uint32_t)reader->function, (uint32_t)writer->function, (uint32_t)line,
                            writer->stores};
        struct pair *pair = ls_hash_put(&builder->pairs, &link);
        LS_NEED(pair && LS_PUSH(&builder->links, link));
        pair->stores += link.stores;
    }
    return nullptr;
}

static struct ls_error *link_line(struct builder *builder, size_t index)
{
    const struct ls_c2c_line *line = &builder->c2c->lines.items[index];
    ls_hash_clear(&builder->uses);
    for (size_t row = 0; row < line->row_count; row++)
        LS_TRY(add_use(builder, &line->rows[row]));
    for (size_t i = 0; i < builder->uses.count; i++) {
        const struct use *use = ls_hash_at(&builder->uses, i);
        if (use->stores)
            LS_TRY(link_readers(builder, use, index));
    }
    return nullptr;
}

static int compare_links(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    if (a->reader != b->reader)
        return LS_COMPARE(b->cycles, a->cycles) ?: LS_COMPARE(a->reader, b->reader);
    if (a->writer != b->writer)
        return LS_COMPARE(b->pair_stores, a->pair_stores) ?: LS_COMPARE(a->writer, b->writer);
    return LS_COMPARE(b->stores, a->stores) ?: LS_COMPARE(a->line, b->line);
}

static const struct function *function_at(const struct builder *builder, size_t number)
{
    return ls_hash_at(&builder->functions, number);
}

static struct ls_error *list_rows(const struct builder *builder, struct ls_c2c_functions *functions)
{
    size_t reader_row = 0;
    LS_FOR_EACH(link, &builder->links) {
        LS_NEED(LS_RESERVE(&functions->rows, LS_C2C_SHARED_LINE + 1));
        struct ls_c2c_function_row *rows = functions->rows.items;
        size_t *count = &functions->rows.count;
        bool new_reader = link == builder->links.items || link[-1].reader != link->reader;
        if (new_reader) {
            reader_row = (*count)++;
            rows[reader_row] = (struct ls_c2c_function_row){
                LS_C2C_READER, 0, function_at(builder, link->reader)->site, link->cycles};
            functions->readers++;
            functions->cycles += link->cycles;
        }
        if (new_reader || link[-1].writer != link->writer)
            rows[(*count)++] = (struct ls_c2c_function_row){
                LS_C2C_WRITER, 0, function_at(builder, link->writer)->site, 0, link->pair_stores};
        rows[(*count)++] =
            (struct ls_c2c_function_row){LS_C2C_SHARED_LINE, link->line, .stores = link->stores};
        rows[reader_row].stores += link->stores;
    }
    return nullptr;
}

enum column {
    CYCLES,
    STORES,
    NAME,
};

static const struct ls_table_column columns[] = {
    [CYCLES] = {"cycles_percent", "%", "Cycles", 7},
    [STORES] = {"total_stores", "count", "Store", 7},
    [NAME] = {"symbol_view", "Function / Contending function / Cacheline", nullptr, -42},
};

static struct ls_cell cell_of(const struct ls_table *table, unsigned, size_t index, size_t column,
                              struct ls_text *scratch)
{
    const struct ls_c2c_functions *functions = table->data;
    const struct ls_c2c_function_row *row = &functions->rows.items[index];
    if (column == CYCLES)
        return row->level == LS_C2C_READER ? ls_c2c_share_cell(row->cycles, functions->cycles)
                                           : (struct ls_cell){LS_CELL_EMPTY};
    if (column == STORES)
        return ls_count_cell(row->stores);
    if (row->level == LS_C2C_SHARED_LINE)
        return ls_c2c_address_cell(functions->c2c->lines.items[row->line].address);
    ls_text_printf(scratch, "[%c] %s", ls_key_level(row->site->mode), row->site->symbol);
    return ls_string_cell(ls_text_string(scratch));
}

struct ls_error *ls_c2c_functions_build(const struct ls_c2c *c2c,
                                        struct ls_c2c_functions *functions)
{
    if (!(c2c->keys & LS_C2C_BY_IP))
        return ls_fail(LS_ERROR_USAGE, "The function view needs iaddr in --coalesce");
    LS_AUTO(builder_free)
    struct builder builder = {c2c, ls_hash_of(sizeof(uint64_t), sizeof(struct function)),
                              ls_hash_of(sizeof(uint64_t), sizeof(struct use)),
                              ls_hash_of(offsetof(struct pair, stores), sizeof(struct pair))};
    for (size_t line = 0; line < c2c->lines.count; line++)
        LS_TRY(link_line(&builder, line));
    LS_FOR_EACH(link, &builder.links) {
        link->cycles = function_at(&builder, link->reader)->cycles;
        link->pair_stores = ((const struct pair *)ls_hash_find(&builder.pairs, link))->stores;
    }
    LS_SORT(&builder.links, compare_links);

    ls_c2c_functions_free(functions);
    LS_TRY(list_rows(&builder, functions));
    functions->c2c = c2c;
    functions->table =
        (struct ls_table){columns, LS_COUNT(columns), functions->rows.count, cell_of, functions};
    return nullptr;
}

void ls_c2c_functions_free(struct ls_c2c_functions *functions)
{
    ls_vector_free(&functions->rows);
    *functions = (struct ls_c2c_functions){};
}
