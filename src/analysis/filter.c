#include "analysis/filter.h"

#include "analysis/name_list.h"
#include "analysis/session.h"
#include "analysis/time_ranges.h"
#include "capture/features.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SYMBOL_CACHE_BITS = 12,
};

struct number_list {
    LS_VECTOR(struct ls_range) ranges;
};

struct symbol_verdict {
    uint64_t ip;
    uint32_t mapping; /* 0 in an unused entry */
    bool wanted;
};

struct ls_filter {
    struct ls_session *session;
    unsigned active; /* a bit for each row of `tests` */
    uint64_t columns;
    struct ls_time_ranges times;
    struct number_list cpus;
    struct number_list pids;
    struct number_list tids;
    struct ls_name_list comms;
    struct ls_name_list dsos;
    struct ls_name_list symbols;
    bool *wanted_comms; /* by id */
    bool *wanted_files;
    struct symbol_verdict *verdicts; /* a cache for each worker */
};

static struct ls_error *parse_numbers(const char *option, const char *text,
                                      struct number_list *list)
{
    const char *at = text;
    for (struct ls_range range; ls_range_next(&at, &range);)
        LS_NEED(LS_PUSH(&list->ranges, range));
    if (*at || !list->ranges.count)
        return ls_fail(LS_ERROR_USAGE, "%s '%s': expected numbers, such as 1,4-7", option, text);
    return nullptr;
}

static bool holds_number(const struct number_list *list, int32_t number)
{
    LS_FOR_EACH(range, &list->ranges)
        if (number >= 0 && (uint64_t)number >= range->first && (uint64_t)number <= range->last)
            return true;
    return false;
}

static struct ls_error *widen_span(void *context, unsigned worker, struct ls_batch *batch)
{
    struct ls_range span = ((struct ls_range *)context)[worker];
    for (size_t row = 0; row < batch->count; row++) {
        if (batch->time[row] && (!span.first || batch->time[row] < span.first))
            span.first = batch->time[row];
        span.last = LS_MAX(span.last, batch->time[row]);
    }
    ((struct ls_range *)context)[worker] = span;
    return nullptr;
}

/* The times of the first and last samples: the header's, which perf uses, or else our own. */
static struct ls_error *find_span(struct ls_session *session, struct ls_range *span)
{
    struct ls_cursor recorded = ls_feature(session->capture, LS_FEATURE_SAMPLE_TIME);
    span->first = ls_cursor_u64(&recorded);
    span->last = ls_cursor_u64(&recorded);
    if (span->first < span->last)
        return nullptr;

    ls_auto_free struct ls_range *spans = calloc(session->threads, sizeof(*spans));
    LS_NEED(spans);
    struct ls_pass pass = {"Reading times", LS_COLUMN(TIME), true, widen_span, spans};
    LS_TRY(ls_session_scan(session, &pass));
    *span = (struct ls_range){};
    for (unsigned i = 0; i < session->threads; i++) {
        if (spans[i].first && (!span->first || spans[i].first < span->first))
            span->first = spans[i].first;
        span->last = LS_MAX(span->last, spans[i].last);
    }
    return nullptr;
}

static struct ls_error *parse_time(struct ls_filter *filter, const char *text)
{
    struct ls_range span = {};
    if (ls_time_ranges_are_shares(text))
        LS_TRY(find_span(filter->session, &span));
    return ls_time_ranges_parse(text, span, &filter->times);
}

static bool test_time(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                      size_t row)
{
    return ls_time_ranges_hold(&filter->times, batch->time[row]);
}

static struct ls_error *parse_cpus(struct ls_filter *filter, const char *text)
{
    LS_TRY(parse_numbers("--cpu", text, &filter->cpus));
    LS_FOR_EACH(channel, &filter->session->source->channels)
        if (channel->sample_type & LS_SAMPLE_CPU)
            return nullptr;
    return ls_fail(LS_ERROR_INPUT, "--cpu: the samples in %s have no CPU; record with --sample-cpu",
                   filter->session->capture->input.name);
}

static bool test_cpu(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                     size_t row)
{
    return holds_number(&filter->cpus, batch->cpu[row]);
}

