/* How a timeline stores the past, and the state of building one. Private to timeline/. */
#pragma once

#include "base/intern.h"
#include "timeline/map_tree.h"
#include "timeline/series.h"
#include "timeline/timeline.h"

/* The words of each series' states. */
enum {
    LS_THREAD_PID = 0,
    LS_THREAD_COMM = 1,
    LS_THREAD_ID = 2,
};
enum {
    LS_PROCESS_SPACE = 0,
    LS_PROCESS_MAPS = 1,
};
enum {
    LS_CPU_PID = 0,
    LS_CPU_TID = 1,
};

enum {
    LS_KERNEL_KEY = 0,
};

struct ls_history {
    struct ls_series threads;   /* by tid */
    struct ls_series processes; /* by pid */
    struct ls_series kernel;    /* one process, under LS_KERNEL_KEY */
    struct ls_series cpus;
    struct ls_map_forest forest;
    struct ls_interner comms;
    struct ls_interner paths;
    struct ls_arena names;
};

struct ls_timeline_builder {
    const struct ls_capture *capture;
    struct ls_timeline *timeline;
    struct ls_history *history;
    uint64_t now;
    uint32_t space_count;
    bool forget_exited;
    struct ls_hash files;   /* the id of each file */
    struct ls_hash objects; /* the id of each thing that can be mapped */
    uint32_t object_count;
    const char *kernel_path;
    size_t extra_steps;          /* spent on mappings that cover many others */
    struct ls_hash build_ids;    /* by path */
    struct ls_hash code_windows; /* the first mapping of each stretch of a file's code */
    LS_VECTOR(uint32_t) backing; /* for each mapping, its object; 0 for private anonymous memory */
};

/* A process's state at a moment. One that no record has named has a space made from its pid. */
struct ls_state ls_process_state(const struct ls_series *processes, int32_t pid, uint64_t when,
                                 struct ls_stretch *stretch);

/* Each applies one record. */
typedef struct ls_error *ls_apply_fn(struct ls_timeline_builder *builder,
                                     const struct ls_record *record);
ls_apply_fn ls_apply_comm, ls_apply_fork, ls_apply_exit, ls_apply_switch;
ls_apply_fn ls_apply_mmap, ls_apply_ksymbol;

/* Makes a thread known, if it is not yet. */
[[nodiscard]] struct ls_error *ls_note_thread(struct ls_timeline_builder *builder, int32_t pid,
                                              int32_t tid);
[[nodiscard]] struct ls_error *ls_name_thread(struct ls_timeline_builder *builder, int32_t pid,
                                              int32_t tid, const char *name, size_t length);
