/* The columns of a line's table of offsets. */
#include "analysis/c2c/cells.h"
#include "analysis/c2c/stages.h"
#include "analysis/report/key.h"

enum {
    MOST_NAME_WIDTH = 30,
    MODE_WIDTH = 4,      /* "[k] " */
    ADDRESS_DIGITS = 16, /* shown for want of a symbol */
    TID_WIDTH = 7,
    NODE_SHARES_WIDTH = 21, /* left blank for a node that took no part */
};

static const struct ls_c2c_line *line_of(const struct ls_c2c_query *query)
{
    return &query->c2c->lines.items[query->line];
}

static const struct ls_c2c_row *row_of(const struct ls_c2c_query *query)
{
    return &line_of(query)->rows[query->row];
}

static const struct ls_c2c_site *site_of(const struct ls_c2c_query *query)
{
    return ls_hash_at(&query->c2c->sites, row_of(query)->site);
}

static struct ls_cell scratch_cell(const struct ls_c2c_query *query)
{
    return (struct ls_cell){LS_CELL_TEXT,
                            .text = {ls_text_string(query->scratch), query->scratch->length}};
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static struct ls_cell count(const struct ls_c2c_query *query)
{
    return ls_count_cell(ls_c2c_row_count(row_of(query), query->traits));
}

static struct ls_cell share(const struct ls_c2c_query *query)
{
    uint64_t whole = ls_traits_sum(line_of(query)->counts, query->traits);
    return (struct ls_cell){LS_CELL_PERCENT, .real = percent(count(query).count, whole)};
}

static struct ls_cell offset(const struct ls_c2c_query *query)
{
    return ls_c2c_address_cell(row_of(query)->tallies[0]->key.offset);
}

static struct ls_cell memory_nodes(const struct ls_c2c_query *query)
{
    return ls_string_cell(row_of(query)->spread.nodes);
}

static struct ls_cell physical_lines(const struct ls_c2c_query *query)
{
    return ls_count_cell(row_of(query)->spread.physical_lines);
}

static struct ls_cell pid(const struct ls_c2c_query *query)
{
    return (struct ls_cell){LS_CELL_INTEGER, .integer = row_of(query)->first->pid};
}

static struct ls_cell thread(const struct ls_c2c_query *query)
{
    const struct ls_timeline *timeline = query->c2c->session->timeline;
    const struct ls_c2c_sample *first = row_of(query)->first;
    uint32_t comm = timeline->threads.items[first->thread].last_comm;
    ls_text_signed(query->scratch, first->tid, TID_WIDTH, ' ');
    ls_text_put(query->scratch, comm ? ":" : "::");
    if (comm)
        ls_text_put(query->scratch, timeline->comms.items[comm]);
    else
        ls_text_signed(query->scratch, first->tid, 0, ' ');
    return scratch_cell(query);
}

static struct ls_cell code_address(const struct ls_c2c_query *query)
{
    return ls_c2c_address_cell(site_of(query)->ip);
}

/* A load's latency counts towards one mean only: that of the first of these traits that it has. */
static uint64_t latency_trait(uint64_t traits)
{
    static const uint64_t order[] = {LS_TRAIT(REMOTE_HITM), LS_TRAIT(LOCAL_HITM),
                                     LS_TRAIT(REMOTE_PEER), LS_TRAIT(LOCAL_PEER), LS_TRAIT(LOAD)};
    for (size_t i = 0; i < LS_COUNT(order); i++)
        if (traits & order[i])
            return order[i];
    return 0;
}

static struct ls_cell mean(const struct ls_c2c_query *query)
{
    const struct ls_c2c_row *row = row_of(query);
    uint64_t weight = 0;
    uint64_t loads = 0;
    for (size_t i = 0; i < row->tally_count; i++) {
        if (latency_trait(row->tallies[i]->key.traits) == query->traits) {
            weight += row->tallies[i]->weight;
            loads += row->tallies[i]->timed;
        }
    }
    return (struct ls_cell){LS_CELL_REAL, .real = loads ? (double)weight / (double)loads : 0};
}

static uint64_t cpu_word(const struct ls_c2c_row *row, size_t word)
{
    uint64_t cpus = 0;
    for (size_t i = 0; i < row->tally_count; i++)
        cpus |= row->tallies[i]->cpus[word];
    return cpus;
}

static struct ls_cell cpu_count(const struct ls_c2c_query *query)
{
    uint64_t cpus = 0;
    for (size_t word = 0; word < query->c2c->cpu_words; word++)
        cpus += __builtin_popcountll(cpu_word(row_of(query), word));
    return ls_count_cell(cpus);
}

static struct ls_cell symbol(const struct ls_c2c_query *query)
{
    const struct ls_c2c_site *site = site_of(query);
    char level = ls_key_level(site->mode);
    if (site->symbol) {
        ls_text_bytes(query->scratch, (char[]){'[', level, ']', ' '}, MODE_WIDTH);
        ls_text_put(query->scratch, site->symbol);
    } else {
        ls_key_put_address(query->scratch, level, site->address);
    }
    return scratch_cell(query);
}

static struct ls_cell object(const struct ls_c2c_query *query)
{
    const struct ls_timeline *timeline = query->c2c->session->timeline;
    uint32_t file = timeline->mappings.items[site_of(query)->mapping].file;
    return ls_string_cell(file ? timeline->files.items[file].short_name : "[unknown]");
}

static struct ls_cell source(const struct ls_c2c_query *query)
{
    return ls_string_cell(site_of(query)->source);
}

static struct ls_cell data(const struct ls_c2c_query *query)
{
    const char *name = row_of(query)->data;
    return name ? ls_string_cell(name) : (struct ls_cell){LS_CELL_EMPTY};
}

/* Fills `cpus` with those of the row that are in a node, and returns how many they are. */
static size_t cpus_in_node(const struct ls_c2c_query *query, size_t node, uint64_t *cpus)
{
    const struct ls_machine *machine = &query->c2c->session->capture->machine;
    size_t found = 0;
    for (size_t word = 0; word < query->c2c->cpu_words; word++) {
        cpus[word] = 0;
        for (uint64_t left = cpu_word(row_of(query), word); left; left &= left - 1) {
            size_t cpu = word * 64 + __builtin_ctzll(left);
            if ((cpu < machine->cpus.count ? (size_t)machine->cpus.items[cpu].node : 0) == node) {
                cpus[word] |= LS_BIT(cpu % 64);
                found++;
            }
        }
    }
    return found;
}

static void put_node_share(const struct ls_c2c_query *query, size_t node, uint64_t traits)
{
    const struct ls_c2c_row *row = row_of(query);
    uint64_t part = 0;
    for (size_t i = 0; i < row->tally_count; i++) {
        const struct ls_c2c_tally *tally = row->tallies[i];
        if (tally->key.node == node)
            part += tally->count * __builtin_popcountll(tally->key.traits & traits);
    }
    uint64_t whole = ls_c2c_row_count(row, traits);
    if (whole)
        ls_text_printf(query->scratch, " %5.1f%%", percent(part, whole));
    else
        ls_text_put(query->scratch, "    n/a");
}

static struct ls_cell cpu_nodes(const struct ls_c2c_query *query)
{
    const struct ls_c2c *c2c = query->c2c;
    const struct ls_machine *machine = &c2c->session->capture->machine;
    unsigned detail = c2c->options.node_detail;
    struct ls_text *text = query->scratch;
    const char *separator = "";

