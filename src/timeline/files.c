#include "timeline/files.h"

#include <stdio.h>
#include <sys/mman.h>

#define KERNEL_NAME "[kernel.kallsyms]"

struct file_key {
    uint32_t path;
    uint32_t kind;
    uint64_t device;
    uint64_t inode;
    uint8_t build_id[24];
};

struct file_entry {
    struct file_key key;
    uint64_t file;
};

enum object_kind {
    BY_INODE,
    BY_SYSV_ID,
    BY_FILE,
    BY_SPACE,
};

struct object_key {
    enum object_kind kind;
    uint32_t file;
    uint64_t device;
    uint64_t number;
};

struct object_entry {
    struct object_key key;
    uint64_t inode_generation;
    uint64_t object;
};

struct build_id_entry {
    uint64_t path;
    const struct ls_build_id *id;
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage",
                                           "[stack", "[heap]",    "/SYSV"};
    for (size_t i = 0; i < LS_COUNT(prefixes); i++)
        if (starts_with(path, prefixes[i]))
            return true;
    return false;
}

/* Where ".ko" stands in the name of a module's file, which may be compressed; or nullptr. */
static const char *module_suffix(const char *path)
{
    const char *suffix = strstr(basename(path), ".ko");
    return suffix && (!suffix[3] || suffix[3] == '.') ? suffix : nullptr;
}

static const char *module_name(struct ls_arena *arena, const char *path)
{
    const char *name = basename(path);
    const char *suffix = module_suffix(path);
    if (!suffix)
        return name;
    char *bracketed = ls_arena_printf(arena, "[%.*s]", (int)(suffix - name), name);
    for (char *at = bracketed; at && *at; at++)
        if (*at == '-')
            *at = '_';
    return bracketed;
}

static const char *short_name(struct ls_arena *arena, const struct ls_file *file, int32_t pid)
{
    switch (file->kind) {
    case LS_FILE_JIT:
        return ls_arena_printf(arena, "[JIT] tid %d", pid);
    case LS_FILE_MODULE:
        return module_name(arena, file->path);
    case LS_FILE_KERNEL:
        return strstr(file->path, "vmlinux") ? "[kernel.vmlinux]" : basename(file->path);
    default:
        return basename(file->path);
    }
}

/* The build-id table names the kernel by its vmlinux, if the recording found one. */
static const char *kernel_path(const struct ls_machine *machine)
{
    LS_FOR_EACH(recorded, &machine->build_ids)
        if (recorded->mode == LS_MODE_KERNEL && recorded->path[0] == '/' &&
            !module_suffix(recorded->path))
            return recorded->path;
    return KERNEL_NAME;
}

struct ls_error *ls_files_start(struct ls_timeline_builder *builder)
{
    builder->files = ls_hash_of(sizeof(struct file_key), sizeof(struct file_entry));
    builder->objects = ls_hash_of(sizeof(struct object_key), sizeof(struct object_entry));
    builder->build_ids = ls_hash_of(sizeof(uint64_t), sizeof(struct build_id_entry));
    builder->kernel_path = kernel_path(&builder->capture->machine);

    LS_FOR_EACH(recorded, &builder->capture->machine.build_ids) {
        uint32_t path;
        LS_NEED(ls_intern(&builder->history->paths, recorded->path, strlen(recorded->path), &path));
        struct build_id_entry *entry = ls_hash_put(&builder->build_ids, &(uint64_t){path});
        LS_NEED(entry);
        entry->id = &recorded->id;
    }
    return nullptr;
}

static struct ls_error *add_file(struct ls_timeline_builder *builder, struct ls_mmap *mmap,
                                 enum ls_file_kind kind, const char *path)
{
    struct file_key key = {.kind = kind, .device = mmap->device, .inode = mmap->inode};
    memcpy(key.build_id, mmap->build_id.bytes, sizeof(mmap->build_id.bytes));
    LS_NEED(ls_intern(&builder->history->paths, path, strlen(path), &key.path));
    struct file_entry *entry = ls_hash_put(&builder->files, &key);
    LS_NEED(entry);

