/* The keys that say who ran. */
#include "analysis/report/key.h"

#include <stdio.h>

enum {
    ID_WIDTH = 7,
};

/* A thread's name: its comm, or ":TID" while it has none. */
struct thread_name {
    const char *comm;
    char unnamed[sizeof(":-2147483648")];
};

static struct thread_name name_of(const struct ls_key_context *context, uint32_t comm, int32_t tid)
{
    struct thread_name name = {.comm =
                                   comm ? context->session->timeline->comms.items[comm] : nullptr};
    if (!comm)
        (void)snprintf(name.unnamed, sizeof(name.unnamed), ":%d", tid);
    return name;
}

static const char *text_of(const struct thread_name *name)
{
    return name->comm ? name->comm : name->unnamed;
}

static struct thread_name last_name(const struct ls_key_context *context, uint32_t thread,
                                    int32_t tid)
{
    return name_of(context, context->session->timeline->threads.items[thread].last_comm, tid);
}

/* Flips the sign bit, so that ids order as unsigned numbers. */
static uint32_t biased(int32_t id)
{
    return (uint32_t)id ^ UINT32_C(1) << 31;
}

static int32_t unbiased(uint64_t part)
{
    return (int32_t)biased((int32_t)part);
}

static struct ls_cell id_cell(int32_t id, const struct thread_name *name, struct ls_text *scratch)
{
    ls_text_signed(scratch, id, ID_WIDTH, ' ');
    ls_text_char(scratch, ':');
    ls_text_put(scratch, text_of(name));
    return ls_key_built(scratch);
}

LS_KEY_FILL(fill_thread, biased(batch->tid[row]))

static struct ls_cell thread_cell(const struct ls_key_context *context,
                                  const struct ls_key_value *value, struct ls_text *scratch)
{
    struct thread_name name = last_name(context, value->first->thread, value->first->tid);
    return id_cell(value->first->tid, &name, scratch);
}

/* perf makes room for the name that the thread ends with, whichever the row shows. */
static size_t measure_comm(const struct ls_key_context *context, const struct ls_key_value *value)
{
    struct thread_name name = last_name(context, value->first->thread, value->first->tid);
    return strlen(text_of(&name));
}

static size_t measure_thread(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ID_WIDTH + 1 + measure_comm(context, value);
}

LS_KEY_FILL(fill_process, biased(ls_batch_task(batch, row)->pid))

static struct ls_cell process_cell(const struct ls_key_context *context,
                                   const struct ls_key_value *value, struct ls_text *scratch)
{
    int32_t pid = unbiased(value->parts[0]);
    struct ls_task leader =
        ls_timeline_task(context->session->timeline, pid, pid, value->first->when);
    struct thread_name name = last_name(context, leader.thread, pid);
    if (pid == -1 && value->first->tid != -1)
        name.comm = "";
    return id_cell(pid, &name, scratch);
}

/* A thread's first name also covers what it did before it had one. */
static bool fill_comm(const struct ls_key_context *context, const struct ls_batch *batch,
                      ls_key_column *parts)
{
    const struct ls_thread *threads = context->session->timeline->threads.items;
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t comm = batch->comm[row];
        parts[0][row] = comm ? comm : threads[batch->thread[row]].first_comm;
        parts[1][row] = parts[0][row] ? 0 : biased(batch->tid[row]);
    }
    return true;
}

static struct thread_name comm_of(const struct ls_key_context *context,
                                  const struct ls_key_value *value)
{
    return name_of(context, (uint32_t)value->parts[0], unbiased(value->parts[1]));
}

static int compare_comms(const struct ls_key_context *context, const struct ls_key_value *a,
                         const struct ls_key_value *b)
{
    struct thread_name left = comm_of(context, a);
    struct thread_name right = comm_of(context, b);
    return strcmp(text_of(&left), text_of(&right));
}

static struct ls_cell comm_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    struct thread_name name = comm_of(context, value);
    ls_text_put(scratch, text_of(&name));
    return ls_key_built(scratch);
}

LS_KEY_FILL(fill_cpu, biased(batch->cpu[row]))

static int32_t socket_of(const struct ls_machine *machine, int32_t cpu)
{
    return (size_t)cpu < machine->cpus.count ? machine->cpus.items[cpu].socket : -1;
}

LS_KEY_FILL(fill_socket, biased(socket_of(&context->session->capture->machine, batch->cpu[row])))

static struct ls_cell number_cell(const struct ls_key_context *, const struct ls_key_value *value,
                                  struct ls_text *)
{
    return (struct ls_cell){.kind = LS_CELL_INTEGER, .integer = unbiased(value->parts[0])};
}

#define THREAD_COLUMNS (LS_COLUMN(TID) | LS_COLUMN(THREAD))

/* clang-format off */
const struct ls_key ls_task_keys[] = {
    {"pid", "    Pid:Command", THREAD_COLUMNS, {32}, fill_thread, nullptr, thread_cell,
     LS_STYLE_FITTED, .measure = measure_thread},
    {"tgid", "   Tgid:Command", LS_TASK_COLUMNS, {32}, fill_process, nullptr, process_cell,
     LS_STYLE_FITTED},
    {"comm", "Command", THREAD_COLUMNS | LS_COLUMN(COMM), {32, 32}, fill_comm, compare_comms,
     comm_cell, LS_STYLE_FITTED, .measure = measure_comm},
    {"cpu", "CPU", LS_COLUMN(CPU), {32}, fill_cpu, nullptr, number_cell, LS_STYLE_CPU},
    {"socket", "Socket", LS_COLUMN(CPU), {32}, fill_socket, nullptr, number_cell, LS_STYLE_SOCKET},
    {},
};
/* clang-format on */
