#include "analysis/name_sources.h"

#include "symbols/types.h"

#include <sys/stat.h>

enum {
    FILES_IN_A_WARNING = 3,
};

struct ls_error *ls_name_sources_init(struct ls_name_sources *sources,
                                      const struct ls_capture *capture,
                                      const struct ls_timeline *timeline,
                                      const struct ls_symbol_options *options, unsigned threads)
{
    sources->capture = capture;
    sources->timeline = timeline;
    sources->threads = threads;
    struct ls_symbol_options chosen = *options;
    if (!chosen.kallsyms && !chosen.vmlinux)
        chosen.kallsyms = capture->kallsyms;
    LS_TRY(ls_finder_create(&chosen, &sources->finder));
    LS_NEED(sources->slots = calloc(timeline->files.count, sizeof(*sources->slots)));
    sources->count = timeline->files.count;
    for (uint32_t file = 0; file < sources->count; file++) {
        pthread_mutex_init(&sources->slots[file].lock, nullptr);
        if (!sources->kernel && timeline->files.items[file].kind == LS_FILE_KERNEL)
            sources->kernel = file;
    }
    return nullptr;
}

void ls_name_sources_free(struct ls_name_sources *sources)
{
    for (size_t file = 0; file < sources->count; file++) {
        ls_symbol_source_free(&sources->slots[file].source);
        pthread_mutex_destroy(&sources->slots[file].lock);
    }
    free(sources->slots);
    ls_finder_destroy(sources->finder);
}

static struct ls_kernel_identity identity_of(const struct ls_name_sources *sources,
                                             const struct ls_file *kernel)
{
    return (struct ls_kernel_identity){
        .path = kernel->path,
        .build_id = kernel->build_id,
        .release = sources->capture->machine.os_release,
        .hostname = sources->capture->machine.hostname,
        .reference_symbol = kernel->reference_symbol ? kernel->reference_symbol : "",
        .reference_address = kernel->reference_address,
    };
}

static bool may_be_own_vdso(const struct ls_name_sources *sources, const struct ls_file *file)
{
    if (file->kind != LS_FILE_VDSO)
        return false;
    struct ls_kernel_identity kernel =
        identity_of(sources, &sources->timeline->files.items[sources->kernel]);
    return file->build_id.size ||
           (strcmp(file->path, "[vdso]") == 0 && ls_kernel_is_running(&kernel));
}

static void load_module(const struct ls_name_sources *sources, const struct ls_file *file,
                        struct ls_symbol_source *source)
{
    struct ls_module_request request = {
        .wanted = {.path = file->path, .build_id = file->build_id},
        .demangle =
            file->kind != LS_FILE_MODULE && !ls_finder_options(sources->finder)->no_demangle,
        .is_own_vdso = may_be_own_vdso(sources, file),
        .threads = sources->threads,
    };
    source->module = ls_module_open(sources->finder, &request, &source->verdict);
    /* The kernel's build-id vouches for its vDSO. */
    if (source->module && request.is_own_vdso &&
        sources->timeline->files.items[sources->kernel].build_id.size)
        source->verdict = LS_VERDICT_FINE;
    /* Nobody misses the symbols of a database's or a locale's file. */
    if (!source->module && file->kind == LS_FILE_REGULAR && !file->build_id.size &&
        !file->is_executed)
        source->verdict = LS_VERDICT_FINE;
}

static void load_jit_map(const struct ls_name_sources *sources, const struct ls_file *file,
                         struct ls_symbol_source *source)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    const char *path = ls_finder_path(sources->finder, file->path, &text);
    if (!ls_listing_read_jit_map(&source->listing, path) &&
        !ls_listing_read_jit_map(&source->listing, file->path))
        source->verdict = LS_VERDICT_MISSING;
}

/* The symbol starts at 0, for its mappings to place. */
static void load_kernel_symbol(const struct ls_file *file, struct ls_symbol_source *source)
{
    struct ls_symbol symbol = {.end = UINT64_MAX, .name = file->path, .type = STT_FUNC};
    if (!LS_PUSH(&source->listing.symtab.symbols, symbol))
        source->verdict = LS_VERDICT_MISSING;
}

static void load(const struct ls_name_sources *sources, const struct ls_file *file,
                 struct ls_symbol_source *source)
{
    if (file->kind == LS_FILE_KERNEL) {
        struct ls_kernel_identity kernel = identity_of(sources, file);
        ls_kernel_load(sources->finder, &kernel, sources->threads, source);
    } else if (file->kind == LS_FILE_JIT) {
        load_jit_map(sources, file, source);
    } else if (file->kind == LS_FILE_KERNEL_SYMBOL) {
        load_kernel_symbol(file, source);
    } else if (file->kind != LS_FILE_NONE && file->kind != LS_FILE_ANONYMOUS) {
        load_module(sources, file, source);
    }
}

