#include "timeline/timeline.h"

#include "timeline/files.h"

#define IDLE_NAME "swapper"

static ls_apply_fn *const appliers[LS_RECORD_TYPES] = {
    [LS_RECORD_MMAP] = ls_apply_mmap,       [LS_RECORD_MMAP2] = ls_apply_mmap,
    [LS_RECORD_KSYMBOL] = ls_apply_ksymbol, [LS_RECORD_COMM] = ls_apply_comm,
    [LS_RECORD_FORK] = ls_apply_fork,       [LS_RECORD_EXIT] = ls_apply_exit,
    [LS_RECORD_SWITCH] = ls_apply_switch,   [LS_RECORD_SWITCH_CPU_WIDE] = ls_apply_switch,
};

static void builder_free(struct ls_timeline_builder *builder)
{
    ls_hash_free(&builder->files);
    ls_hash_free(&builder->objects);
    ls_hash_free(&builder->build_ids);
    ls_hash_free(&builder->code_windows);
    ls_vector_free(&builder->backing);
}

static struct ls_error *start(struct ls_timeline_builder *builder)
{
    struct ls_timeline *timeline = builder->timeline;
    timeline->kernel_start = LS_BIT(63);
    LS_NEED(LS_PUSH(&timeline->files, (struct ls_file){.path = "", .short_name = "[unknown]"}) &&
            LS_PUSH(&timeline->mappings, (struct ls_mapping){}) && LS_PUSH(&builder->backing, 0) &&
            LS_PUSH(&timeline->comms, "") && LS_PUSH(&timeline->threads, (struct ls_thread){}));
    LS_TRY(ls_files_start(builder));
    return ls_name_thread(builder, 0, 0, IDLE_NAME, strlen(IDLE_NAME));
}

static struct ls_error *apply_records(struct ls_timeline_builder *builder)
{
    struct ls_map_forest *forest = &builder->history->forest;
    LS_FOR_EACH(record, &builder->capture->records) {
        if (!appliers[record->type])
            continue;
        if (record->when != builder->now)
            ls_map_forest_freeze(forest);
        builder->now = record->when;
        LS_TRY(appliers[record->type](builder, record));

        if (forest->failed && forest->nodes.count == LS_MAX_MAP_NODES)
            return ls_past_limit(&builder->capture->input, LS_MAX_MAP_NODES,
                                 "entries in the history of its mappings");
        LS_NEED(!forest->failed);
    }
    return nullptr;
}

struct ls_error *ls_timeline_build(const struct ls_capture *capture, bool forget_exited,
                                   struct ls_timeline **timeline)
{
    LS_AUTO(ls_timeline_cleanup) struct ls_timeline *built = calloc(1, sizeof(*built));
    LS_NEED(built);
    built->history = calloc(1, sizeof(*built->history));
    LS_NEED(built->history);
    /* An address differs from run to run, so no file can choose a deep tree. */
    built->history->forest.salt = (uintptr_t)built;

    LS_AUTO(builder_free)
    struct ls_timeline_builder builder = {
        .capture = capture,
        .timeline = built,
        .history = built->history,
        /* A trace's times are less exact, so perf keeps the names there. */
        .forget_exited = forget_exited && !capture->auxtrace_type,
    };
    LS_TRY(start(&builder));
    LS_TRY(apply_records(&builder));
    *timeline = LS_STEAL(built);
    return nullptr;
}

void ls_timeline_destroy(struct ls_timeline *timeline)
{
    if (!timeline)
        return;
    struct ls_history *history = timeline->history;
    if (history) {
        ls_series_free(&history->threads);
        ls_series_free(&history->processes);
        ls_series_free(&history->kernel);
        ls_series_free(&history->cpus);
        ls_vector_free(&history->forest.nodes);
        ls_interner_free(&history->comms);
        ls_interner_free(&history->paths);
        ls_arena_free(&history->names);
        free(history);
    }
    ls_vector_free(&timeline->files);
    ls_vector_free(&timeline->mappings);
    ls_vector_free(&timeline->comms);
    ls_vector_free(&timeline->threads);
    free(timeline);
}

struct ls_state ls_process_state(const struct ls_series *processes, int32_t pid, uint64_t when,
                                 struct ls_stretch *stretch)
{
    const struct ls_state *state = ls_series_get(processes, pid, when, stretch);
    return state ? *state : (struct ls_state){{[LS_PROCESS_SPACE] = (uint32_t)pid | 1U << 31}};
}

struct ls_task ls_timeline_task(const struct ls_timeline *timeline, int32_t pid, int32_t tid,
                                uint64_t when)
{
    const struct ls_history *history = timeline->history;
    struct ls_stretch stretch = {0, UINT64_MAX};
    struct ls_task task = {.tid = tid, .pid = pid};

    const struct ls_state *thread = ls_series_get(&history->threads, tid, when, &stretch);
    if (thread) {
        task.pid = pid == -1 ? (int32_t)thread->words[LS_THREAD_PID] : pid;
        task.comm = thread->words[LS_THREAD_COMM];
        task.thread = thread->words[LS_THREAD_ID];
    }
    /* A thread of no known process must not share memory with every other such thread. */
    struct ls_state process =
        ls_process_state(&history->processes, task.pid == -1 ? tid : task.pid, when, &stretch);
    struct ls_state kernel = ls_process_state(&history->kernel, LS_KERNEL_KEY, when, &stretch);
    task.space = process.words[LS_PROCESS_SPACE];
    task.maps = process.words[LS_PROCESS_MAPS];
    task.kernel_maps = kernel.words[LS_PROCESS_MAPS];
    task.from = stretch.from;
    task.until = stretch.until;
    return task;
}

struct ls_run ls_timeline_run(const struct ls_timeline *timeline, int32_t cpu, uint64_t when)
{
    struct ls_stretch stretch = {0, UINT64_MAX};
    const struct ls_state *state = ls_series_get(&timeline->history->cpus, cpu, when, &stretch);
    return (struct ls_run){
        .from = stretch.from,
        .until = stretch.until,
        .pid = state ? (int32_t)state->words[LS_CPU_PID] : -1,
        .tid = state ? (int32_t)state->words[LS_CPU_TID] : -1,
    };
}

struct ls_span ls_timeline_find(const struct ls_timeline *timeline, uint32_t maps, uint64_t address)
{
    struct ls_piece piece = ls_map_tree_find(&timeline->history->forest, maps, address);
    return (struct ls_span){piece.start, LS_MAX(piece.end - 1, address), piece.mapping};
}
