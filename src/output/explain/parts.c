#include "output/explain/parts.h"

#include "base/hash.h"
#include "output/explain/words.h"

#include <inttypes.h>

enum {
    PARTS_SHOWN = 4,
    CHAINS_SHOWN = 2,
    CALLERS_SHOWN = 3,
    NAME_WIDTH = 28,
    THREAD_WIDTH = 16,
    FUNCTION_WIDTH = 56,
    FILE_WIDTH = 24,
    GAP = 2,
};

enum column {
    NAME,
    BYTES,
    SHARE,
    THREADS,
    COLUMNS
};

/* The threads that write, or only read, a part. */
struct row {
    const struct ls_part *part;
    const struct ls_accessor *accessor; /* the costliest of them */
    bool starts_part;
};

struct table {
    const struct ls_finding *finding;
    bool all;
    LS_VECTOR(struct row) rows;
    size_t widths[COLUMNS];
    struct ls_text cell;
    struct ls_text last_chain;
    unsigned chains;
};

static void table_free(struct table *table)
{
    ls_vector_free(&table->rows);
    ls_text_free(&table->cell);
    ls_text_free(&table->last_chain);
}

static const struct ls_accessor *costliest(const struct ls_part *part, bool writes)
{
    LS_FOR_EACH(accessor, &part->accessors)
        if (!!accessor->writes == writes)
            return accessor;
    return nullptr;
}

static bool outweighs(const struct ls_part *a, const struct ls_part *b)
{
    if (a->cost.weight != b->cost.weight)
        return a->cost.weight > b->cost.weight;
    return a->cost.samples != b->cost.samples ? a->cost.samples > b->cost.samples : a < b;
}

/* Stores may have no weight, so the costliest written part and slot are shown at any rank. */
static bool is_shown(const struct ls_finding *finding, const struct ls_part *part)
{
    size_t above = 0;
    bool is_top_writer = costliest(part, true);
    LS_FOR_EACH(other, &finding->parts) {
        if (!outweighs(other, part))
            continue;
        if (other->is_slot == part->is_slot && costliest(other, true))
            is_top_writer = false;
        if (++above >= PARTS_SHOWN && !is_top_writer)
            return false;
    }
    return true;
}

static bool add_rows(struct table *table, const struct ls_part *part)
{
    size_t start = table->rows.count;
    for (int writes = 1; writes >= 0; writes--) {
        LS_FOR_EACH(accessor, &part->accessors) {
            if (!!accessor->writes != writes)
                continue;
            if (!LS_PUSH(&table->rows, (struct row){part, accessor, table->rows.count == start}))
                return false;
            if (!table->all)
                break;
        }
    }
    return true;
}

static void put_thread(struct ls_text *text, const struct ls_accessor *accessor, bool with_id)
{
    if (accessor->thread)
        ls_put_name(text, accessor->thread, THREAD_WIDTH);
    else
        ls_text_put(text, accessor->tid < 0 ? "an unknown thread" : "thread");
    if (accessor->tid >= 0 && (with_id || !accessor->thread))
        ls_text_printf(text, " %d", accessor->tid);
}

static bool same_name(const struct ls_accessor *a, const struct ls_accessor *b)
{
    return a->thread && b->thread && !strcmp(a->thread, b->thread);
}

static bool has_namesake(const struct ls_finding *finding, const struct ls_accessor *accessor)
{
    LS_FOR_EACH(part, &finding->parts)
        LS_FOR_EACH(other, &part->accessors)
            if (other->tid != accessor->tid && same_name(other, accessor))
                return true;
    return false;
}

static bool same_role(const struct ls_accessor *a, const struct ls_accessor *b)
{
    return !a->writes == !b->writes;
}

/* A lower bound where accessors are sums, since their threads may be the same ones. */
static uint64_t count_threads(struct ls_text *text, const struct row *row, bool *have_one_name)
{
    LS_AUTO(ls_hash_free) struct ls_hash tids = ls_hash_of(sizeof(int64_t), sizeof(int64_t));
    uint64_t largest_sum = 0;
    LS_FOR_EACH(accessor, &row->part->accessors) {
        if (!same_role(accessor, row->accessor))
            continue;
        text->failed |= !ls_hash_put(&tids, &(int64_t){accessor->tid});
        largest_sum = LS_MAX(largest_sum, accessor->thread_count);
        *have_one_name &= same_name(accessor, row->accessor);
    }
    return LS_MAX(tids.count, largest_sum);
}

static void put_threads(struct ls_text *text, const struct table *table, const struct row *row)
{
    const struct ls_accessor *accessor = row->accessor;
    bool have_one_name = accessor->thread;
    uint64_t count = table->all ? accessor->thread_count : count_threads(text, row, &have_one_name);
    ls_text_put(text, accessor->writes ? "written by " : "read by ");
    if (count <= 1) {
        put_thread(text, accessor, has_namesake(table->finding, accessor));
    } else if (have_one_name) {
        ls_put_count(text, count);
        ls_text_char(text, ' ');
        ls_put_name(text, accessor->thread, THREAD_WIDTH);
        ls_text_put(text, " threads");
    } else {
        put_thread(text, accessor, false);
        ls_text_printf(text, " and %" PRIu64 " more", count - 1);
    }
}