static bool is_newer_than_capture(const struct ls_name_sources *sources, const char *path)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    struct stat file;
    struct stat capture;
    if (stat(ls_finder_path(sources->finder, path, &text), &file) != 0 ||
        stat(sources->capture->path, &capture) != 0)
        return false;
    return file.st_mtim.tv_sec != capture.st_mtim.tv_sec
               ? file.st_mtim.tv_sec > capture.st_mtim.tv_sec
               : file.st_mtim.tv_nsec > capture.st_mtim.tv_nsec;
}

const struct ls_symbol_source *ls_name_source(struct ls_name_sources *sources, uint32_t file)
{
    struct ls_source_slot *slot = &sources->slots[file];
    if (LS_UNLIKELY(!__atomic_load_n(&slot->loaded, __ATOMIC_ACQUIRE))) {
        pthread_mutex_lock(&slot->lock);
        if (!slot->loaded) {
            load(sources, &sources->timeline->files.items[file], &slot->source);
            slot->may_have_changed =
                slot->source.module && slot->source.verdict != LS_VERDICT_FINE &&
                is_newer_than_capture(sources, slot->source.module->wanted.path);
            __atomic_store_n(&slot->loaded, true, __ATOMIC_RELEASE);
        }
        pthread_mutex_unlock(&slot->lock);
    }
    return &slot->source;
}

enum trouble {
    TROUBLE_DIFFERENT,
    TROUBLE_NO_KERNEL,
    TROUBLE_MISSING,
    TROUBLE_UNVERIFIED,
    TROUBLE_DWARF,
    TROUBLE_NESTING,
    TROUBLES,
};

static const struct {
    const char *before;
    const char *after;
} wordings[TROUBLES] = {
    [TROUBLE_DIFFERENT] = {"no names for", "the file here is another build; put the recorded one "
                                           "under --binaries DIR"},
    [TROUBLE_NO_KERNEL] = {"no names for", "give that kernel's --vmlinux FILE or --kallsyms FILE"},
    [TROUBLE_MISSING] = {"no names for", "not found; use --binaries DIR or --symfs DIR"},
    [TROUBLE_UNVERIFIED] = {"names are unverified for", "the capture gives no build-id"},
    [TROUBLE_DWARF] = {"no source lines for", "its DWARF is damaged, or lacks its dwz file"},
    [TROUBLE_NESTING] = {"no members for some data of",
                         "its types nest more than 64 deep, which is the limit"},
};

static bool has_trouble(const struct ls_file *file, const struct ls_symbol_source *source,
                        enum trouble trouble)
{
    switch (trouble) {
    case TROUBLE_DIFFERENT:
        return source->verdict == LS_VERDICT_DIFFERENT;
    case TROUBLE_NO_KERNEL:
        return source->verdict == LS_VERDICT_MISSING && file->kind == LS_FILE_KERNEL;
    case TROUBLE_MISSING:
        return source->verdict == LS_VERDICT_MISSING && file->kind != LS_FILE_KERNEL;
    case TROUBLE_UNVERIFIED:
        return source->verdict == LS_VERDICT_UNVERIFIED;
    case TROUBLE_NESTING:
        return source->module && ls_types_were_too_deep(source->module);
    default:
        return source->module && source->module->unreadable_dwarf;
    }
}

static void put_file(struct ls_text *text, const struct ls_file *file)
{
    ls_text_put(text, text->length ? ", " : "");
    ls_text_printable(text, file->path, strlen(file->path));
    char id[LS_BUILD_ID_TEXT_SIZE];
    ls_build_id_text(&file->build_id, id);
    if (id[0])
        ls_text_printf(text, " (build-id %s)", id);
}

void ls_name_sources_warn(const struct ls_name_sources *sources, const struct ls_log *log)
{
    enum trouble first = sources->omits_missing ? TROUBLE_MISSING + 1 : 0;
    for (enum trouble trouble = first; trouble < TROUBLES; trouble++) {
        LS_AUTO(ls_text_free) struct ls_text list = {};
        size_t count = 0;
        for (size_t i = 0; i < sources->count; i++) {
            const struct ls_file *file = &sources->timeline->files.items[i];
            if (has_trouble(file, &sources->slots[i].source, trouble) &&
                count++ < FILES_IN_A_WARNING)
                put_file(&list, file);
        }
        if (count > FILES_IN_A_WARNING)
            ls_text_printf(&list, " and %zu more", count - FILES_IN_A_WARNING);
        if (count)
            ls_warn(log, "%s %s: %s", wordings[trouble].before, ls_text_string(&list),
                    wordings[trouble].after);
    }
}
