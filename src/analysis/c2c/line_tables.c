/* The columns of the tables that have a row for each line. */
#include "analysis/c2c/cells.h"

static const struct ls_c2c_line *line_of(const struct ls_c2c_query *query)
{
    return &query->c2c->lines.items[query->row];
}

static struct ls_cell number(const struct ls_c2c_query *query)
{
    return ls_count_cell(query->row);
}

static struct ls_cell address(const struct ls_c2c_query *query)
{
    return ls_c2c_address_cell(line_of(query)->address);
}

static struct ls_cell nodes(const struct ls_c2c_query *query)
{
    return ls_string_cell(line_of(query)->spread.nodes);
}

static struct ls_cell physical_lines(const struct ls_c2c_query *query)
{
    return ls_count_cell(line_of(query)->spread.physical_lines);
}

static struct ls_cell share(const struct ls_c2c_query *query)
{
    const struct ls_c2c *c2c = query->c2c;
    return ls_c2c_share_cell(line_of(query)->contended,
                             ls_traits_sum(c2c->totals, c2c->contention));
}

static struct ls_cell count(const struct ls_c2c_query *query)
{
    return ls_count_cell(ls_traits_sum(line_of(query)->counts, query->traits));
}

static const struct ls_c2c_column line_columns[] = {
    {{"cl_idx", "Index", nullptr, 5}, number},
    {{"dcacheline", "Address", "Cacheline", 18}, address},
    {{"dcacheline_node", "Node", "Cacheline", 4}, nodes},
    {{"dcacheline_count", "PA cnt", "Cacheline", 6}, physical_lines},
    {{"percent_costly_snoop", "Hitm", "Tot", 7}, share, 0, LS_C2C_IF_HITM},
    {{"percent_costly_snoop", "Snoop", "Peer", 7}, share, 0, LS_C2C_IF_PEER},
    {{"tot_hitm", "Total", "Load Hitm", 7}, count, LS_TRAITS_HITM, LS_C2C_IF_HITM},
    {{"lcl_hitm", "LclHitm", "Load Hitm", 7}, count, LS_TRAIT(LOCAL_HITM), LS_C2C_IF_HITM},
    {{"rmt_hitm", "RmtHitm", "Load Hitm", 7}, count, LS_TRAIT(REMOTE_HITM), LS_C2C_IF_HITM},
    {{"tot_peer", "Total", "Load Peer", 7}, count, LS_TRAITS_PEER, LS_C2C_IF_PEER},
    {{"lcl_peer", "Local", "Load Peer", 7}, count, LS_TRAIT(LOCAL_PEER), LS_C2C_IF_PEER},
    {{"rmt_peer", "Remote", "Load Peer", 7}, count, LS_TRAIT(REMOTE_PEER), LS_C2C_IF_PEER},
    {{"tot_recs", "records", "Total", 7}, count, LS_TRAITS_LOAD_LEVEL | LS_TRAITS_STORE_LEVEL},
    {{"tot_loads", "Loads", "Total", 7}, count, LS_TRAITS_LOAD_LEVEL},
    {{"tot_stores", "Stores", "Total", 7}, count, LS_TRAIT(STORE)},
    {{"stores_l1hit", "L1Hit", "Stores", 7}, count, LS_TRAIT(STORE_L1_HIT)},
    {{"stores_l1miss", "L1Miss", "Stores", 7}, count, LS_TRAIT(STORE_L1_MISS)},
    {{"stores_na", "N/A", "Stores", 7}, count, LS_TRAIT(STORE_NO_LEVEL)},
    {{"ld_fbhit", "FB", "Core Load Hit", 7}, count, LS_TRAIT(FILL_BUFFER)},
    {{"ld_l1hit", "L1", "Core Load Hit", 7}, count, LS_TRAIT(L1)},
    {{"ld_l2hit", "L2", "Core Load Hit", 7}, count, LS_TRAIT(L2)},
    {{"ld_lclhit", "LclHit", "LLC Load Hit", 8}, count, LS_TRAIT(LLC)},
    {{"ld_lclhitm", "LclHitm", "LLC Load Hit", 7}, count, LS_TRAIT(LOCAL_HITM)},
    {{"ld_rmthit", "RmtHit", "RMT Load Hit", 8}, count, LS_TRAIT(REMOTE_HIT)},
    {{"ld_rmthitm", "RmtHitm", "RMT Load Hit", 7}, count, LS_TRAIT(REMOTE_HITM)},
    {{"dram_lcl", "Lcl", "Load Dram", 8}, count, LS_TRAIT(LOCAL_DRAM)},
    {{"dram_rmt", "Rmt", "Load Dram", 8}, count, LS_TRAIT(REMOTE_DRAM)},
    {{"ld_l0hit", "L0", "Load Hit", 8}, count, LS_TRAIT(L0), LS_C2C_IF_COUNTED},
    {{"ld_l2mhbhit", "L2MHB", "Load Hit", 8}, count, LS_TRAIT(L2_MISS_BUFFER), LS_C2C_IF_COUNTED},
    {{"ld_mschit", "MSC", "Load Hit", 8}, count, LS_TRAIT(MEMORY_SIDE_CACHE), LS_C2C_IF_COUNTED},
    {{"ld_cxl", "CXL", "Load Hit", 8}, count, LS_TRAIT(CXL), LS_C2C_IF_COUNTED},
    {{"ld_pmem", "PMEM", "Load Hit", 8}, count, LS_TRAIT(PMEM), LS_C2C_IF_COUNTED},
};

