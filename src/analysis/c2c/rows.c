/* Joins all workers' tallies into each line's rows. */
#include "analysis/c2c/stages.h"

#include "base/sort.h"

uint64_t ls_c2c_row_count(const struct ls_c2c_row *row, uint64_t traits)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < row->tally_count; i++)
        for (uint64_t left = row->tallies[i]->key.traits & traits; left; left &= left - 1)
            sum += row->tallies[i]->count;
    return sum;
}

void ls_c2c_put_bit_list(const uint64_t *words, size_t word_count, struct ls_text *text)
{
    size_t start = text->length;
    size_t run_start = 0;
    for (size_t i = 0; i < word_count; i++) {
        for (uint64_t left = words[i]; left; left &= left - 1) {
            size_t bit = i * 64 + __builtin_ctzll(left);
            size_t next = bit + 1;
            if (!bit || !ls_bits(words[(bit - 1) / 64], (bit - 1) % 64, 1))
                run_start = bit;
            if (next / 64 < word_count && ls_bits(words[next / 64], next % 64, 1))
                continue;
            if (text->length > start)
                ls_text_char(text, ',');
            if (run_start < bit) {
                ls_text_unsigned(text, run_start, 0, ' ');
                ls_text_char(text, '-');
            }
            ls_text_unsigned(text, bit, 0, ' ');
        }
    }
}

static int compare_numbers(const void *left, const void *right)
{
    return LS_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Leaves the tallies' physical lines, each plus one, sorted in the worker's scratch. */
static struct ls_error *list_physical(const struct ls_c2c *c2c, struct ls_c2c_worker *own,
                                      struct ls_c2c_tally *const *tallies, size_t count)
{
    own->physical_lines.count = 0;
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ls_c2c_tally *tally = tallies[i];
        if (tally->physical && tally->physical != previous)
            LS_NEED(LS_PUSH(&own->physical_lines, previous = tally->physical));
        for (uint64_t at = tally->more_physical; at;) {
            const struct ls_c2c_physical *more =
                ls_hash_at(&c2c->workers[tally->worker].physical, at - 1);
            LS_NEED(LS_PUSH(&own->physical_lines, more->line));
            at = more->next;
        }
    }
    LS_SORT(&own->physical_lines, compare_numbers);
    return nullptr;
}

static struct ls_error *measure_spread(const struct ls_c2c *c2c, struct ls_c2c_worker *own,
                                       struct ls_c2c_tally *const *tallies, size_t count,
                                       struct ls_c2c_spread *spread)
{
    LS_TRY(list_physical(c2c, own, tallies, count));
    uint64_t nodes[LS_MAX_NODES / 64] = {};
    uint64_t previous = 0;
    *spread = (struct ls_c2c_spread){.nodes = "N/A"};
    LS_FOR_EACH(line, &own->physical_lines) {
        if (*line == previous)
            continue;
        previous = *line;
        spread->physical_lines++;
        int node =
            ls_machine_node_of(&c2c->session->capture->machine, (*line - 1) << c2c->line_bits);
        if (node >= 0 && node < LS_MAX_NODES)
            nodes[node / 64] |= LS_BIT(node % 64);
    }

    own->text.length = 0;
    ls_c2c_put_bit_list(nodes, LS_COUNT(nodes), &own->text);
    LS_NEED(!own->text.failed);
    if (own->text.length)
        LS_NEED(spread->nodes = ls_arena_copy(&own->arena, own->text.bytes, own->text.length));
    own->node_list_width = LS_MAX(own->node_list_width, own->text.length);
    return nullptr;
}

/* Equal for the tallies of one row. */
static inline int compare_keys(const struct ls_c2c_tally_key *a, const struct ls_c2c_tally_key *b)
{
    if (a->offset != b->offset)
        return LS_COMPARE(a->offset, b->offset);
    if (a->ip != b->ip)
        return LS_COMPARE(a->ip, b->ip);
    if (a->pid != b->pid)
        return LS_COMPARE(a->pid, b->pid);
    return a->tid != b->tid ? LS_COMPARE(a->tid, b->tid) : LS_COMPARE(a->dso, b->dso);
}