    if (!entry->file) {
        const struct build_id_entry *recorded =
            ls_hash_find(&builder->build_ids, &(uint64_t){key.path});
        struct ls_file file = {
            .kind = kind,
            .is_stack = starts_with(path, "[stack"),
            .is_listed = recorded,
            .path = ls_interned(&builder->history->paths, key.path)->bytes,
            .build_id = recorded && !mmap->build_id.size ? *recorded->id : mmap->build_id,
        };
        file.short_name = short_name(&builder->history->names, &file, mmap->pid);
        entry->file = builder->timeline->files.count;
        LS_NEED(file.short_name && LS_PUSH(&builder->timeline->files, file));
    }
    mmap->mapping.file = (uint32_t)entry->file;
    if (mmap->mapping.protection & PROT_EXEC)
        builder->timeline->files.items[entry->file].is_executed = true;
    return nullptr;
}

struct ls_error *ls_files_add_user(struct ls_timeline_builder *builder, struct ls_mmap *mmap)
{
    if (!strcmp(mmap->path, "[vdso]")) {
        mmap->mapping.file_offset = 0;
        return add_file(builder, mmap, LS_FILE_VDSO, mmap->path);
    }
    if (!is_anonymous(mmap->path) && !mmap->mapping.huge_pages)
        return add_file(builder, mmap, LS_FILE_REGULAR, mmap->path);
    if (!(mmap->mapping.protection & PROT_EXEC))
        return add_file(builder, mmap, LS_FILE_ANONYMOUS, mmap->path);

    char path[sizeof("/tmp/perf--2147483648.map")];
    snprintf(path, sizeof(path), "/tmp/perf-%d.map", mmap->pid);
    return add_file(builder, mmap, LS_FILE_JIT, path);
}

struct ls_error *ls_files_add_kernel(struct ls_timeline_builder *builder, struct ls_mmap *mmap)
{
    /* Old writers put the reference symbol inside the bracket: "[kernel.kallsyms._text]". */
    size_t name_length = strlen(KERNEL_NAME);
    if (strncmp(mmap->path, KERNEL_NAME, name_length - 1) != 0) {
        bool is_module = mmap->path[0] == '/' || mmap->path[0] == '[';
        return is_module ? add_file(builder, mmap, LS_FILE_MODULE, mmap->path) : nullptr;
    }

    LS_TRY(add_file(builder, mmap, LS_FILE_KERNEL, builder->kernel_path));
    const char *symbol = mmap->path + strnlen(mmap->path, name_length);
    struct ls_file *file = &builder->timeline->files.items[mmap->mapping.file];
    file->reference_address = mmap->mapping.file_offset;
    file->reference_symbol = ls_arena_copy(&builder->history->names, symbol, strcspn(symbol, "]"));
    LS_NEED(file->reference_symbol);
    return nullptr;
}

struct ls_error *ls_files_add_kernel_symbol(struct ls_timeline_builder *builder,
                                            struct ls_mmap *mmap)
{
    return add_file(builder, mmap, LS_FILE_KERNEL_SYMBOL, mmap->path);
}

static struct object_key object_key_of(const struct ls_mmap *mmap, uint32_t space)
{
    /* A System V segment shows its id where the inode would be. */
    if (mmap->device || mmap->inode)
        return (struct object_key){starts_with(mmap->path, "/SYSV") ? BY_SYSV_ID : BY_INODE,
                                   .device = mmap->device, .number = mmap->inode};
    /* With no inode, unnamed memory is known to be shared only with the process's children. */
    if (is_anonymous(mmap->path) && !starts_with(mmap->path, "/SYSV"))
        return (struct object_key){BY_SPACE, mmap->mapping.file, space,
                                   mmap->mapping.start - mmap->mapping.file_offset};
    return (struct object_key){BY_FILE, mmap->mapping.file};
}

struct ls_error *ls_files_object_of(struct ls_timeline_builder *builder, const struct ls_mmap *mmap,
                                    uint32_t space, uint32_t *object)
{
    /* Names such as "[anon:arena]" and "[vvar]" are not files either. */
    *object = 0;
    if (!mmap->mapping.shared && (is_anonymous(mmap->path) || mmap->path[0] == '['))
        return nullptr;

    struct object_key key = object_key_of(mmap, space);
    struct object_entry *entry = ls_hash_put(&builder->objects, &key);
    LS_NEED(entry);
    /* The records that perf makes from /proc have generation 0, which matches any. */
    bool inode_reused = entry->inode_generation && mmap->inode_generation &&
                        entry->inode_generation != mmap->inode_generation;
    if (!entry->object || inode_reused)
        entry->object = ++builder->object_count;
    if (mmap->inode_generation)
        entry->inode_generation = mmap->inode_generation;
    *object = (uint32_t)entry->object;
    return nullptr;
}
