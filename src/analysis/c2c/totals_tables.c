/* The columns of the two tables of totals. */
#include "analysis/c2c/cells.h"

static struct ls_cell total(const struct ls_c2c_query *query)
{
    return ls_count_cell(ls_traits_sum(query->c2c->totals, query->traits));
}

static struct ls_cell share_of_misses(const struct ls_c2c_query *query)
{
    return ls_c2c_share_cell(total(query).count,
                             ls_traits_sum(query->c2c->totals, LS_TRAITS_LLC_MISS));
}

static struct ls_cell unmapped(const struct ls_c2c_query *query)
{
    return ls_count_cell(query->c2c->unmapped);
}

static struct ls_cell shared(const struct ls_c2c_query *query)
{
    return ls_count_cell(ls_traits_sum(query->c2c->shared, query->traits));
}

static struct ls_cell shared_lines(const struct ls_c2c_query *query)
{
    return ls_count_cell(query->c2c->shared_lines);
}

static const struct ls_c2c_column total_columns[] = {
    {{"records", "Total records"}, total, LS_TRAIT(ANY)},
    {{"locks", "Locked Load/Store Operations"}, total, LS_TRAIT(LOCKED)},
    {{"loads", "Load Operations"}, total, LS_TRAIT(LOAD)},
    {{"ld_uncache", "Loads - uncacheable"}, total, LS_TRAIT(LOAD_UNCACHED)},
    {{"ld_io", "Loads - IO"}, total, LS_TRAIT(LOAD_IO)},
    {{"ld_miss", "Loads - Miss"}, total, LS_TRAIT(LOAD_MISS)},
    {{"ld_noadrs", "Loads - no mapping"}, total, LS_TRAIT(LOAD_NO_ADDRESS)},
    {{"ld_fbhit", "Load Fill Buffer Hit"}, total, LS_TRAIT(FILL_BUFFER)},
    {{"ld_l1hit", "Load L1D hit"}, total, LS_TRAIT(L1)},
    {{"ld_l2hit", "Load L2D hit"}, total, LS_TRAIT(L2)},
    {{"ld_llchit", "Load LLC hit"}, total, LS_TRAIT(LLC) | LS_TRAIT(LOCAL_HITM)},
    {{"lcl_hitm", "Load Local HITM"}, total, LS_TRAIT(LOCAL_HITM)},
    {{"rmt_hitm", "Load Remote HITM"}, total, LS_TRAIT(REMOTE_HITM)},
    {{"rmt_hit", "Load Remote HIT"}, total, LS_TRAIT(REMOTE_HIT)},
    {{"dram_lcl", "Load Local DRAM"}, total, LS_TRAIT(LOCAL_DRAM)},
    {{"dram_rmt", "Load Remote DRAM"}, total, LS_TRAIT(REMOTE_DRAM)},
    {{"ld_excl", "Load MESI State Exclusive"}, total, LS_TRAIT(DRAM_EXCLUSIVE)},
    {{"ld_shared", "Load MESI State Shared"}, total, LS_TRAIT(DRAM_SHARED)},
    {{"llc_misses", "Load LLC Misses"}, total, LS_TRAITS_LLC_MISS},
    {{"blk_data", "Load access blocked by data"}, total, LS_TRAIT(BLOCKED_BY_DATA)},
    {{"blk_addr", "Load access blocked by address"}, total, LS_TRAIT(BLOCKED_BY_ADDRESS)},
    {{"lcl_peer", "Load HIT Local Peer"}, total, LS_TRAIT(LOCAL_PEER)},
    {{"rmt_peer", "Load HIT Remote Peer"}, total, LS_TRAIT(REMOTE_PEER)},
    {{"percent_dram_lcl", "LLC Misses to Local DRAM"}, share_of_misses, LS_TRAIT(LOCAL_DRAM)},
    {{"percent_dram_rmt", "LLC Misses to Remote DRAM"}, share_of_misses, LS_TRAIT(REMOTE_DRAM)},
    {{"percent_rmt_hit", "LLC Misses to Remote cache (HIT)"},
     share_of_misses,
     LS_TRAIT(REMOTE_HIT)},
    {{"percent_rmt_hitm", "LLC Misses to Remote cache (HITM)"},
     share_of_misses,
     LS_TRAIT(REMOTE_HITM)},
    {{"stores", "Store Operations"}, total, LS_TRAIT(STORE)},
    {{"st_uncache", "Store - uncacheable"}, total, LS_TRAIT(STORE_UNCACHED)},
    {{"st_noadrs", "Store - no mapping"}, total, LS_TRAIT(STORE_NO_ADDRESS)},
    {{"stores_l1hit", "Store L1D Hit"}, total, LS_TRAIT(STORE_L1_HIT)},
    {{"stores_l1miss", "Store L1D Miss"}, total, LS_TRAIT(STORE_L1_MISS)},
    {{"stores_na", "Store No available memory level"}, total, LS_TRAIT(STORE_NO_LEVEL)},
    {{"nomap", "No Page Map Rejects"}, unmapped},
    {{"noparse", "Unable to parse data source"}, total, LS_TRAIT(NOT_MEMORY)},
    {{"ld_l0hit", "Load L0 hit"}, total, LS_TRAIT(L0), LS_C2C_IF_COUNTED},
    {{"ld_l2mhbhit", "Load L2 Miss Buffer Hit"},
     total,
     LS_TRAIT(L2_MISS_BUFFER),
     LS_C2C_IF_COUNTED},
    {{"ld_mschit", "Load Memory-side Cache Hit"},
     total,
     LS_TRAIT(MEMORY_SIDE_CACHE),
     LS_C2C_IF_COUNTED},
    {{"ld_cxl", "Load CXL"}, total, LS_TRAIT(CXL), LS_C2C_IF_COUNTED},
    {{"ld_pmem", "Load PMEM"}, total, LS_TRAIT(PMEM), LS_C2C_IF_COUNTED},
};