static struct ls_error *parse_pids(struct ls_filter *filter, const char *text)
{
    return parse_numbers("--pid", text, &filter->pids);
}

static bool test_pid(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                     size_t row)
{
    return holds_number(&filter->pids, batch->pid[row]);
}

static struct ls_error *parse_tids(struct ls_filter *filter, const char *text)
{
    return parse_numbers("--tid", text, &filter->tids);
}

static bool test_tid(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                     size_t row)
{
    return holds_number(&filter->tids, batch->tid[row]);
}

static struct ls_error *parse_comms(struct ls_filter *filter, const char *text)
{
    const struct ls_timeline *timeline = filter->session->timeline;
    LS_TRY(ls_name_list_parse(text, &filter->comms));
    filter->wanted_comms = calloc(timeline->comms.count, sizeof(bool));
    LS_NEED(filter->wanted_comms);
    for (size_t id = 1; id < timeline->comms.count; id++)
        filter->wanted_comms[id] = ls_name_list_holds(&filter->comms, timeline->comms.items[id]);
    return nullptr;
}

static bool test_comm(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                      size_t row)
{
    if (batch->comm[row])
        return filter->wanted_comms[batch->comm[row]];
    char stand_in[sizeof(":-2147483648")];
    snprintf(stand_in, sizeof(stand_in), ":%d", batch->tid[row]);
    return ls_name_list_holds(&filter->comms, stand_in);
}

static struct ls_error *parse_dsos(struct ls_filter *filter, const char *text)
{
    const struct ls_timeline *timeline = filter->session->timeline;
    LS_TRY(ls_name_list_parse(text, &filter->dsos));
    filter->wanted_files = calloc(timeline->files.count, sizeof(bool));
    LS_NEED(filter->wanted_files);
    for (size_t id = 1; id < timeline->files.count; id++)
        filter->wanted_files[id] =
            ls_name_list_holds(&filter->dsos, timeline->files.items[id].short_name) ||
            ls_name_list_holds(&filter->dsos, timeline->files.items[id].path);
    return nullptr;
}

static bool is_wanted_file(const struct ls_filter *filter, uint32_t mapping)
{
    return filter->wanted_files[filter->session->timeline->mappings.items[mapping].file];
}

static bool test_dso(const struct ls_filter *filter, unsigned, const struct ls_batch *batch,
                     size_t row)
{
    return is_wanted_file(filter, batch->code_map[row]);
}

static struct ls_error *parse_symbols(struct ls_filter *filter, const char *text)
{
    filter->verdicts =
        calloc((size_t)filter->session->threads << SYMBOL_CACHE_BITS, sizeof(*filter->verdicts));
    LS_NEED(filter->verdicts);
    return ls_name_list_parse(text, &filter->symbols);
}

static bool holds_address(const struct ls_name_list *list, const char *prefix, uint64_t address)
{
    char text[sizeof("0xffffffffffffffff")];
    snprintf(text, sizeof(text), "%s%" PRIx64, prefix, address);
    return ls_name_list_holds(list, text);
}

/* As in perf, an item may also be the address of a symbol, or of one instruction. */
static bool is_wanted_code(const struct ls_filter *filter, unsigned worker, uint32_t mapping,
                           uint64_t ip)
{
    struct ls_names *names = filter->session->names;
    struct ls_name name = ls_names_find(names, worker, mapping, ip);
    if (name.id && (ls_name_list_holds(&filter->symbols, ls_names_text(names, name.id)) ||
                    holds_address(&filter->symbols, "0x", ip - name.offset)))
        return true;
    return holds_address(&filter->symbols, "0x", ip) || holds_address(&filter->symbols, "", ip);
}

static bool test_symbol(const struct ls_filter *filter, unsigned worker,
                        const struct ls_batch *batch, size_t row)
{
    uint32_t mapping = batch->code_map[row];
    uint64_t ip = batch->ip[row];
    if (!mapping)
        return false;
    size_t slot = ls_hash_mix(mapping, ip) >> (64 - SYMBOL_CACHE_BITS);
    struct symbol_verdict *verdict =
        &filter->verdicts[((size_t)worker << SYMBOL_CACHE_BITS) + slot];
    if (verdict->mapping != mapping || verdict->ip != ip)
        *verdict =
            (struct symbol_verdict){ip, mapping, is_wanted_code(filter, worker, mapping, ip)};
    return verdict->wanted;
}

