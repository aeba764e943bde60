/* The first pass: counts contended loads by line, and decides which lines are shown. */
#include "analysis/c2c/stages.h"
#include "base/align.h"

/* perf hides a line with less than this share of the contended loads. */
#define LEAST_SHARE 0.001

enum {
    LOOK_AHEAD = 16,
};

struct search {
    const struct ls_c2c *c2c;
    bool every_line;
    struct finder {
        alignas(LS_APART) struct ls_hash lines;
    } *finders;
};

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct search *search = context;
    bool every_line = search->every_line;
    uint16_t rows[LS_BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        rows[count] = (uint16_t)row;
        uint64_t word = batch->data_src[row];
        count += every_line ? ls_touches_memory(word, batch->addr[row])
                            : (word & LS_SRC_MAY_CONTEND) != 0;
    }
    if (!count)
        return nullptr;
    ls_batch_keep(batch, rows, count);
    ls_batch_locate(batch, LS_PLACE_COLUMNS);

    struct ls_hash *lines = &search->finders[worker].lines;
    struct ls_place places[LS_BATCH_ROWS];
    for (size_t row = 0; row < count; row++) {
        places[row] = ls_line_of(batch, row, search->c2c->line_bits);
        ls_hash_prefetch(lines, ls_hash_place(places[row]));
    }
    for (size_t row = 0; row < count; row++) {
        uint64_t word = batch->data_src[row];
        uint64_t traits = word & LS_SRC_MAY_CONTEND ? ls_traits_of(word, batch->addr[row]) : 0;
        bool shared = traits & (LS_TRAITS_HITM | LS_TRAITS_PEER);
        if (!shared && !every_line)
            continue;
        struct ls_c2c_found_line *line =
            ls_hash_put_hashed(lines, &places[row], ls_hash_place(places[row]));
        LS_NEED(line);
        line->shared |= shared;
        for (traits &= search->c2c->contention; traits; traits &= traits - 1)
            line->contended++;
    }
    return nullptr;
}

static struct ls_error *merge(struct ls_hash *into, const struct ls_hash *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const struct ls_c2c_found_line *part = ls_hash_at(from, i);
        if (i + LOOK_AHEAD < from->count)
            ls_hash_prefetch(into, ls_hash_place(part[LOOK_AHEAD].place));
        struct ls_c2c_found_line *line = ls_hash_put_hashed(into, part, ls_hash_place(part->place));
        LS_NEED(line);
        line->shared |= part->shared;
        line->contended += part->contended;
    }
    return nullptr;
}

static struct ls_error *choose_shown(struct ls_c2c *c2c, struct ls_hash *found)
{
    uint64_t total = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct ls_c2c_found_line *line = ls_hash_at(found, i);
        total += line->contended;
        c2c->shared_lines += line->shared;
    }
    if (c2c->options.show_all) {
        LS_NEED(LS_RESERVE(&c2c->lines, found->count));
        ls_prefer_huge_pages(c2c->lines.items, found->count * sizeof(*c2c->lines.items));
    }
    for (size_t i = 0; i < found->count; i++) {
        struct ls_c2c_found_line *line = ls_hash_at(found, i);
        bool matters = total && (double)line->contended / (double)total >= LEAST_SHARE;
        line->shown = LS_C2C_NOT_SHOWN;
        if (c2c->options.totals_only || !(matters || c2c->options.show_all))
            continue;
        line->shown = (uint32_t)c2c->lines.count;
        LS_NEED(LS_PUSH(&c2c->lines,
                        (struct ls_c2c_line){.place = line->place, .contended = line->contended}));
    }
    return nullptr;
}

struct ls_error *ls_c2c_find_lines(struct ls_c2c *c2c, struct ls_hash *found)
{
    unsigned threads = c2c->session->threads;
    ls_auto_free struct finder *finders = ls_calloc_apart(threads, sizeof(*finders));
    LS_NEED(finders);
    for (unsigned i = 0; i < threads; i++)
        finders[i].lines = ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_c2c_found_line));

    struct search search = {c2c, c2c->options.show_all && !c2c->options.totals_only, finders};
    struct ls_pass pass = {
        .stage = "Finding shared lines",
        .columns = LS_COLUMN(DATA_SRC) | ls_columns_to_decode(LS_PLACE_COLUMNS),
        .visit = visit,
        .context = &search,
        .skips_auxiliary = true,
    };
    struct ls_error *error = ls_session_scan(c2c->session, &pass);

    *found = finders[0].lines;
    for (unsigned i = 1; i < threads; i++) {
        if (!error)
            error = merge(found, &finders[i].lines);
        ls_hash_free(&finders[i].lines);
    }
    return error ? error : choose_shown(c2c, found);
}
