/* Names for the data and the code of tallies, each worked out once. */
#include "analysis/explain/describe.h"

#include <ctype.h>
#include <fnmatch.h>

/* All that a label keeps of a datum, so that it does not matter which access came first. */
struct label_key {
    const struct ls_type *type;
    const char *variable;
    const char *reached_by;
    const char *declared_path;
    uint64_t declared_line;
    uint64_t offset;
    uint64_t size;
    uint32_t file;
    uint16_t width;
    uint8_t storage;
    bool index_unknown;
};

struct known_label {
    struct label_key key;
    const struct ls_label *label;
};

struct cached_site {
    struct ls_name_key code;
    const struct ls_known_site *known;
};

struct ls_describer ls_describer_of(struct ls_session *session, struct ls_findings *findings)
{
    struct ls_describer describer = {
        .namer_count = LS_MIN(session->threads, (unsigned)LS_MOST_NAMERS),
        .session = session,
        .findings = findings,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (unsigned i = 0; i < describer.namer_count; i++)
        describer.namers[i] = (struct ls_namer){
            .session = session,
            .worker = i,
            .labels = ls_hash_of(sizeof(struct label_key), sizeof(struct known_label)),
            .sites = ls_hash_of(sizeof(struct ls_name_key), sizeof(struct cached_site)),
        };
    return describer;
}

void ls_describer_free(struct ls_describer *describer)
{
    for (unsigned i = 0; i < describer->namer_count; i++) {
        struct ls_namer *namer = &describer->namers[i];
        ls_hash_free(&namer->labels);
        ls_hash_free(&namer->sites);
        ls_activations_free(&namer->activations);
        ls_text_free(&namer->text);
        ls_arena_adopt(&describer->findings->arena, &namer->arena);
    }
    ls_text_free(&describer->text);
}

uint64_t ls_mix_string(uint64_t hash, const char *string)
{
    for (; string && *string; string++)
        hash = ls_hash_mix(hash, (uint8_t)*string);
    return ls_hash_mix(hash, 0);
}

static const char *keep_text(struct ls_text *text, struct ls_arena *arena)
{
    const char *copy = text->failed ? nullptr : ls_arena_string(arena, ls_text_string(text));
    text->length = 0;
    return copy;
}

const char *ls_describer_keep_text(struct ls_describer *describer)
{
    return keep_text(&describer->text, &describer->findings->arena);
}

/* "block" and "clock" are no locks. */
bool ls_speaks_of_lock(const char *name)
{
    if (!name)
        return false;
    for (const char *at = name; (at = strcasestr(at, "lock")); at++)
        if (at == name || !strchr("bc", tolower((uint8_t)at[-1])))
            return true;
    return strcasestr(name, "mutex") || strstr(name, "atomic_flag");
}

static struct ls_error *find_part(struct ls_namer *namer, struct ls_label *label)
{
    const struct ls_datum *datum = &label->datum;
    struct ls_path path;
    path.count = 0;
    if (datum->type)
        ls_type_path(datum->type, datum->offset, datum->width, &path);
    const struct ls_step *last = path.count ? &path.steps[path.count - 1] : nullptr;
    const struct ls_type *type = last ? last->type : datum->type;

    bool is_leaf = type && (type->is_opaque || type->kind <= LS_TYPE_POINTER);
    bool is_one_word = !type && datum->size && datum->size <= sizeof(uint64_t);
    label->type = type;
    label->offset = datum->offset;
    if (is_leaf || is_one_word) {
        label->offset = last ? last->offset : 0;
        label->size = type ? type->size : datum->size;
    }
    if (!last)
        return nullptr;
    ls_path_put(&path, 0, false, &namer->text);
    LS_NEED(label->name = keep_text(&namer->text, &namer->arena));
    label->name += *label->name == '.';
    if (!*label->name)
        label->name = nullptr;
    return nullptr;
}

static struct ls_error *fill_label(struct ls_namer *namer, struct ls_label *label)
{
    const struct ls_datum *datum = &label->datum;
    ls_datum_put(namer->session->data, datum, false, &namer->text);
    const char *whole = keep_text(&namer->text, &namer->arena);
    LS_NEED(whole);