static const struct ls_c2c_column heading_columns[] = {
    {{"cl_num", "Num", nullptr, 5}, number},
    {{"cl_rmt_hitm", "Rmt", "HITM", 7}, count, LS_TRAIT(REMOTE_HITM), LS_C2C_IF_HITM},
    {{"cl_lcl_hitm", "Lcl", "HITM", 7}, count, LS_TRAIT(LOCAL_HITM), LS_C2C_IF_HITM},
    {{"cl_rmt_peer", "Rmt", "Peer", 7}, count, LS_TRAIT(REMOTE_PEER), LS_C2C_IF_PEER},
    {{"cl_lcl_peer", "Lcl", "Peer", 7}, count, LS_TRAIT(LOCAL_PEER), LS_C2C_IF_PEER},
    {{"cl_stores_l1hit", "L1 Hit", "Store Refs", 7}, count, LS_TRAIT(STORE_L1_HIT)},
    {{"cl_stores_l1miss", "L1 Miss", "Store Refs", 7}, count, LS_TRAIT(STORE_L1_MISS)},
    {{"cl_stores_na", "N/A", "Store Refs", 7}, count, LS_TRAIT(STORE_NO_LEVEL)},
    {{"dcacheline", "Address", nullptr, 18}, address},
};

void ls_c2c_line_table(const struct ls_c2c *c2c, struct ls_c2c_table *table)
{
    ls_c2c_table_init(table, c2c, line_columns, LS_COUNT(line_columns), c2c->lines.count);
    for (size_t i = 0; i < table->table.column_count; i++) {
        const struct ls_c2c_column *definition = table->definitions[i];
        const char **group = &table->columns[i].group;
        if (definition->cell == share && c2c->options.display == LS_C2C_LOCAL)
            *group = "Lcl";
        else if (definition->cell == share && c2c->options.display == LS_C2C_REMOTE)
            *group = "Rmt";
        else if (c2c->options.double_lines && *group && !strcmp(*group, "Cacheline"))
            *group = "Double-Cacheline";
    }
}

void ls_c2c_heading_table(const struct ls_c2c *c2c, struct ls_c2c_table *table)
{
    ls_c2c_table_init(table, c2c, heading_columns, LS_COUNT(heading_columns), c2c->lines.count);
}
