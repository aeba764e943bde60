/*
 * Names each distinct code address of the shown lines once. Quiet rows are named too, because they
 * set the widths of perf's columns.
 */
#include "analysis/c2c/stages.h"

#include "base/pool.h"

enum {
    SITES_A_TASK = 2048,
};

static struct ls_error *name_site(const struct ls_c2c *c2c, unsigned worker,
                                  struct ls_c2c_site *site)
{
    struct ls_names *names = c2c->session->names;
    struct ls_name name = ls_names_find(names, worker, site->mapping, site->ip);
    site->address = name.map_address;
    site->symbol = name.id ? ls_names_text(names, name.id) : nullptr;
    if (c2c->options.no_source)
        return nullptr;

    struct ls_c2c_worker *own = &c2c->workers[worker];
    own->text.length = 0;
    ls_names_put_srcline(names, worker, site->mapping, site->ip, true, &own->text);
    LS_NEED(!own->text.failed);
    LS_NEED(site->source = ls_arena_copy(&own->arena, own->text.bytes, own->text.length));
    return nullptr;
}

static struct ls_error *name_sites(void *context, unsigned worker, size_t task)
{
    const struct ls_c2c *c2c = context;
    size_t end = LS_MIN((task + 1) * SITES_A_TASK, c2c->sites.count);
    for (size_t i = task * SITES_A_TASK; i < end; i++)
        LS_TRY(name_site(c2c, worker, ls_hash_at(&c2c->sites, i)));
    return nullptr;
}

struct ls_error *ls_c2c_name_sites(struct ls_c2c *c2c)
{
    c2c->sites = ls_hash_of(offsetof(struct ls_c2c_site, symbol), sizeof(struct ls_c2c_site));
    LS_FOR_EACH(line, &c2c->lines) {
        for (size_t i = 0; i < line->row_count + line->quiet_count; i++) {
            const struct ls_c2c_sample *first = line->rows[i].first;
            struct ls_c2c_site key = {first->ip, first->code_map, first->mode};
            struct ls_c2c_site *site = ls_hash_put(&c2c->sites, &key);
            LS_NEED(site);
            line->rows[i].site = (uint32_t)ls_hash_index(&c2c->sites, site);
        }
    }
    if (!(c2c->keys & (LS_C2C_BY_IP | LS_C2C_BY_DSO)))
        return nullptr;
    size_t tasks = (c2c->sites.count + SITES_A_TASK - 1) / SITES_A_TASK;
    return ls_parallel_for(c2c->session->threads, tasks, name_sites, c2c);
}
