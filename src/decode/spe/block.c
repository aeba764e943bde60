#include "decode/spe/block.h"

static_assert(LS_SPE_BLOCK_RECORDS <= UINT8_MAX + 1, "a byte names a row");

void ls_spe_block_start(struct ls_spe_block *block, struct ls_spe_carry carry)
{
    uint64_t context = carry.values[LS_SPE_CARRIED_CONTEXT];
    block->tally =
        (struct ls_spe_tally){.context = context, .clock = carry.values[LS_SPE_CARRIED_CLOCK]};
    block->last_stint = 0;
    block->stints[0] = (struct ls_spe_stint){.context = context, .last_context = context};
}

struct ls_spe_carry ls_spe_block_carry(const struct ls_spe_block *block)
{
    return (struct ls_spe_carry){{
        [LS_SPE_CARRIED_CONTEXT] = block->stints[block->last_stint].last_context,
        [LS_SPE_CARRIED_CLOCK] = block->tally.clock,
    }};
}

static void keep_cells(uint64_t *column, const uint8_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        column[i] = column[rows[i]];
}

void ls_spe_block_keep(struct ls_spe_block *block, const uint8_t *rows, size_t count)
{
    if (count == block->tally.rows)
        return;
    block->tally.rows = count;
    for (size_t field = 0; field < LS_SPE_FIELDS; field++)
        keep_cells(block->fields[field], rows, count);
    keep_cells(block->clocks, rows, count);
    keep_cells(block->indices, rows, count);
    for (size_t stint = 0, row = 0; stint <= block->last_stint; stint++) {
        while (row < count && rows[row] < block->stints[stint].first_row)
            row++;
        block->stints[stint].first_row = row;
    }
}