    for (size_t node = 0; node < machine->nodes.count; node++) {
        uint64_t cpus[LS_MAX_CPUS / 64];
        size_t found = cpus_in_node(query, node, cpus);
        if (!found) {
            ls_text_repeat(text, ' ', detail == LS_C2C_NODE_SHARES ? NODE_SHARES_WIDTH : 0);
            continue;
        }
        ls_text_put(text, separator);
        separator = " ";
        ls_text_unsigned(text, machine->nodes.items[node].id, 2, ' ');
        if (detail == LS_C2C_NODE_IDS)
            continue;
        ls_text_char(text, '{');
        if (detail == LS_C2C_NODE_SHARES) {
            ls_text_unsigned(text, found, 2, ' ');
            put_node_share(query, node, c2c->contention);
            put_node_share(query, node, LS_TRAIT(STORE));
        } else {
            ls_c2c_put_bit_list(cpus, c2c->cpu_words, text);
        }
        ls_text_char(text, '}');
    }
    return scratch_cell(query);
}

/* A width of 0 is measured for each line. */
static const struct ls_c2c_column columns[] = {
    {{"percent_rmt_hitm", "RmtHitm", "HITM", 7}, share, LS_TRAIT(REMOTE_HITM), LS_C2C_IF_HITM},
    {{"percent_lcl_hitm", "LclHitm", "HITM", 7}, share, LS_TRAIT(LOCAL_HITM), LS_C2C_IF_HITM},
    {{"percent_rmt_peer", "Rmt", "Peer Snoop", 7}, share, LS_TRAIT(REMOTE_PEER), LS_C2C_IF_PEER},
    {{"percent_lcl_peer", "Lcl", "Peer Snoop", 7}, share, LS_TRAIT(LOCAL_PEER), LS_C2C_IF_PEER},
    {{"percent_stores_l1hit", "L1 Hit", "Store Refs", 7}, share, LS_TRAIT(STORE_L1_HIT)},
    {{"percent_stores_l1miss", "L1 Miss", "Store Refs", 7}, share, LS_TRAIT(STORE_L1_MISS)},
    {{"percent_stores_na", "N/A", "Store Refs", 7}, share, LS_TRAIT(STORE_NO_LEVEL)},
    {{"offset", "Offset", "Data address", 18}, offset},
    {{"offset_node", "Node", "Data address", 4}, memory_nodes},
    {{"dcacheline_count", "PA cnt", "Data address", 6}, physical_lines},
    {{"pid", "Pid", nullptr, 7}, pid, 0, LS_C2C_IF_PID},
    {{"tid", "Tid"}, thread, 0, LS_C2C_IF_TID},
    {{"iaddr", "Code address", nullptr, 18}, code_address, 0, LS_C2C_IF_IP},
    {{"mean_rmt", "rmt hitm", "cycles", 8}, mean, LS_TRAIT(REMOTE_HITM), LS_C2C_IF_HITM},
    {{"mean_lcl", "lcl hitm", "cycles", 8}, mean, LS_TRAIT(LOCAL_HITM), LS_C2C_IF_HITM},
    {{"mean_rmt_peer", "rmt peer", "cycles", 8}, mean, LS_TRAIT(REMOTE_PEER), LS_C2C_IF_PEER},
    {{"mean_lcl_peer", "lcl peer", "cycles", 8}, mean, LS_TRAIT(LOCAL_PEER), LS_C2C_IF_PEER},
    {{"mean_load", "load", "cycles", 8}, mean, LS_TRAIT(LOAD)},
    {{"tot_recs", "records", "Total", 7}, count, LS_TRAITS_LOAD_LEVEL | LS_TRAITS_STORE_LEVEL},
    {{"cpucnt", "cnt", "cpu", 8}, cpu_count},
    {{"symbol", "Symbol"}, symbol, 0, LS_C2C_IF_IP},
    {{"dso", "Object", "Shared"}, object, 0, LS_C2C_IF_DSO},
    {{"cl_srcline", "Source:Line"}, source, 0, LS_C2C_IF_SOURCE},
    {{"node", "Node", nullptr, -4}, cpu_nodes},
    {{"data", "Data", nullptr, -4}, data, 0, LS_C2C_IF_DATA},
};

/* The room that perf gives a row's text in a measured column. */
static size_t room_for(const struct ls_c2c_column *column, const struct ls_c2c_query *query)
{
    const struct ls_c2c_site *site = site_of(query);
    if (column->cell == symbol)
        return MODE_WIDTH + (site->symbol ? strlen(site->symbol) : strlen("0x") + ADDRESS_DIGITS);
    query->scratch->length = 0;
    size_t length = column->cell(query).text.length;
    if (column->cell == source)
        return LS_MAX(length, strlen(column->column.title));
    return column->cell == object && !site->symbol ? LS_MAX(length, ADDRESS_DIGITS) : length;
}

static int measure(const struct ls_c2c_column *column, struct ls_c2c_query *query, size_t most)
{
    const struct ls_c2c_line *line = line_of(query);
    size_t width = 0;
    for (query->row = 0; query->row < line->row_count + line->quiet_count; query->row++) {
        size_t room = room_for(column, query);
        width = LS_MAX(width, room);
    }
    return (int)LS_MIN(width, most);
}

static const char *node_title(const struct ls_c2c_options *options)
{
    if (options->node_detail != LS_C2C_NODE_SHARES)
        return options->node_detail == LS_C2C_NODE_IDS ? "Node" : "Node{cpu list}";
    return options->display == LS_C2C_PEER ? "Node{cpus %peers %stores}"
                                           : "Node{cpus %hitms %stores}";
}

/* Lines are mostly asked for in order. Each step fetches what the next one reads. */
[[gnu::always_inline]] static inline void fetch_ahead(const struct ls_c2c *c2c, size_t line)
{
    if (line + 3 >= c2c->lines.count)
        return;
    const struct ls_c2c_line *lines = c2c->lines.items + line;
    __builtin_prefetch(lines[3].rows);
    __builtin_prefetch(&lines[3].rows->spread.nodes);
    __builtin_prefetch(lines[2].rows->tallies);
    __builtin_prefetch(lines[2].rows->data);
    __builtin_prefetch(lines[2].rows->spread.nodes);
    const struct ls_c2c_tally *tally = lines[1].rows->tallies[0];
    __builtin_prefetch(tally);
    __builtin_prefetch(&tally->first);
    __builtin_prefetch(tally->cpus);
}

void ls_c2c_bare_offset_table(const struct ls_c2c *c2c, size_t line, struct ls_c2c_table *table)
{
    size_t rows = line < c2c->lines.count ? c2c->lines.items[line].row_count : 0;
    ls_c2c_table_init(table, c2c, columns, LS_COUNT(columns), rows);
    table->line = line;
    fetch_ahead(c2c, line);
}

void ls_c2c_offset_table(const struct ls_c2c *c2c, size_t line, bool full_symbols,
                         struct ls_c2c_table *table)
{
    ls_c2c_bare_offset_table(c2c, line, table);

    LS_AUTO(ls_text_free) struct ls_text scratch = {};
    struct ls_c2c_query query = {c2c, line, .scratch = &scratch};
    for (size_t i = 0; i < table->table.column_count; i++) {
        const struct ls_c2c_column *definition = table->definitions[i];
        struct ls_table_column *column = &table->columns[i];
        bool limited = !full_symbols && (definition->cell == symbol || definition->cell == source);
        if (!column->width)
            column->width = -measure(definition, &query, limited ? MOST_NAME_WIDTH : UINT16_MAX);
        else if (definition->cell == memory_nodes)
            column->width = LS_MAX(column->width, (int)c2c->node_list_width);
        else if (definition->cell == cpu_nodes)
            column->title = node_title(&c2c->options);
    }
}