static const struct ls_c2c_column shared_columns[] = {
    {{"lines", "Total Shared Cache Lines"}, shared_lines},
    {{"loads", "Load HITs on shared lines"}, shared, LS_TRAIT(LOAD)},
    {{"ld_fbhit", "Fill Buffer Hits on shared lines"}, shared, LS_TRAIT(FILL_BUFFER)},
    {{"ld_l1hit", "L1D hits on shared lines"}, shared, LS_TRAIT(L1)},
    {{"ld_l2hit", "L2D hits on shared lines"}, shared, LS_TRAIT(L2)},
    {{"ld_llchit", "LLC hits on shared lines"}, shared, LS_TRAIT(LLC) | LS_TRAIT(LOCAL_HITM)},
    {{"tot_peer", "Load hits on peer cache or nodes"}, shared, LS_TRAITS_PEER},
    {{"locks", "Locked Access on shared lines"}, shared, LS_TRAIT(LOCKED)},
    {{"blocked", "Blocked Access on shared lines"},
     shared,
     LS_TRAIT(BLOCKED_BY_DATA) | LS_TRAIT(BLOCKED_BY_ADDRESS)},
    {{"stores", "Store HITs on shared lines"}, shared, LS_TRAIT(STORE)},
    {{"stores_l1hit", "Store L1D hits on shared lines"}, shared, LS_TRAIT(STORE_L1_HIT)},
    {{"stores_na", "Store No available memory level"}, shared, LS_TRAIT(STORE_NO_LEVEL)},
    {{"merged", "Total Merged records"}, shared, LS_TRAITS_HITM | LS_TRAIT(STORE)},
};

void ls_c2c_totals_table(const struct ls_c2c *c2c, struct ls_c2c_table *table)
{
    static_assert(LS_COUNT(total_columns) <= LS_C2C_MOST_COLUMNS, "the widest table must fit");
    ls_c2c_table_init(table, c2c, total_columns, LS_COUNT(total_columns), 1);
}

void ls_c2c_shared_table(const struct ls_c2c *c2c, struct ls_c2c_table *table)
{
    ls_c2c_table_init(table, c2c, shared_columns, LS_COUNT(shared_columns), 1);
}
