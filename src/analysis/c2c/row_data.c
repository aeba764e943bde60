/* Names the data of the rows that are shown. */
#include "analysis/c2c/stages.h"

#include "analysis/data/data_names.h"

static struct ls_error *name_row(const struct ls_c2c *c2c, unsigned worker, struct ls_c2c_row *row)
{
    const struct ls_c2c_sample *first = row->first;
    struct ls_touch touch = {first->ip, first->addr, first->code_map, first->data_map,
                             .is_store = first->is_store};
    struct ls_datum datum = ls_data_find(c2c->session->data, worker, touch);
    if (!datum.variable && !datum.type)
        return nullptr;

    struct ls_c2c_worker *own = &c2c->workers[worker];
    own->text.length = 0;
    ls_datum_put(c2c->session->data, &datum, true, &own->text);
    LS_NEED(!own->text.failed);
    LS_NEED(row->data = ls_arena_copy(&own->arena, own->text.bytes, own->text.length));
    own->named_data = true;
    return nullptr;
}

static struct ls_error *name_line(const struct ls_c2c *c2c, unsigned worker, size_t index)
{
    const struct ls_c2c_line *line = &c2c->lines.items[index];
    for (size_t row = 0; row < line->row_count; row++)
        LS_TRY(name_row(c2c, worker, &line->rows[row]));
    return nullptr;
}

struct ls_error *ls_c2c_name_data(struct ls_c2c *c2c)
{
    LS_TRY(ls_c2c_for_each(c2c, c2c->lines.count, name_line));
    for (unsigned i = 0; i < c2c->session->threads; i++)
        c2c->has_data_names |= c2c->workers[i].named_data;
    return nullptr;
}
