#include "analysis/report/state.h"

enum {
    BURST_ROWS = 32,
};

static bool has_recorded_groups(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->group_size > 1)
            return true;
    return false;
}

static bool leads_group(const struct ls_event *event)
{
    return event->group_size > 1 && !ls_event_is_auxiliary(event);
}

/* The leader of the group whose table a channel shares, or nullptr. */
static const struct ls_event *group_leader(const struct ls_report_state *state,
                                           const struct ls_channel *channel)
{
    const struct ls_event *events = state->session->capture->events.items;
    const struct ls_event *leader = &events[events[channel->event].leader];
    bool apart = channel->group || state->options->grouping == LS_GROUP_NONE;
    return !apart && leads_group(leader) ? leader : nullptr;
}

static const char *name_of_group(const struct ls_event *leader)
{
    const char *name = leader->group_name;
    return name && strcmp(name, "{anon_group}") != 0 ? name : "anon group";
}

/* The members of a group stand together among the channels. */
static struct ls_error *assign_channels(struct ls_report_state *state)
{
    const struct ls_capture *capture = state->session->capture;
    bool forced = state->options->grouping == LS_GROUP_FORCED && !has_recorded_groups(capture);
    const struct ls_event *last_leader = nullptr;
    LS_FOR_EACH(channel, &state->session->source->channels) {
        const struct ls_event *leader = group_leader(state, channel);
        if (!state->sheets.count || !(forced || (leader && leader == last_leader))) {
            struct ls_sheet sheet = {.state = state, .is_group = leader};
            if (leader)
                sheet.group_name = name_of_group(leader);
            sheet.is_group |= forced && state->session->source->channels.count > 1;
            LS_NEED(LS_PUSH(&state->sheets, sheet));
        }
        last_leader = leader;
        struct ls_sheet *sheet = &state->sheets.items[state->sheets.count - 1];
        if (sheet->member_count == LS_MAX_MEMBERS)
            return ls_fail(LS_ERROR_INPUT, "a table can hold %d events: use --no-group",
                           LS_MAX_MEMBERS);
        sheet->members[sheet->member_count++] = channel;
    }
    return nullptr;
}

static struct ls_error *make_sheets(struct ls_report_state *state)
{
    LS_TRY(assign_channels(state));
    unsigned threads = state->session->threads;
    LS_FOR_EACH(sheet, &state->sheets) {
        sheet->row_words = ls_sum_word(&state->plan, sheet->member_count, 0);
        sheet->totals = ls_arena_array(&state->arena, sheet->row_words, sizeof(uint64_t));
        sheet->gathered = ls_arena_array(&state->arena, threads, sizeof(struct ls_hash));
        LS_NEED(sheet->totals && sheet->gathered);
        for (unsigned worker = 0; worker < threads; worker++)
            sheet->gathered[worker] = ls_sheet_hash(sheet);
    }
    return nullptr;
}

/* Call chains know a merged row by its address. */
static uint64_t merged_id(void *context, unsigned worker, uint64_t gathered_id)
{
    const struct ls_report_state *state = context;
    struct ls_gathered_id id = ls_gathered_unpack(gathered_id);
    if (id.member || id.callers_only)
        return LS_NO_CALL_ROW;
    const struct ls_sheet *sheet = &state->sheets.items[id.sheet];
    uint64_t *row = ls_hash_at(&sheet->gathered[worker], id.row);
    const struct ls_witness *witness = ls_row_witness(&state->plan, row);
    row = witness->merged ? witness->heir : row;
    uint64_t least =
        ls_call_least_period(&state->options->calls, ls_sheet_total(sheet, 0, LS_SUM_COST));
    bool light = row[ls_sum_word(&state->plan, 0, state->plan.rank_sum)] < least;
    return light ? LS_NO_CALL_ROW : (uintptr_t)row;
}

/* To perf, even --no-group makes one group of events that were recorded in none. */
static bool leads_all(const struct ls_sheet *sheet)
{
    const struct ls_report_state *state = sheet->state;
    return state->options->grouping == LS_GROUP_NONE && sheet == state->sheets.items &&
           state->sheets.count > 1 && !has_recorded_groups(state->session->capture);
}