#define OPTION(member) offsetof(struct ls_filter_options, member)

static const struct {
    size_t option;
    enum ls_filter_stage stage;
    uint64_t columns;
    struct ls_error *(*parse)(struct ls_filter *filter, const char *text);
    bool (*passes)(const struct ls_filter *filter, unsigned worker, const struct ls_batch *batch,
                   size_t row);
} tests[] = {
    {OPTION(time), LS_FILTER_DROP, LS_COLUMN(TIME), parse_time, test_time},
    {OPTION(cpus), LS_FILTER_DROP, LS_COLUMN(CPU), parse_cpus, test_cpu},
    {OPTION(pids), LS_FILTER_HIDE_TASK, LS_COLUMN(PID), parse_pids, test_pid},
    {OPTION(tids), LS_FILTER_HIDE_TASK, LS_COLUMN(TID), parse_tids, test_tid},
    {OPTION(comms), LS_FILTER_HIDE_TASK, LS_COLUMN(COMM), parse_comms, test_comm},
    {OPTION(dsos), LS_FILTER_HIDE_CODE, LS_COLUMN(CODE_MAP), parse_dsos, test_dso},
    {OPTION(symbols), LS_FILTER_HIDE_CODE, LS_COLUMN(CODE_MAP), parse_symbols, test_symbol},
};

LS_DEFINE_CLEANUP(ls_filter)

struct ls_error *ls_filter_create(struct ls_session *session,
                                  const struct ls_filter_options *options,
                                  struct ls_filter **filter)
{
    LS_AUTO(ls_filter_cleanup) struct ls_filter *made = calloc(1, sizeof(*made));
    LS_NEED(made);
    made->session = session;
    for (size_t i = 0; i < LS_COUNT(tests); i++) {
        const char *text = *(const char *const *)((const char *)options + tests[i].option);
        if (!text)
            continue;
        LS_TRY(tests[i].parse(made, text));
        made->active |= 1U << i;
        made->columns |= tests[i].columns;
    }
    *filter = made->active ? LS_STEAL(made) : nullptr;
    return nullptr;
}

void ls_filter_destroy(struct ls_filter *filter)
{
    if (!filter)
        return;
    ls_vector_free(&filter->times.ranges);
    ls_vector_free(&filter->cpus.ranges);
    ls_vector_free(&filter->pids.ranges);
    ls_vector_free(&filter->tids.ranges);
    ls_name_list_free(&filter->comms);
    ls_name_list_free(&filter->dsos);
    ls_name_list_free(&filter->symbols);
    free(filter->wanted_comms);
    free(filter->wanted_files);
    free(filter->verdicts);
    free(filter);
}

uint64_t ls_filter_columns(const struct ls_filter *filter)
{
    return filter ? filter->columns : 0;
}

size_t ls_filter_select(const struct ls_filter *filter, unsigned stages, unsigned worker,
                        const struct ls_batch *batch, uint16_t rows[LS_BATCH_ROWS])
{
    size_t count = batch->count;
    for (size_t row = 0; row < count; row++)
        rows[row] = (uint16_t)row;

    for (size_t i = 0; filter && i < LS_COUNT(tests); i++) {
        if (!(filter->active & 1U << i) || !(tests[i].stage & stages))
            continue;
        size_t kept = 0;
        for (size_t at = 0; at < count; at++) {
            rows[kept] = rows[at];
            kept += tests[i].passes(filter, worker, batch, rows[at]);
        }
        count = kept;
    }
    return count;
}

bool ls_filter_allows_code(const struct ls_filter *filter, unsigned worker, uint32_t mapping,
                           uint64_t ip)
{
    return (!filter->wanted_files || is_wanted_file(filter, mapping)) &&
           (!filter->verdicts || (mapping && is_wanted_code(filter, worker, mapping, ip)));
}
