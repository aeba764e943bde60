#include "output/explain/explain.h"
#include "output/page/page.h"

static const char *const table_names[LS_SUBJECTS] = {
    [LS_SUBJECT_DATA] = "data",
    [LS_SUBJECT_FUNCTION] = "functions",
    [LS_SUBJECT_LINE] = "lines",
};

static void put_known_text(struct ls_json *json, const char *key, const char *text)
{
    ls_json_string(json, key, *text ? text : nullptr);
}

static void put_known_count(struct ls_json *json, const char *key, uint64_t count)
{
    if (count)
        ls_json_unsigned(json, key, count);
    else
        ls_json_null(json, key);
}

static void put_capture(const struct ls_overview *overview, struct ls_json *json)
{
    const struct ls_machine *machine = &overview->explanation->session->capture->machine;
    ls_json_object(json, "capture");
    put_known_text(json, "host", machine->hostname);
    put_known_text(json, "cpu",
                   *machine->cpu_description ? machine->cpu_description : machine->cpuid);
    put_known_text(json, "arch", machine->arch);
    put_known_text(json, "kernel", machine->os_release);
    put_known_count(json, "cpus", machine->online_cpus);
    put_known_count(json, "nodes", ls_machine_recorded_nodes(machine));
    put_known_text(json, "command", overview->command);
    put_known_count(json, "duration_ns", overview->duration);
    put_known_count(json, "threads", overview->threads);
    ls_json_unsigned(json, "lost", overview->lost);
    ls_json_end_object(json);
}

static void put_usage(const struct ls_usage *usage, enum ls_cost_unit unit, struct ls_json *json)
{
    static const char *const measures[LS_MEASURES] = {
        [LS_MEASURE_SAMPLES] = "samples", [LS_MEASURE_LOADS] = "loads",
        [LS_MEASURE_STORES] = "stores",   [LS_MEASURE_HITM] = "hitm",
        [LS_MEASURE_PEER] = "peer",       [LS_MEASURE_DRAM] = "dram",
    };
    for (int i = 0; i < LS_MEASURES; i++)
        ls_json_unsigned(json, measures[i], usage->counts[i]);
    ls_json_unsigned(json, "cost", ls_cost_amount(ls_usage_cost(usage), unit));
}

static void put_levels(const struct ls_overview *overview, struct ls_json *json)
{
    ls_json_array(json, "latency_bounds");
    for (unsigned i = 0; i < LS_LATENCY_BUCKETS; i++)
        ls_json_unsigned(json, nullptr, ls_latency_bound(i));
    ls_json_end_array(json);
    ls_json_array(json, "levels");
    LS_FOR_EACH(level, &overview->levels) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "name", level->name);
        ls_json_unsigned(json, "loads", level->loads);
        ls_json_unsigned(json, "timed", level->timed.samples);
        ls_json_unsigned(json, "latency", level->timed.weight);
        ls_json_array(json, "histogram");
        for (int i = 0; i < LS_LATENCY_BUCKETS; i++)
            ls_json_unsigned(json, nullptr, level->histogram[i]);
        ls_json_end_array(json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_unsigned(json, "levels_left_out", overview->levels_left_out);
}

static void put_whereabouts(const struct ls_whereabouts *where, const char *key,
                            struct ls_json *json)
{
    ls_json_address(json, key, where->address);
    if (where->pid >= 0)
        ls_json_signed(json, "pid", where->pid);
    else
        ls_json_null(json, "pid");
    ls_json_string(json, "mapping", where->mapping);
}