/* Sums the events that have samples, and names them. */
static struct ls_error *describe(struct ls_sheet *sheet, struct ls_report_table *table)
{
    LS_AUTO(ls_text_free) struct ls_text name = {};
    if (sheet->group_name)
        ls_text_printf(&name, "%s { ", sheet->group_name);
    for (unsigned member = 0; member < sheet->member_count; member++) {
        uint64_t samples = ls_sheet_total(sheet, member, LS_SUM_SAMPLES);
        if (!samples)
            continue;
        if (table->samples)
            ls_text_put(&name, ", ");
        else
            sheet->leader = member;
        ls_text_put(&name, sheet->members[member]->name);
        table->samples += samples;
        table->total += ls_sheet_total(sheet, member, LS_SUM_COST);
    }
    if (sheet->group_name)
        ls_text_put(&name, " }");
    const struct ls_channel *first = sheet->members[0];
    const struct ls_event *event = &sheet->state->session->capture->events.items[first->event];
    table->weight_unit = sheet->members[sheet->leader]->weight_unit;
    table->leads_group =
        sheet->is_group || (!first->group && leads_group(event)) || leads_all(sheet);
    table->name = ls_arena_string(&sheet->state->arena, ls_text_string(&name));
    LS_NEED(table->name && !name.failed);
    return nullptr;
}

static void drop_light_rows(struct ls_sheet *sheet)
{
    const struct ls_plan *plan = &sheet->state->plan;
    unsigned word = ls_sum_word(plan, sheet->leader, plan->rank_sum);
    double total = (double)ls_sheet_total(sheet, sheet->leader, LS_SUM_COST);
    size_t kept = 0;
    for (size_t i = 0; i < sheet->list.count; i++) {
        uint64_t *row = sheet->list.rows[i];
        if (sheet->depths)
            sheet->depths[kept] = sheet->depths[i];
        sheet->list.rows[kept] = row;
        kept += (float)((double)row[word] * 100 / total) >= sheet->state->options->percent_limit;
    }
    sheet->list.count = kept;
}

static struct ls_error *add_table(struct ls_report *report, struct ls_sheet *sheet)
{
    struct ls_report_table table = {};
    LS_TRY(describe(sheet, &table));
    if (!table.samples)
        return nullptr;
    if (report->levels)
        LS_TRY(ls_sheet_nest(sheet));
    LS_TRY(ls_sheet_measure(sheet));
    if (report->options.percent_limit > 0)
        drop_light_rows(sheet);
    if (!report->levels)
        LS_TRY(ls_sheet_order(sheet));
    LS_TRY(ls_sheet_tabulate(sheet, &table));
    LS_NEED(LS_PUSH(&report->tables, table));
    return nullptr;
}

static const char *explain_emptiness(const struct ls_report_state *state)
{
    if (state->memory_accesses)
        return "the options that select samples leave none";
    if (state->session->capture->auxtrace_type && state->options->mode == LS_REPORT_BY_PERIOD)
        return "the capture has no samples, and no Arm SPE record in the groups that --itrace "
               "selects";
    if (state->session->capture->auxtrace_type)
        return "the trace has no load or store in the groups that --itrace selects; record with "
               "`perf mem record`, or with load_filter=1,store_filter=1 on the arm_spe event";
    if (state->accesses && state->session->source->has_timers)
        return "no timer sample could be traced to a load or a store; `linesight info` says why";
    if (state->accesses)
        return "no sample is a load or a store with a data source; record with `perf mem record`";
    return "the capture has no samples; record for longer, or with a shorter period (-c)";
}

/* Whether perf would count branches in place of samples. */
static bool has_branch_stacks(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->attr.sample_type & LS_SAMPLE_BRANCH_STACK &&
            !(event->attr.branch_sample_type & LS_BRANCH_CALL_STACK))
            return true;
    return false;
}