static inline int compare_tallies(const void *left, const void *right)
{
    const struct ls_c2c_tally_key *a = &(*(struct ls_c2c_tally *const *)left)->key;
    const struct ls_c2c_tally_key *b = &(*(struct ls_c2c_tally *const *)right)->key;
    int order = compare_keys(a, b);
    if (order)
        return order;
    return a->traits != b->traits ? LS_COMPARE(a->traits, b->traits) : LS_COMPARE(a->node, b->node);
}

static int compare_rows(const void *left, const void *right)
{
    const struct ls_c2c_row *a = left;
    const struct ls_c2c_row *b = right;
    if (a->tallies[0]->key.offset == b->tallies[0]->key.offset)
        for (size_t i = 0; i < LS_COUNT(a->rank); i++)
            if (a->rank[i] != b->rank[i])
                return LS_COMPARE(b->rank[i], a->rank[i]);
    return LS_COMPARE(a->tallies, b->tallies); /* they stand in the order of their keys */
}

static const struct ls_c2c_sample *first_sample(struct ls_c2c_tally *const *tallies, size_t count)
{
    const struct ls_c2c_sample *first = &tallies[0]->first;
    for (size_t i = 1; i < count; i++) {
        const struct ls_c2c_sample *other = &tallies[i]->first;
        if (other->when < first->when ||
            (other->when == first->when && other->order < first->order))
            first = other;
    }
    return first;
}

static size_t row_length(struct ls_c2c_tally *const *tallies, size_t left)
{
    size_t length = 1;
    while (length < left && !compare_keys(&tallies[0]->key, &tallies[length]->key))
        length++;
    return length;
}

/* Adds up the sorted tallies that several workers kept of one key. Returns how many are left. */
static uint32_t fold(const struct ls_c2c *c2c, struct ls_c2c_tally **tallies, size_t count)
{
    uint32_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (compare_tallies(&tallies[last], &tallies[i])) {
            tallies[++last] = tallies[i];
            continue;
        }
        struct ls_c2c_tally *sum = tallies[last];
        const struct ls_c2c_tally *part = tallies[i];
        sum->count += part->count;
        sum->timed += part->timed;
        sum->weight += part->weight;
        sum->period += part->period;
        for (size_t word = 0; word < c2c->cpu_words; word++)
            sum->cpus[word] |= part->cpus[word];
    }
    return last + 1;
}

static struct ls_error *note_site(struct ls_c2c_worker *own, struct ls_c2c_row *row)
{
    struct ls_c2c_met_site key = {row->first->ip, row->first->code_map, row->first->mode};
    const struct ls_c2c_met_site *site = ls_hash_put(&own->sites, &key);
    LS_NEED(site);
    row->site = (uint32_t)ls_hash_index(&own->sites, site);
    return nullptr;
}

static struct ls_error *add_row(const struct ls_c2c *c2c, struct ls_c2c_worker *own,
                                struct ls_c2c_line *line, struct ls_c2c_row *rows_end,
                                struct ls_c2c_tally **tallies, size_t count)
{
    struct ls_c2c_row row = {tallies, first_sample(tallies, count), (uint32_t)count};
    row.rank[0] = ls_c2c_row_count(&row, c2c->contention);
    if (c2c->options.display != LS_C2C_PEER)
        row.rank[1] = ls_c2c_row_count(&row, LS_TRAITS_HITM);
    LS_TRY(measure_spread(c2c, own, tallies, count, &row.spread));
    LS_TRY(note_site(own, &row));

    bool shown = row.rank[0] || ls_c2c_row_count(&row, LS_TRAIT(STORE));
    for (size_t i = 0; i < count; i++) {
        ls_traits_add(line->counts, tallies[i]->key.traits, tallies[i]->count);
        line->period += tallies[i]->period;
        tallies[i]->row = shown ? (uint64_t)(tallies - c2c->by_row) : LS_NO_CALL_ROW;
    }
    row.tally_count = fold(c2c, tallies, count);
    if (shown)
        line->rows[line->row_count++] = row;
    else
        *(rows_end - ++line->quiet_count) = row;
    return nullptr;
}