static void put_heat(const struct ls_heat_map *heat, struct ls_json *json)
{
    ls_json_object(json, "heat");
    ls_json_unsigned(json, "start_ns", heat->start);
    ls_json_unsigned(json, "step_ns", heat->step);
    ls_json_unsigned(json, "columns", heat->columns);
    ls_json_object(json, "left_out");
    ls_json_unsigned(json, "rows", heat->rows_left_out);
    ls_json_unsigned(json, "samples", heat->samples_left_out);
    ls_json_end_object(json);
    ls_json_array(json, "rows");
    LS_FOR_EACH(row, &heat->rows) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "name", row->name);
        put_whereabouts(&row->where, "start", json);
        ls_json_unsigned(json, "size", heat->region_size);
        ls_json_unsigned(json, "samples", row->samples);
        ls_json_array(json, "cells");
        for (unsigned i = 0; i < heat->columns; i++)
            ls_json_unsigned(json, nullptr, row->cells[i]);
        ls_json_end_array(json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void put_findings(uint64_t set, size_t findings, struct ls_json *json)
{
    ls_json_array(json, "findings");
    for (; set && (size_t)__builtin_ctzll(set) < findings; set &= set - 1)
        ls_json_unsigned(json, nullptr, __builtin_ctzll(set));
    ls_json_end_array(json);
}

static void put_contention(const struct ls_contention *contention, size_t findings,
                           struct ls_json *json)
{
    ls_json_object(json, "contention");
    ls_json_string(json, "unit", ls_cost_unit_name(contention->unit));
    ls_json_array(json, "threads");
    LS_FOR_EACH(thread, &contention->threads) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "name", (*thread)->name);
        ls_json_signed(json, "pid", (*thread)->pid);
        ls_json_signed(json, "tid", (*thread)->tid);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_unsigned(json, "left_out", contention->left_out);
    ls_json_array(json, "cells");
    for (size_t writer = 0; writer < contention->threads.count; writer++) {
        for (size_t victim = 0; victim < contention->threads.count; victim++) {
            const struct ls_contention_cell *cell = &contention->cells[writer][victim];
            if (!cell->cost)
                continue;
            ls_json_object(json, nullptr);
            ls_json_unsigned(json, "writer", writer);
            ls_json_unsigned(json, "victim", victim);
            ls_json_unsigned(json, "cost", cell->cost);
            put_findings(cell->findings, findings, json);
            ls_json_end_object(json);
        }
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void put_links(const struct ls_subject_row *row, enum ls_subject kind, struct ls_json *json)
{
    for (enum ls_subject other = 0; other < LS_SUBJECTS; other++) {
        if (other == kind)
            continue;
        ls_json_array(json, table_names[other]);
        for (size_t i = 0; i < row->links[other].count; i++)
            ls_json_unsigned(json, nullptr, row->links[other].rows[i]);
        ls_json_end_array(json);
    }
}

static void put_table(const struct ls_overview *overview, enum ls_subject kind, size_t findings,
                      struct ls_json *json)
{
    const struct ls_subject_table *table = &overview->tables[kind];
    ls_json_object(json, table_names[kind]);
    ls_json_unsigned(json, "left_out", table->left_out);
    if (kind == LS_SUBJECT_LINE)
        ls_json_unsigned(json, "size", overview->explanation->session->capture->machine.line_size);
    ls_json_array(json, "rows");
    LS_FOR_EACH(row, &table->rows) {
        ls_json_object(json, nullptr);
        if (kind == LS_SUBJECT_LINE) {
            put_whereabouts(&row->where, "address", json);
        } else {
            ls_json_string(json, "name", row->name);
            ls_json_string(json, kind == LS_SUBJECT_DATA ? "storage" : "binary", row->detail);
        }
        put_usage(&row->usage, overview->unit, json);
        put_links(row, kind, json);
        put_findings(row->findings, findings, json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void put_sources(const struct ls_overview *overview, struct ls_json *json)
{
    ls_json_array(json, "sources");
    LS_FOR_EACH(excerpt, &overview->excerpts) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "file", excerpt->place.path);
        ls_json_unsigned(json, "line", excerpt->place.line);
        ls_json_string(json, "text", excerpt->text);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_unsigned(json, "sources_left_out", overview->excerpts_left_out);
}

void ls_overview_put_json(const struct ls_overview *overview, size_t findings, const char *key,
                          struct ls_json *json)
{
    ls_json_object(json, key);
    put_capture(overview, json);
    ls_json_string(json, "unit", ls_cost_unit_name(overview->unit));
    ls_json_object(json, "total");
    put_usage(&overview->total, overview->unit, json);
    ls_json_end_object(json);
    put_levels(overview, json);
    put_heat(&overview->heat, json);
    put_contention(&overview->contention, findings, json);
    for (enum ls_subject kind = 0; kind < LS_SUBJECTS; kind++)
        put_table(overview, kind, findings, json);
    put_sources(overview, json);
    ls_json_end_object(json);
}
