#include "analysis/data/data_names.h"

#include "analysis/data/operand_types.h"
#include "base/align.h"
#include "base/hash.h"
#include "isa/code.h"

#include <fnmatch.h>

enum {
    /* All that malloc promises. An object that wants more often does not get it. */
    MAX_CHECKED_ALIGNMENT = 16,
};

struct global {
    uint64_t symbol;
    struct ls_datum datum; /* with no variable if the symbol is none */
};

/* One instruction, as a load or as a store. */
struct site {
    struct site_key {
        struct ls_name_key code;
        uint64_t is_store;
    } key;
    struct ls_datum datum;   /* all that does not depend on the address */
    uint64_t start_offset;   /* the address less this is aligned like the object's start */
    uint64_t alignment_mask; /* the bits of that which must be 0 */
    bool is_in_frame;
    /* The global that it touched last. */
    uint32_t global_map;
    uint64_t global_start;
    uint64_t global_size; /* 0 if some of its addresses have another name */
    size_t global;
};

struct worker {
    alignas(LS_APART) struct ls_hash sites;
    struct ls_hash globals;
};

struct ls_data_names {
    const struct ls_timeline *timeline;
    struct ls_names *names;
    unsigned threads;
    bool has_skid;
    struct ls_operand_types *operands;
    struct worker workers[];
};

struct ls_data_names *ls_data_names_create(const struct ls_timeline *timeline,
                                           struct ls_names *names, unsigned threads, bool has_skid)
{
    struct ls_data_names *data =
        ls_calloc_apart(1, sizeof(*data) + threads * sizeof(struct worker));
    if (!data)
        return nullptr;
    *data = (struct ls_data_names){timeline, names, threads, has_skid, ls_operand_types_create()};
    if (!data->operands) {
        free(data);
        return nullptr;
    }
    for (unsigned i = 0; i < threads; i++)
        data->workers[i] = (struct worker){
            .sites = ls_hash_of(sizeof(struct site_key), sizeof(struct site)),
            .globals = ls_hash_of(sizeof(uint64_t), sizeof(struct global)),
        };
    return data;
}

void ls_data_names_destroy(struct ls_data_names *data)
{
    if (!data)
        return;
    for (unsigned i = 0; i < data->threads; i++) {
        ls_hash_free(&data->workers[i].sites);
        ls_hash_free(&data->workers[i].globals);
    }
    ls_operand_types_destroy(data->operands);
    free(data);
}

static struct ls_typed_operand operand_at(struct ls_data_names *data, unsigned worker,
                                          const struct ls_touch *touch)
{
    struct ls_machine_code code;
    uint64_t address;
    if (data->has_skid || !ls_names_code(data->names, touch->code_map, touch->ip, &code, &address))
        return (struct ls_typed_operand){};
    struct ls_module *module = ls_names_module(data->names, touch->code_map, touch->ip, &address);
    struct ls_typed_operand operand =
        ls_operand_type(data->operands, worker, module, address, touch->is_store);
    /* An ip that is not exact may be that of another instruction. */
    return (touch->is_store ? operand.writes : operand.reads) ? operand
                                                              : (struct ls_typed_operand){};
}

/* Moves the offset to element 0 of the arrays that the stride moves in. False if none fits it. */
static bool forget_indices(struct ls_datum *datum, uint64_t stride)
{
    struct ls_path path;
    ls_type_path(datum->type, datum->offset, datum->width, &path);
    for (unsigned i = 0; i < path.count && !datum->index_unknown; i++) {
        const struct ls_step *step = &path.steps[i];
        if (step->member)
            continue;
        datum->offset -= step->index * step->type->size;
        datum->index_unknown = stride % step->type->size == 0;
    }
    return datum->index_unknown;
}

static void describe_site(struct site *site, const struct ls_typed_operand *operand)
{
    site->datum = (struct ls_datum){
        .width = operand->width,
        .reads = operand->reads,
        .writes = operand->writes,
        .atomic = operand->atomic,
        .implicit = operand->implicit,
    };
    const struct ls_type *type = operand->type;
    if (!type)
        return;
    site->is_in_frame = operand->variable && !operand->through_pointer;
    struct ls_datum typed = site->datum;
    typed.reached_by = operand->variable;
    typed.type = type;
    typed.declared = type->declared;
    typed.offset = operand->offset;
    typed.size = type->size;
    bool steps_over_objects =
        type->size && operand->stride % type->size == 0 && !ls_type_is_open_ended(type);
    if (operand->stride && !steps_over_objects && !forget_indices(&typed, operand->stride))
        return;
    site->datum = typed;
    site->start_offset = operand->offset;
    uint64_t multiples = type->alignment | operand->stride | MAX_CHECKED_ALIGNMENT;
    site->alignment_mask = (multiples & -multiples) - 1;
}