static struct ls_error *prepare(struct ls_report *report)
{
    struct ls_report_state *state = report->state;
    const struct ls_capture *capture = state->session->capture;
    const struct ls_call_options *calls = &report->options.calls;
    LS_TRY(ls_plan_make(state->session->source, report, &state->arena, &state->plan));
    report->has_calls = calls->style != LS_CALLS_NONE && ls_capture_has_call_chains(capture);
    if (calls->requested && calls->style != LS_CALLS_NONE && !report->has_calls)
        return ls_fail(LS_ERROR_INPUT, "%s has no call chains for -g: record with -g",
                       capture->path);
    if (report->has_calls || (state->plan.children && ls_capture_has_call_chains(capture)))
        LS_TRY(ls_call_chains_create(state->session, calls, &state->chains));
    if (report->options.mode == LS_REPORT_BY_PERIOD && !report->options.by_sample &&
        has_branch_stacks(capture))
        ls_warn(&state->session->log, "branch stacks are not used: this report counts samples, as "
                                      "`perf report --no-branch-stack` does");
    if (state->plan.needs_parallelism)
        LS_TRY(ls_parallelism_build(capture, &state->parallelism));
    LS_TRY(ls_labels_create(state->session, &state->labels));
    return make_sheets(state);
}

struct ls_error *ls_report_build(struct ls_session *session,
                                 const struct ls_report_options *options, struct ls_report **report)
{
    LS_AUTO(ls_report_cleanup) struct ls_report *made = calloc(1, sizeof(*made));
    LS_NEED(made);
    struct ls_report_state *state = made->state = calloc(1, sizeof(*state));
    LS_NEED(state);
    made->options = *options;
    state->session = session;
    state->options = &made->options;

    LS_TRY(prepare(made));
    LS_TRY(ls_report_gather(state));
    LS_FOR_EACH(sheet, &state->sheets)
        LS_TRY(ls_sheet_merge(sheet));
    if (made->has_calls)
        LS_TRY(ls_call_chains_merge(state->chains, merged_id, state));
    LS_FOR_EACH(sheet, &state->sheets)
        LS_TRY(add_table(made, sheet));
    made->lost_samples = ls_losses_recorded(session->capture).lost_samples;
    made->other_samples = state->accesses - state->memory_accesses;
    if (!made->tables.count)
        made->why_empty = explain_emptiness(state);
    *report = LS_STEAL(made);
    return nullptr;
}

static void destroy_state(struct ls_report_state *state)
{
    if (!state)
        return;
    LS_FOR_EACH(sheet, &state->sheets) {
        for (unsigned worker = 0; sheet->gathered && worker < state->session->threads; worker++)
            ls_hash_free(&sheet->gathered[worker]);
        free(sheet->depths);
        free(sheet->list.rows);
    }
    ls_vector_free(&state->sheets);
    ls_call_chains_destroy(state->chains);
    ls_parallelism_free(&state->parallelism);
    ls_labels_destroy(state->labels);
    ls_arena_free(&state->arena);
    free(state);
}

void ls_report_destroy(struct ls_report *report)
{
    if (!report)
        return;
    destroy_state(report->state);
    ls_vector_free(&report->tables);
    ls_vector_free(&report->elided);
    free(report);
}

void ls_report_read_ahead(const struct ls_report_table *table, size_t row)
{
    const struct ls_sheet *sheet = table->table.data;
    /* In bursts, so that the misses of the TLB overlap too. */
    if (row % BURST_ROWS == 0)
        ls_rows_fetch(sheet, sheet->list.rows + row, LS_MIN(BURST_ROWS, sheet->list.count - row));
}

unsigned ls_report_depth(const struct ls_report_table *table, size_t row)
{
    const struct ls_sheet *sheet = table->table.data;
    return sheet->depths ? sheet->depths[row] : 0;
}

uint64_t ls_report_code(const struct ls_report_table *table, size_t row, uint32_t *mapping)
{
    const struct ls_sheet *sheet = table->table.data;
    const struct ls_witness *first = ls_row_witness(&sheet->state->plan, sheet->list.rows[row]);
    *mapping = first->code_map;
    return first->ip;
}

struct ls_error *ls_report_calls(const struct ls_report_table *table, unsigned worker, size_t row,
                                 struct ls_call_tree *tree)
{
    const struct ls_sheet *sheet = table->table.data;
    const uint64_t *words = sheet->list.rows[row];
    const struct ls_plan *plan = &sheet->state->plan;
    return ls_call_tree_build(sheet->state->chains, worker, (uintptr_t)words,
                              words[ls_sum_word(plan, 0, plan->rank_sum)],
                              ls_sheet_total(sheet, 0, LS_SUM_COST), tree);
}