static void put_part_name(struct ls_text *text, const struct ls_finding *finding,
                          const struct ls_part *part)
{
    bool is_clear = finding->objects.count == 1 && part->name && *part->name && *part->name != '[';
    const char *name = is_clear ? part->name : part->full_name;
    if (!name && finding->objects.count > 1)
        name = finding->objects.items[part->object].name;
    ls_put_name(text, name ? name : "", NAME_WIDTH);
}

static void put_cell(struct ls_text *text, const struct table *table, const struct row *row,
                     enum column column)
{
    const struct ls_finding *finding = table->finding;
    const struct ls_part *part = row->part;
    uint64_t total = ls_cost_amount(finding->total, finding->unit);
    if (column == THREADS)
        put_threads(text, table, row);
    else if (!row->starts_part)
        return;
    else if (column == NAME)
        put_part_name(text, finding, part);
    else if (column == SHARE && total)
        ls_put_share(text, (double)ls_cost_amount(part->cost, finding->unit) / (double)total);
    else if (column == BYTES && part->size > 1)
        ls_text_printf(text, "bytes %" PRIu64 "-%" PRIu64, part->offset,
                       part->offset + part->size - 1);
    else if (column == BYTES && (part->size || ls_is_sharing(finding->kind)))
        ls_text_printf(text, "byte %" PRIu64, part->offset);
}

static void put_site(struct ls_text *text, const struct ls_code_site *site)
{
    if (site->function) {
        ls_put_name(text, site->function, FUNCTION_WIDTH);
        ls_text_put(text, strchr(site->function, '(') ? "" : "()");
    } else if (site->in_file) {
        ls_put_name(text, site->file, FILE_WIDTH);
        ls_text_printf(text, "+0x%" PRIx64, site->in_file);
    } else {
        ls_text_printf(text, "0x%" PRIx64, site->ip);
    }
    if (site->line.path) {
        ls_text_char(text, ' ');
        ls_put_name(text, basename(site->line.path), FILE_WIDTH);
        ls_text_printf(text, ":%u", site->line.line);
    } else if (site->file && (site->function || !site->in_file)) {
        ls_text_put(text, " in ");
        ls_put_name(text, site->file, FILE_WIDTH);
    }
}

static void put_callers(struct ls_text *text, struct table *table,
                        const struct ls_accessor *accessor)
{
    size_t count =
        table->all ? accessor->caller_count : LS_MIN(accessor->caller_count, CALLERS_SHOWN);
    if (!count || (!table->all && table->chains == CHAINS_SHOWN))
        return;
    struct ls_text *chain = &table->cell;
    chain->length = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = chain->length;
        ls_text_put(chain, i ? " < " : "called from ");
        put_site(chain, &accessor->callers[i]);
        if (i && !table->all && chain->length > LS_SCREEN_WIDTH - LS_HANGING_INDENT) {
            chain->length = start;
            break;
        }
    }
    if (!table->all && !strcmp(ls_text_string(chain), ls_text_string(&table->last_chain)))
        return;
    table->chains++;
    table->last_chain.length = 0;
    ls_text_put(&table->last_chain, ls_text_string(chain));
    ls_put_paragraph(text, chain, LS_HANGING_INDENT, LS_HANGING_INDENT + GAP);
}

static void put_row(struct ls_text *text, struct table *table, const struct row *row)
{
    struct ls_text *line = &table->cell;
    line->length = 0;
    size_t end = 0;
    for (enum column column = 0; column < COLUMNS; column++) {
        size_t start = line->length;
        int width = (int)table->widths[column];
        put_cell(line, table, row, column);
        end = line->length;
        ls_text_align(line, start, column == SHARE ? width : -width);
        ls_text_repeat(line, ' ', width ? GAP : 0);
    }
    put_site(line, &row->accessor->site);
    if (line->length > LS_SCREEN_WIDTH - LS_FINDING_INDENT) {
        line->length = end;
        ls_put_paragraph(text, line, LS_FINDING_INDENT, LS_HANGING_INDENT);
        ls_text_put(line, "at ");
        put_site(line, &row->accessor->site);
        ls_put_paragraph(text, line, LS_HANGING_INDENT, LS_HANGING_INDENT + GAP);
    } else {
        ls_put_paragraph(text, line, LS_FINDING_INDENT, LS_HANGING_INDENT);
    }
    put_callers(text, table, row->accessor);
}

void ls_put_parts(struct ls_text *text, const struct ls_finding *finding, bool all)
{
    LS_AUTO(table_free) struct table table = {finding, all};
    size_t hidden = 0;
    LS_FOR_EACH(part, &finding->parts) {
        if (all || is_shown(finding, part))
            text->failed |= !add_rows(&table, part);
        else
            hidden++;
    }
    LS_FOR_EACH(row, &table.rows) {
        for (enum column column = 0; column < COLUMNS; column++) {
            table.cell.length = 0;
            put_cell(&table.cell, &table, row, column);
            table.widths[column] = LS_MAX(table.widths[column], table.cell.length);
        }
    }
    LS_FOR_EACH(row, &table.rows)
        put_row(text, &table, row);
    if (hidden) {
        ls_text_printf(text, "%*sand ", LS_FINDING_INDENT, "");
        ls_put_counted(text, hidden, "more part");
        ls_text_put(text, ", which --all shows\n");
    }
}
