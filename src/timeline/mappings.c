/* Applies the records that map memory. */
#include "base/saturate.h"
#include "timeline/files.h"

#include <sys/mman.h>

enum {
    /* As x86-64, aarch64 and POWER number them. */
    FLAG_SHARED = 0x1,
    FLAG_HUGE_PAGES = 0x40000,
    KSYMBOL_UNREGISTER = 0x1,
};

/* A record costs a step for each earlier mapping or gap that it covers, and may repeat. */
enum {
    FREE_STEPS = 16,           /* for each record */
    MAX_EXTRA_STEPS = 1 << 22, /* for the capture */
};

struct code_window {
    struct code_window_key {
        uint64_t file;
        uint64_t offset;
        uint64_t size;
    } key;
    uint32_t first_mapping;
};

static void read_identity(struct ls_cursor *body, uint16_t misc, struct ls_mmap *mmap)
{
    if (!(misc & LS_MISC_MMAP_BUILD_ID)) {
        mmap->device = (uint64_t)ls_cursor_u32(body) << 32;
        mmap->device |= ls_cursor_u32(body);
        mmap->inode = ls_cursor_u64(body);
        mmap->inode_generation = ls_cursor_u64(body);
        return;
    }
    uint8_t size = ls_cursor_u8(body);
    ls_cursor_take(body, 3);
    const uint8_t *bytes = ls_cursor_take(body, LS_BUILD_ID_MAX);
    if (bytes && size <= LS_BUILD_ID_MAX) {
        mmap->build_id.size = size;
        memcpy(mmap->build_id.bytes, bytes, size);
    }
}

/* The path is nullptr if the record is too short to hold one. */
static const char *read_path(const struct ls_cursor *body)
{
    return ls_cursor_text_length(body) < ls_cursor_left(body) ? (const char *)body->at : nullptr;
}

static struct ls_mmap read_mmap(const struct ls_capture *capture, const struct ls_record *record)
{
    struct ls_cursor body = ls_record_cursor(capture, record);
    struct ls_mmap mmap = {.pid = (int32_t)ls_cursor_u32(&body)};
    struct ls_mapping *mapping = &mmap.mapping;
    mmap.tid = (int32_t)ls_cursor_u32(&body);
    mapping->start = ls_cursor_u64(&body);
    mapping->end = ls_add_saturating(mapping->start, ls_cursor_u64(&body));
    mapping->file_offset = ls_cursor_u64(&body);
    mapping->protection = record->misc & LS_MISC_MMAP_DATA ? 0 : PROT_EXEC;

    if (record->type == LS_RECORD_MMAP2) {
        read_identity(&body, record->misc, &mmap);
        mapping->protection = ls_cursor_u32(&body);
        uint32_t flags = ls_cursor_u32(&body);
        mapping->shared = flags & FLAG_SHARED;
        mapping->huge_pages = flags & FLAG_HUGE_PAGES;
    }
    mmap.path = read_path(&body);
    return mmap;
}

/* `id` is the one that the mapping is about to get. */
static struct ls_error *find_first_alike(struct ls_timeline_builder *builder,
                                         struct ls_mapping *mapping, uint32_t id)
{
    mapping->first_alike = id;
    enum ls_file_kind kind = builder->timeline->files.items[mapping->file].kind;
    if ((kind != LS_FILE_REGULAR && kind != LS_FILE_VDSO) || !(mapping->protection & PROT_EXEC))
        return nullptr;
    struct ls_hash *windows = &builder->code_windows;
    if (!windows->entry_size)
        *windows = ls_hash_of(sizeof(struct code_window_key), sizeof(struct code_window));
    struct code_window *window =
        ls_hash_put(windows, &(struct code_window_key){mapping->file, mapping->file_offset,
                                                       mapping->end - mapping->start});
    LS_NEED(window);
    if (!window->first_mapping)
        window->first_mapping = id;
    mapping->first_alike = window->first_mapping;
    return nullptr;
}

/* Adds a mapping, and lays it over `piece` of the process's maps. */
static struct ls_error *put_mapping(struct ls_timeline_builder *builder, struct ls_state *process,
                                    struct ls_piece piece, struct ls_mapping mapping,
                                    uint32_t object)
{
    piece.mapping = (uint32_t)builder->timeline->mappings.count;
    mapping.place_shift = mapping.shared ? mapping.file_offset - mapping.start : 0;
    LS_TRY(find_first_alike(builder, &mapping, piece.mapping));
    LS_NEED(LS_PUSH(&builder->timeline->mappings, mapping) && LS_PUSH(&builder->backing, object));
    uint32_t *maps = &process->words[LS_PROCESS_MAPS];
    *maps = ls_map_tree_put(&builder->history->forest, *maps, piece);
    return nullptr;
}

static struct ls_piece piece_at(const struct ls_timeline_builder *builder,
                                const struct ls_state *process, uint64_t address)
{
    return ls_map_tree_find(&builder->history->forest, process->words[LS_PROCESS_MAPS], address);
}

/* The generation that `old`'s addresses have once `mapping` covers them. */
static uint32_t next_generation(const struct ls_timeline_builder *builder, struct ls_piece old,
                                const struct ls_mapping *mapping, uint32_t object)
{
    if (!old.mapping)
        return 0;
    const struct ls_mapping *covered = &builder->timeline->mappings.items[old.mapping];
    bool same_offset =
        covered->start - covered->file_offset == mapping->start - mapping->file_offset;
    bool same = builder->backing.items[old.mapping] == object &&
                covered->shared == mapping->shared && (!object || same_offset);
    return old.generation + !same;
}

