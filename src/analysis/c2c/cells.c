#include "analysis/c2c/cells.h"

static bool is_present(const struct ls_c2c *c2c, const struct ls_c2c_column *column)
{
    switch (column->need) {
    case LS_C2C_ALWAYS:
        break;
    case LS_C2C_IF_HITM:
        return c2c->options.display != LS_C2C_PEER;
    case LS_C2C_IF_PEER:
        return c2c->options.display == LS_C2C_PEER;
    case LS_C2C_IF_COUNTED:
        return ls_traits_sum(c2c->totals, column->traits);
    case LS_C2C_IF_PID:
        return c2c->keys & LS_C2C_BY_PID;
    case LS_C2C_IF_TID:
        return c2c->keys & LS_C2C_BY_TID;
    case LS_C2C_IF_IP:
        return c2c->keys & LS_C2C_BY_IP;
    case LS_C2C_IF_DSO:
        return c2c->keys & (LS_C2C_BY_IP | LS_C2C_BY_DSO);
    case LS_C2C_IF_SOURCE:
        return !c2c->options.no_source;
    case LS_C2C_IF_DATA:
        return c2c->has_data_names;
    }
    return true;
}

static struct ls_cell make_cell(const struct ls_table *table, unsigned, size_t row, size_t column,
                                struct ls_text *scratch)
{
    const struct ls_c2c_table *own = table->data;
    const struct ls_c2c_column *definition = own->definitions[column];
    return definition->cell(
        &(struct ls_c2c_query){own->c2c, own->line, row, definition->traits, scratch});
}

void ls_c2c_table_init(struct ls_c2c_table *table, const struct ls_c2c *c2c,
                       const struct ls_c2c_column *columns, size_t column_count, size_t row_count)
{
    size_t count = 0;
    for (size_t i = 0; i < column_count; i++) {
        if (is_present(c2c, &columns[i])) {
            table->columns[count] = columns[i].column;
            table->definitions[count++] = &columns[i];
        }
    }
    table->table = (struct ls_table){table->columns, count, row_count, make_cell, table};
    table->c2c = c2c;
    table->line = 0;
}
