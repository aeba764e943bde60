/* Names the data of the rows that are shown. */
#include "analysis/c2c/stages.h"

#include "analysis/data/data_names.h"
#include "base/pool.h"

enum {
    LINES_A_TASK = 256,
};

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

static struct ls_error *name_lines(void *context, unsigned worker, size_t task)
{
    const struct ls_c2c *c2c = context;
    size_t end = LS_MIN((task + 1) * LINES_A_TASK, c2c->lines.count);
    for (size_t i = task * LINES_A_TASK; i < end; i++)
        for (size_t row = 0; row < c2c->lines.items[i].row_count; row++)
            LS_TRY(name_row(c2c, worker, &c2c->lines.items[i].rows[row]));
    return nullptr;
}

struct ls_error *ls_c2c_name_data(struct ls_c2c *c2c)
{
    size_t tasks = (c2c->lines.count + LINES_A_TASK - 1) / LINES_A_TASK;
    LS_TRY(ls_parallel_for(c2c->session->threads, tasks, name_lines, c2c));
    for (unsigned i = 0; i < c2c->session->threads; i++)
        c2c->has_data_names |= c2c->workers[i].named_data;
    return nullptr;
}
