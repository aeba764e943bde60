/* Applies the records that start, name, end and switch threads. */
#include "timeline/history.h"

static const struct ls_state *current(const struct ls_timeline_builder *builder, int32_t tid)
{
    return ls_series_get(&builder->history->threads, tid, builder->now, nullptr);
}

static struct ls_error *start_thread(struct ls_timeline_builder *builder, int32_t pid, int32_t tid,
                                     uint32_t comm, uint64_t from)
{
    struct ls_state state = {{
        [LS_THREAD_PID] = pid,
        [LS_THREAD_COMM] = comm,
        [LS_THREAD_ID] = (uint32_t)builder->timeline->threads.count,
    }};
    LS_NEED(LS_PUSH(&builder->timeline->threads, (struct ls_thread){comm, comm}) &&
            ls_series_set(&builder->history->threads, tid, from, state));
    return nullptr;
}

/* A thread that was never seen to fork has been there from the start. */
struct ls_error *ls_note_thread(struct ls_timeline_builder *builder, int32_t pid, int32_t tid)
{
    return current(builder, tid) ? nullptr : start_thread(builder, pid, tid, 0, 0);
}

struct ls_error *ls_name_thread(struct ls_timeline_builder *builder, int32_t pid, int32_t tid,
                                const char *name, size_t length)
{
    struct ls_timeline *timeline = builder->timeline;
    uint32_t index;
    LS_NEED(ls_intern(&builder->history->comms, name, length, &index));
    uint32_t comm = index + 1;
    if (comm == timeline->comms.count)
        LS_NEED(LS_PUSH(&timeline->comms, ls_interned(&builder->history->comms, index)->bytes));

    LS_TRY(ls_note_thread(builder, pid, tid));
    struct ls_state state = *current(builder, tid);
    state.words[LS_THREAD_PID] = pid;
    state.words[LS_THREAD_COMM] = comm;
    struct ls_thread *thread = &timeline->threads.items[state.words[LS_THREAD_ID]];
    thread->last_comm = comm;
    if (!thread->first_comm)
        thread->first_comm = comm;
    LS_NEED(ls_series_set(&builder->history->threads, tid, builder->now, state));
    return nullptr;
}

static struct ls_error *start_space(struct ls_timeline_builder *builder, int32_t pid, uint32_t maps)
{
    struct ls_state state = {
        {[LS_PROCESS_SPACE] = ++builder->space_count, [LS_PROCESS_MAPS] = maps}};
    LS_NEED(ls_series_set(&builder->history->processes, pid, builder->now, state));
    return nullptr;
}

struct ls_error *ls_apply_comm(struct ls_timeline_builder *builder, const struct ls_record *record)
{
    struct ls_cursor body = ls_record_cursor(builder->capture, record);
    int32_t pid = (int32_t)ls_cursor_u32(&body);
    int32_t tid = (int32_t)ls_cursor_u32(&body);
    if (body.overrun)
        return nullptr;
    if (record->misc & LS_MISC_COMM_EXEC)
        LS_TRY(start_space(builder, pid, 0));
    return ls_name_thread(builder, pid, tid, (const char *)body.at, ls_cursor_text_length(&body));
}

/* A FORK or an EXIT record. */
struct family {
    int32_t pid;
    int32_t parent_pid;
    int32_t tid;
    int32_t parent_tid;
};

static bool read_family(const struct ls_capture *capture, const struct ls_record *record,
                        struct family *family)
{
    struct ls_cursor body = ls_record_cursor(capture, record);
    family->pid = (int32_t)ls_cursor_u32(&body);
    family->parent_pid = (int32_t)ls_cursor_u32(&body);
    family->tid = (int32_t)ls_cursor_u32(&body);
    family->parent_tid = (int32_t)ls_cursor_u32(&body);
    return !body.overrun;
}

struct ls_error *ls_apply_fork(struct ls_timeline_builder *builder, const struct ls_record *record)
{
    struct family family;
    if (!read_family(builder->capture, record, &family))
        return nullptr;

    /* A parent in another process is an earlier owner of that tid, whose successor was lost. */
    const struct ls_state *parent = current(builder, family.parent_tid);
    bool inherits = parent && (int32_t)parent->words[LS_THREAD_PID] == family.parent_pid;
    LS_TRY(start_thread(builder, family.pid, family.tid,
                        inherits ? parent->words[LS_THREAD_COMM] : 0, builder->now));
    if (family.pid == family.parent_pid || family.pid != family.tid)
        return nullptr;

    /* perf marks the forks that it makes up for running processes, whose mappings follow. */
    if (record->misc & LS_MISC_FORK_EXEC)
        return start_space(builder, family.pid, 0);
    ls_map_forest_freeze(&builder->history->forest);
    struct ls_state process =
        ls_process_state(&builder->history->processes, family.parent_pid, builder->now, nullptr);
    return start_space(builder, family.pid, process.words[LS_PROCESS_MAPS]);
}

struct ls_error *ls_apply_exit(struct ls_timeline_builder *builder, const struct ls_record *record)
{
    struct family family;
    if (!builder->forget_exited || !read_family(builder->capture, record, &family))
        return nullptr;
    return start_thread(builder, family.pid, family.tid, 0, builder->now);
}

/* A switch in names the thread in its sample id. A CPU-wide switch out names the next one too. */
struct ls_error *ls_apply_switch(struct ls_timeline_builder *builder,
                                 const struct ls_record *record)
{
    int32_t pid = record->pid;
    int32_t tid = record->tid;
    if (record->misc & LS_MISC_SWITCH_OUT && record->type == LS_RECORD_SWITCH_CPU_WIDE) {
        struct ls_cursor body = ls_record_cursor(builder->capture, record);
        pid = (int32_t)ls_cursor_u32(&body);
        tid = (int32_t)ls_cursor_u32(&body);
    }
    if (record->cpu < 0)
        return nullptr;
    if (tid != -1)
        LS_TRY(ls_note_thread(builder, pid, tid));
    struct ls_state state = {{[LS_CPU_PID] = pid, [LS_CPU_TID] = tid}};
    LS_NEED(ls_series_set(&builder->history->cpus, record->cpu, builder->now, state));
    return nullptr;
}