__attribute__((noinline)) static struct site *add_site(struct ls_data_names *data, unsigned worker,
                                                       const struct ls_touch *touch,
                                                       struct site_key key)
{
    struct site *site = ls_hash_put(&data->workers[worker].sites, &key);
    if (site) {
        struct ls_typed_operand operand = operand_at(data, worker, touch);
        describe_site(site, &operand);
    }
    return site;
}

/* The linker's marks for the bounds of the kernel's sections. */
static bool is_section_mark(const char *name)
{
    static const char *const marks[] = {
        "__start*", "__stop*", "__end*",    "__*_start", "__*_begin",     "__*_end",
        "__*_stop", "_end",    "_[se]data", "_[se]text", "_[se]inittext",
    };
    for (size_t i = 0; i < LS_COUNT(marks); i++)
        if (fnmatch(marks[i], name, 0) == 0)
            return true;
    return false;
}

static struct ls_datum describe_global(struct ls_data_names *data, unsigned worker,
                                       const struct ls_touch *touch, const struct ls_name *name)
{
    struct ls_datum datum = {
        .storage = LS_STORAGE_GLOBAL,
        .file = name->file,
        .variable = ls_names_text(data->names, name->id),
        .size = name->size,
    };
    uint64_t address;
    struct ls_module *module = ls_names_module(data->names, touch->data_map, touch->addr, &address);
    /* kallsyms gives no sizes, but it lists either every variable or none. */
    if (!module)
        return is_section_mark(datum.variable) ? (struct ls_datum){} : datum;
    struct ls_variable variable = ls_types_variable(module, worker, address - name->offset);
    if (name->is_unsized)
        datum.size = variable.type ? variable.type->size : 1;
    if (variable.type) {
        datum.variable = variable.name;
        datum.type = variable.type;
        datum.declared = variable.declared;
    }
    return datum;
}

/* Makes the global at the address the site's last one. Also finds the address's file. */
static bool find_global(struct ls_data_names *data, unsigned worker, const struct ls_touch *touch,
                        struct site *site, uint32_t *file)
{
    struct ls_name name = ls_names_find(data->names, worker, touch->data_map, touch->addr);
    *file = name.file;
    struct ls_hash *globals = &data->workers[worker].globals;
    size_t known = globals->count;
    struct global *global = name.is_data ? ls_hash_put(globals, &name.id) : nullptr;
    if (!global)
        return false;
    if (globals->count > known)
        global->datum = describe_global(data, worker, touch, &name);
    if (name.offset >= global->datum.size)
        return false;
    site->global_map = touch->data_map;
    site->global_start = touch->addr - name.offset;
    site->global_size = name.holds_others ? 0 : global->datum.size;
    site->global = ls_hash_index(globals, global);
    return true;
}

static enum ls_storage storage_of(const struct ls_timeline *timeline, const struct ls_touch *touch,
                                  uint32_t file_id)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[touch->data_map];
    const struct ls_file *file = &timeline->files.items[file_id];
    if (mapping->kernel || (touch->addr && touch->addr >= timeline->kernel_start))
        return LS_STORAGE_KERNEL;
    if (mapping->shared)
        return LS_STORAGE_SHARED;
    bool is_labelled = !strncmp(file->path, "[anon:", strlen("[anon:")); /* by prctl */
    if (file->kind == LS_FILE_ANONYMOUS || file->kind == LS_FILE_JIT || is_labelled)
        return file->is_stack ? LS_STORAGE_STACK : LS_STORAGE_HEAP;
    return file->kind == LS_FILE_NONE ? LS_STORAGE_UNKNOWN : LS_STORAGE_FILE;
}

static struct ls_datum find_object(struct ls_data_names *data, unsigned worker,
                                   const struct ls_touch *touch, struct site *site)
{
    uint32_t file = 0;
    if ((touch->data_map == site->global_map &&
         touch->addr - site->global_start < site->global_size) ||
        find_global(data, worker, touch, site, &file)) {
        const struct global *global = ls_hash_at(&data->workers[worker].globals, site->global);
        struct ls_datum datum = global->datum;
        datum.offset = touch->addr - site->global_start;
        return datum;
    }
    bool is_aligned = !touch->addr || !((touch->addr - site->start_offset) & site->alignment_mask);
    struct ls_datum datum = is_aligned ? site->datum : (struct ls_datum){};
    datum.file = file;
    datum.storage = storage_of(data->timeline, touch, file);
    if (is_aligned && site->is_in_frame && datum.storage == LS_STORAGE_HEAP)
        datum.storage = LS_STORAGE_STACK;
    return datum;
}