static struct ls_error *build_line(const struct ls_c2c *c2c, unsigned worker, size_t index)
{
    struct ls_c2c_worker *own = &c2c->workers[worker];
    struct ls_c2c_line *line = &c2c->lines.items[index];
    size_t start = index ? c2c->tally_ends[index - 1] : 0;
    size_t count = c2c->tally_ends[index] - start;
    struct ls_c2c_tally **tallies = c2c->by_row + start;
    if (!count)
        return ls_fail(LS_ERROR_INPUT, "%s changed while it was being read",
                       c2c->session->capture->path);
    line->builder = worker;
    line->address = first_sample(tallies, count)->addr >> c2c->line_bits << c2c->line_bits;
    LS_TRY(measure_spread(c2c, own, tallies, count, &line->spread));

    LS_NEED(ls_sort(tallies, count, sizeof(*tallies), compare_tallies));
    size_t rows = 0;
    for (size_t at = 0; at < count; at += row_length(tallies + at, count - at))
        rows++;
    LS_NEED(line->rows = ls_arena_array(&own->arena, rows, sizeof(*line->rows)));

    for (size_t at = 0, length; at < count; at += length) {
        length = row_length(tallies + at, count - at);
        LS_TRY(add_row(c2c, own, line, line->rows + rows, tallies + at, length));
    }
    qsort(line->rows, line->row_count, sizeof(*line->rows), compare_rows);
    return nullptr;
}

/* A counting sort. */
static struct ls_error *group_by_line(struct ls_c2c *c2c)
{
    size_t *ends = c2c->tally_ends = calloc(c2c->lines.count + 1, sizeof(*ends));
    LS_NEED(ends);
    for (unsigned worker = 0; worker < c2c->session->threads; worker++) {
        const struct ls_hash *tallies = &c2c->workers[worker].tallies;
        for (size_t i = 0; i < tallies->count; i++)
            ends[((const struct ls_c2c_tally *)ls_hash_at(tallies, i))->key.line + 1]++;
    }
    for (size_t i = 0; i < c2c->lines.count; i++)
        ends[i + 1] += ends[i];
    LS_NEED(c2c->by_row = calloc(ends[c2c->lines.count] + 1, sizeof(*c2c->by_row)));

    for (unsigned worker = 0; worker < c2c->session->threads; worker++) {
        const struct ls_hash *tallies = &c2c->workers[worker].tallies;
        for (size_t i = 0; i < tallies->count; i++) {
            struct ls_c2c_tally *tally = ls_hash_at(tallies, i);
            tally->worker = worker;
            c2c->by_row[ends[tally->key.line]++] = tally;
        }
    }
    return nullptr;
}

static uint64_t row_of_tally(void *context, unsigned worker, uint64_t index)
{
    const struct ls_c2c *c2c = context;
    const struct ls_c2c_tally *tally = ls_hash_at(&c2c->workers[worker].tallies, index);
    return tally->row;
}

struct ls_error *ls_c2c_build_rows(struct ls_c2c *c2c)
{
    unsigned threads = c2c->session->threads;
    for (unsigned i = 0; i < threads; i++)
        c2c->workers[i].sites =
            ls_hash_of(offsetof(struct ls_c2c_met_site, joined), sizeof(struct ls_c2c_met_site));
    LS_TRY(group_by_line(c2c));
    LS_TRY(ls_c2c_for_each(c2c, c2c->lines.count, build_line));

    for (unsigned i = 0; i < threads; i++)
        c2c->node_list_width = LS_MAX(c2c->node_list_width, c2c->workers[i].node_list_width);
    return c2c->chains ? ls_call_chains_merge(c2c->chains, row_of_tally, c2c) : nullptr;
}
