/*
 * Names each distinct code address of the shown lines once. Quiet rows are named too, because they
 * set the widths of perf's columns.
 */
#include "analysis/c2c/stages.h"

static struct ls_error *name_site(const struct ls_c2c *c2c, unsigned worker, size_t index)
{
    struct ls_c2c_site *site = ls_hash_at(&c2c->sites, index);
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

static struct ls_error *join_sites(struct ls_c2c *c2c, const struct ls_hash *met)
{
    for (size_t i = 0; i < met->count; i++) {
        struct ls_c2c_met_site *own = ls_hash_at(met, i);
        struct ls_c2c_site *site = ls_hash_put(&c2c->sites, own);
        LS_NEED(site);
        own->joined = ls_hash_index(&c2c->sites, site);
    }
    return nullptr;
}

static struct ls_error *renumber_sites(const struct ls_c2c *c2c, unsigned, size_t index)
{
    const struct ls_c2c_line *line = &c2c->lines.items[index];
    const struct ls_hash *met = &c2c->workers[line->builder].sites;
    for (size_t i = 0; i < line->row_count + line->quiet_count; i++) {
        const struct ls_c2c_met_site *site = ls_hash_at(met, line->rows[i].site);
        line->rows[i].site = (uint32_t)site->joined;
    }
    return nullptr;
}

struct ls_error *ls_c2c_name_sites(struct ls_c2c *c2c)
{
    static_assert(offsetof(struct ls_c2c_site, symbol) == offsetof(struct ls_c2c_met_site, joined));
    c2c->sites = ls_hash_of(offsetof(struct ls_c2c_site, symbol), sizeof(struct ls_c2c_site));
    for (unsigned i = 0; i < c2c->session->threads; i++)
        LS_TRY(join_sites(c2c, &c2c->workers[i].sites));
    LS_TRY(ls_c2c_for_each(c2c, c2c->lines.count, renumber_sites));
    if (!(c2c->keys & (LS_C2C_BY_IP | LS_C2C_BY_DSO)))
        return nullptr;
    return ls_c2c_for_each(c2c, c2c->sites.count, name_site);
}