    label->is_named = datum->variable || datum->type;
    label->object_name = whole;
    if (label->is_named) {
        label->object_name = datum->variable ? datum->variable : datum->type->name;
        label->full_name = whole;
        LS_TRY(find_part(namer, label));
        label->is_lock =
            ls_speaks_of_lock(label->name ? label->name : label->object_name) ||
            (label->type && (label->type->is_lock || ls_speaks_of_lock(label->type->name)));
    }
    const struct ls_file *file = &namer->session->timeline->files.items[datum->file];
    label->object_key = ls_mix_string(0, label->object_name);
    if (datum->variable)
        label->object_key = ls_mix_string(label->object_key, file->short_name);
    if (label->is_named)
        label->object_key = ls_hash_mix(label->object_key, datum->size);
    label->part_key = ls_mix_string(label->object_key, label->name);
    return nullptr;
}

const struct ls_label *ls_label_of(struct ls_namer *namer, const struct ls_datum *datum)
{
    struct label_key key = {.file = datum->file, .storage = (uint8_t)datum->storage};
    if (datum->variable || datum->type)
        key = (struct label_key){
            datum->type,          datum->variable, datum->reached_by,   datum->declared.path,
            datum->declared.line, datum->offset,   datum->size,         key.file,
            datum->width,         key.storage,     datum->index_unknown};
    struct known_label *known = ls_hash_put(&namer->labels, &key);
    if (!known || known->label)
        return known ? known->label : nullptr;

    struct ls_label *label = ls_arena_array(&namer->arena, 1, sizeof(*label));
    if (!label)
        return nullptr;
    label->datum = (struct ls_datum){
        .storage = datum->storage,
        .file = key.file,
        .variable = key.variable,
        .reached_by = key.reached_by,
        .type = key.type,
        .declared = {.path = key.declared_path, .line = (uint32_t)key.declared_line},
        .offset = key.offset,
        .size = key.size,
        .index_unknown = key.index_unknown,
        .width = key.width,
    };
    LS_AUTO(ls_error_cleanup) struct ls_error *error = fill_label(namer, label);
    return error ? nullptr : (known->label = label);
}

struct ls_error *ls_label_tally(struct ls_describer *describer, struct ls_tally *tally)
{
    unsigned worker = ls_namer_of(describer, tally->touch.code_map, tally->touch.ip);
    struct ls_datum datum = ls_data_find(describer->session->data, worker, tally->touch);
    LS_NEED(tally->label = ls_label_of(&describer->namers[worker], &datum));
    LS_NEED(tally->code = ls_site_of(describer, tally->touch.code_map, tally->touch.ip));
    tally->touch.width = LS_MAX(tally->touch.width, datum.width);
    tally->atomic |= datum.atomic;
    if (datum.reads && datum.writes)
        tally->reads = tally->writes = LS_MAX(tally->reads, tally->writes);
    return nullptr;
}

static bool is_library_header(const char *path)
{
    return path && (strstr(path, "/include/c++/") || !fnmatch("/usr/include/*", path, 0) ||
                    !fnmatch("/usr/lib/*", path, 0) || !fnmatch("/rustc/*", path, 0));
}

bool ls_is_c_library(const char *file)
{
    return !fnmatch("libc[.-]*", file, 0) || !fnmatch("libpthread[.-]*", file, 0);
}

static bool is_common(const struct ls_code_site *site)
{
    return ls_is_c_library(site->file) || !fnmatch("libstdc++*", site->file, 0) ||
           is_library_header(site->line.path) || ls_speaks_of_lock(site->function) ||
           (site->function && !fnmatch("__aarch64_*", site->function, 0));
}

static uint64_t address_in_file(const struct ls_namer *namer, uint32_t mapping, uint64_t address)
{
    struct ls_names *names = namer->session->names;
    uint64_t linked;
    return ls_names_module(names, mapping, address, &linked)
               ? linked
               : ls_names_find(names, namer->worker, mapping, address).map_address;
}

uint64_t ls_address_in_file(const struct ls_describer *describer, uint32_t mapping,
                            uint64_t address)
{
    return address_in_file(describer->namers, mapping, address);
}

/* Without the symbol's version, and the marks of a compiler's copy, which change between builds. */
static void put_source_name(struct ls_text *text, const char *symbol)
{
    static const char *const marks[] = {"@",          ".part.", ".isra.", ".constprop.",
                                        ".lto_priv.", ".llvm.", ".cold"};
    if (!fnmatch("__GI_*", symbol, 0)) /* glibc's alias for calls from within */
        symbol += strlen("__GI_");
    size_t length = strlen(symbol);
    for (size_t i = 0; i < LS_COUNT(marks); i++) {
        const char *mark = strstr(symbol, marks[i]);
        if (mark && mark > symbol && !strchr(symbol, ' '))
            length = LS_MIN(length, (size_t)(mark - symbol));
    }
    ls_text_bytes(text, symbol, length);
}

/* Of the functions inlined at a site, takes the innermost that is the program's own, and its line.
 */
static bool name_function(struct ls_namer *namer, uint32_t mapping, struct ls_code_site *site)
{
    struct ls_activations *activations = &namer->activations;
    struct ls_frame frame = {.address = site->ip, .mapping = mapping};
    if (!ls_activations_find(activations, namer->session->names, namer->worker, &frame, true))
        return false;
    struct ls_activation *chosen = &activations->list.items[activations->list.count - 1];
    chosen->line = site->line;
    bool in_c_library = ls_is_c_library(site->file);
    while (chosen > activations->list.items &&
           (in_c_library || is_library_header(chosen->line.path)))
        chosen--;
    if (!chosen->function)
        return true;
    site->line = chosen->line;
    put_source_name(&namer->text, chosen->function);
    site->function = keep_text(&namer->text, &namer->arena);
    return site->function;
}

static const struct ls_known_site *name_site(struct ls_namer *namer, uint32_t mapping, uint64_t ip)
{
    const struct ls_session *session = namer->session;
    struct ls_known_site *known = ls_arena_array(&namer->arena, 1, sizeof(*known));
    if (!known)
        return nullptr;
    struct ls_name name = ls_names_find(session->names, namer->worker, mapping, ip);
    uint32_t file = session->timeline->mappings.items[mapping].file;
    struct ls_code_site *site = &known->site;
    *site = (struct ls_code_site){
        .ip = ip,
        .offset = mapping ? name.map_address : ip,
        .file = session->timeline->files.items[file].short_name,
        .line = ls_names_line(session->names, namer->worker, mapping, ip),
    };
    if (!name_function(namer, mapping, site))
        return nullptr;
    if (session->timeline->files.items[file].kind == LS_FILE_REGULAR)
        site->in_file = address_in_file(namer, mapping, ip);
    site->ip = 0;
    known->is_common = is_common(site);
    uint64_t instruction = ls_hash_mix(ls_mix_string(0, site->file), site->offset);
    known->function_key = site->function ? ls_mix_string(0, site->function) : instruction;
    known->key = instruction;
    if (site->function && site->line.path)
        known->key =
            ls_hash_mix(ls_mix_string(known->function_key, site->line.path), site->line.line);
    return known;
}

const struct ls_known_site *ls_site_of(struct ls_describer *describer, uint32_t mapping,
                                       uint64_t ip)
{
    struct ls_namer *namer = &describer->namers[ls_namer_of(describer, mapping, ip)];
    struct ls_name_key code = ls_name_key_of(describer->session->timeline, mapping, ip);
    struct cached_site *cached = ls_hash_put(&namer->sites, &code);
    if (cached && !cached->known)
        cached->known = name_site(namer, mapping, ip);
    return cached ? cached->known : nullptr;
}