/* The file's mapping that anonymous memory at `start` continues, as a .bss does; or 0. */
static uint32_t image_below(const struct ls_timeline_builder *builder,
                            const struct ls_state *process, uint64_t start)
{
    uint32_t id = piece_at(builder, process, start - 1).mapping;
    const struct ls_mapping *below = &builder->timeline->mappings.items[id];
    return builder->timeline->files.items[below->file].kind == LS_FILE_REGULAR ? id : below->image;
}

static struct ls_error *map_user(struct ls_timeline_builder *builder, struct ls_mmap *mmap)
{
    struct ls_series *processes = &builder->history->processes;
    struct ls_state process = ls_process_state(processes, mmap->pid, builder->now, nullptr);
    struct ls_mapping *mapping = &mmap->mapping;
    uint32_t object;
    LS_TRY(ls_note_thread(builder, mmap->pid, mmap->tid));
    LS_TRY(ls_files_add_user(builder, mmap));
    LS_TRY(ls_files_object_of(builder, mmap, process.words[LS_PROCESS_SPACE], &object));
    if (!object)
        mapping->image = image_below(builder, &process, mapping->start);

    /* One record may cover addresses with different pasts: each run of them gets its own copy. */
    unsigned steps = 0;
    for (struct ls_piece run = {.end = mapping->start}; run.end < mapping->end;) {
        run.start = run.end;
        while (run.end < mapping->end) {
            struct ls_piece old = piece_at(builder, &process, run.end);
            uint32_t generation = next_generation(builder, old, mapping, object);
            if (run.end > run.start && generation != run.generation)
                break;
            if (++steps > FREE_STEPS && ++builder->extra_steps > MAX_EXTRA_STEPS)
                return ls_past_limit(&builder->capture->input, MAX_EXTRA_STEPS,
                                     "overlaps between mappings");
            run.generation = generation;
            run.end = LS_MIN(old.end, mapping->end);
        }
        mapping->memory = mapping->shared ? object : run.generation;
        LS_TRY(put_mapping(builder, &process, run, *mapping, object));
    }
    LS_NEED(ls_series_set(processes, mmap->pid, builder->now, process));
    return nullptr;
}

static struct ls_state kernel_state(const struct ls_timeline_builder *builder)
{
    return ls_process_state(&builder->history->kernel, LS_KERNEL_KEY, builder->now, nullptr);
}

static struct ls_error *put_kernel_mapping(struct ls_timeline_builder *builder,
                                           struct ls_mapping mapping)
{
    if (!mapping.file || mapping.start >= mapping.end)
        return nullptr;
    mapping.kernel = true;
    mapping.shared = false;
    struct ls_state kernel = kernel_state(builder);
    LS_TRY(
        put_mapping(builder, &kernel, (struct ls_piece){mapping.start, mapping.end}, mapping, 0));
    LS_NEED(ls_series_set(&builder->history->kernel, LS_KERNEL_KEY, builder->now, kernel));
    return nullptr;
}

static struct ls_error *map_kernel(struct ls_timeline_builder *builder, struct ls_mmap *mmap)
{
    struct ls_mapping *mapping = &mmap->mapping;
    LS_TRY(ls_files_add_kernel(builder, mmap));
    if (builder->timeline->files.items[mapping->file].kind == LS_FILE_KERNEL) {
        /* A recording that may not see kernel addresses writes zeros. */
        if (!mapping->start && !mapping->end)
            mapping->end = UINT64_MAX;
        /* A 32-bit kernel's addresses are below 2^32, as its users' are. */
        uint64_t text = LS_MAX(mapping->start, mapping->file_offset);
        if (text >= LS_BIT(30) && text < LS_BIT(32))
            builder->timeline->kernel_start = text;
    }
    return put_kernel_mapping(builder, *mapping);
}

struct ls_error *ls_apply_mmap(struct ls_timeline_builder *builder, const struct ls_record *record)
{
    struct ls_mmap mmap = read_mmap(builder->capture, record);
    unsigned mode = record->misc & LS_MODE_MASK;
    if (!mmap.path || mode == LS_MODE_GUEST_KERNEL)
        return nullptr;
    return mode == LS_MODE_KERNEL ? map_kernel(builder, &mmap) : map_user(builder, &mmap);
}

struct ls_error *ls_apply_ksymbol(struct ls_timeline_builder *builder,
                                  const struct ls_record *record)
{
    struct ls_cursor body = ls_record_cursor(builder->capture, record);
    struct ls_mmap mmap = {.mapping = {.start = ls_cursor_u64(&body), .protection = PROT_EXEC}};
    mmap.mapping.end = ls_add_saturating(mmap.mapping.start, ls_cursor_u32(&body));
    ls_cursor_u16(&body); /* the kind of symbol */
    bool unregister = ls_cursor_u16(&body) & KSYMBOL_UNREGISTER;
    mmap.path = read_path(&body);
    if (!mmap.path)
        return nullptr;
    if (!unregister) {
        LS_TRY(ls_files_add_kernel_symbol(builder, &mmap));
        return put_kernel_mapping(builder, mmap.mapping);
    }

    struct ls_state kernel = kernel_state(builder);
    struct ls_piece piece = piece_at(builder, &kernel, mmap.mapping.start);
    uint32_t file = builder->timeline->mappings.items[piece.mapping].file;
    if (builder->timeline->files.items[file].kind != LS_FILE_KERNEL_SYMBOL)
        return nullptr;
    piece.mapping = 0;
    uint32_t *maps = &kernel.words[LS_PROCESS_MAPS];
    *maps = ls_map_tree_put(&builder->history->forest, *maps, piece);
    LS_NEED(ls_series_set(&builder->history->kernel, LS_KERNEL_KEY, builder->now, kernel));
    return nullptr;
}