static inline struct site_key key_of(const struct ls_data_names *data, struct ls_touch touch)
{
    return (struct site_key){ls_name_key_of(data->timeline, touch.code_map, touch.ip),
                             touch.is_store};
}

void ls_data_prefetch(const struct ls_data_names *data, unsigned worker,
                      const struct ls_batch *batch, size_t first)
{
    const struct ls_hash *sites = &data->workers[worker].sites;
    size_t count = LS_MIN(batch->count - first, LS_DATA_STRIP);
    uint64_t hashes[LS_DATA_STRIP];
    for (size_t i = 0; i < count; i++) {
        struct site_key key = key_of(data, ls_touch_of(batch, first + i));
        hashes[i] = ls_hash_key(sites, &key);
        ls_hash_prefetch(sites, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(sites, hashes[i]);
}

struct ls_datum ls_data_find(struct ls_data_names *data, unsigned worker, struct ls_touch touch)
{
    struct site_key key = key_of(data, touch);
    struct site *site = ls_hash_find(&data->workers[worker].sites, &key);
    if (LS_UNLIKELY(!site))
        site = add_site(data, worker, &touch, key);
    if (!site)
        return (struct ls_datum){};
    struct ls_datum datum = find_object(data, worker, &touch, site);
    datum.width = touch.width ? touch.width : site->datum.width;
    datum.reads = site->datum.reads || (!touch.is_store && touch.addr);
    datum.writes = site->datum.writes || touch.is_store;
    datum.atomic = site->datum.atomic;
    datum.implicit = site->datum.implicit;
    return datum;
}

static void put_offset(uint64_t offset, struct ls_text *text)
{
    if (!offset)
        return;
    ls_text_put(text, "+0x");
    ls_text_hex(text, offset, 0, ' ');
}

/* Where a path stops short: ".{ready,busy}" for bit-fields that share an access, else the offset.
 */
static void put_rest(const struct ls_type *type, uint64_t offset, unsigned width,
                     struct ls_text *text)
{
    if (type->is_opaque || type->kind == LS_TYPE_SCALAR || type->kind == LS_TYPE_POINTER)
        return;
    size_t named = 0;
    for (size_t i = 0; type->kind == LS_TYPE_STRUCT && i < type->member_count; i++) {
        const struct ls_member *member = &type->members[i];
        if (member->bit_size && member->name && ls_member_overlaps(member, offset, width))
            ls_text_printf(text, "%s%s", named++ ? "," : ".{", member->name);
    }
    if (named)
        ls_text_char(text, '}');
    else
        put_offset(offset, text);
}

void ls_datum_put(const struct ls_data_names *data, const struct ls_datum *datum, bool indices,
                  struct ls_text *text)
{
    if (datum->type) {
        struct ls_path path;
        ls_type_path(datum->type, datum->offset, datum->width, &path);
        ls_text_put(text, datum->variable ? datum->variable : datum->type->name);
        ls_path_put(&path, 0, indices && !datum->index_unknown, text);
        struct ls_step last =
            path.count ? path.steps[path.count - 1] : (struct ls_step){.type = datum->type};
        put_rest(last.type, datum->offset - last.offset, datum->width, text);
    } else if (datum->variable) {
        ls_text_put(text, datum->variable);
        put_offset(datum->offset, text);
    } else if (datum->storage == LS_STORAGE_KERNEL || !datum->file) {
        ls_text_printf(text, "[%s]", ls_storage_name(datum->storage));
    } else {
        const struct ls_file *file = &data->timeline->files.items[datum->file];
        ls_text_put(text, strcmp(file->path, "//anon") == 0 ? "[anon]" : file->short_name);
    }
}

const char *ls_storage_name(enum ls_storage storage)
{
    static const char *const names[] = {
        [LS_STORAGE_UNKNOWN] = "unknown", [LS_STORAGE_GLOBAL] = "global",
        [LS_STORAGE_HEAP] = "heap",       [LS_STORAGE_STACK] = "stack",
        [LS_STORAGE_SHARED] = "shared",   [LS_STORAGE_FILE] = "file",
        [LS_STORAGE_KERNEL] = "kernel",
    };
    return names[storage];
}
