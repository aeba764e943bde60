#include "analysis/names.h"

#include "analysis/module_code.h"
#include "analysis/name_key.h"
#include "analysis/name_sources.h"
#include "symbols/demangle.h"

#include <sys/mman.h>

enum {
    CACHE_BITS = 13,
};

/* A zeroed entry is right as it is: address 0 with no mapping has no name. */
struct cached_name {
    struct ls_name_key key;
    struct ls_name name;
};

struct ls_names {
    struct ls_name_sources sources;
    struct ls_log log;
    struct cached_name (*caches)[1 << CACHE_BITS]; /* by worker */
    pthread_mutex_t texts_lock;
    struct ls_arena texts;
};

/* An address of the capture, in terms of the file that names it. */
struct site {
    uint32_t file;
    uint64_t map_address;
    const struct ls_symtab *symtab; /* nullptr when nothing can name it */
    struct ls_module *module;       /* nullptr unless the table is its */
    uint64_t address;               /* as the table has it */
};

struct ls_error *ls_names_create(const struct ls_capture *capture,
                                 const struct ls_timeline *timeline,
                                 const struct ls_symbol_options *options, unsigned threads,
                                 const struct ls_log *log, struct ls_names **names)
{
    LS_AUTO(ls_names_cleanup) struct ls_names *made = calloc(1, sizeof(*made));
    LS_NEED(made);
    pthread_mutex_init(&made->texts_lock, nullptr);
    made->log = *log;
    LS_NEED(made->caches = calloc(threads, sizeof(*made->caches)));
    LS_TRY(ls_name_sources_init(&made->sources, capture, timeline, options, threads));
    *names = LS_STEAL(made);
    return nullptr;
}

void ls_names_destroy(struct ls_names *names)
{
    if (!names)
        return;
    ls_name_sources_warn(&names->sources, &names->log);
    ls_name_sources_free(&names->sources);
    ls_arena_free(&names->texts);
    pthread_mutex_destroy(&names->texts_lock);
    free(names->caches);
    free(names);
}

void ls_names_keep_quiet(struct ls_names *names)
{
    names->log.write = nullptr;
}

void ls_names_omit_missing(struct ls_names *names)
{
    names->sources.omits_missing = true;
}

enum ls_verdict ls_names_verdict(struct ls_names *names, uint32_t file)
{
    struct ls_name_sources *sources = &names->sources;
    const struct ls_file *wanted = &sources->timeline->files.items[file];
    if (wanted->kind == LS_FILE_MODULE) {
        const struct ls_symbol_source *kernel = ls_name_source(sources, sources->kernel);
        if (!kernel->shift && ls_listing_module(&kernel->listing, wanted->short_name))
            return kernel->verdict;
    }
    return ls_name_source(sources, file)->verdict;
}

static struct ls_window window_of(const struct ls_mapping *mapping)
{
    return (struct ls_window){mapping->file_offset, mapping->end - mapping->start,
                              mapping->protection & PROT_EXEC};
}

static void enter_module(struct site *site, struct ls_module *module)
{
    site->module = module;
    site->symtab = &module->symtab;
}

static struct site site_in_file(struct ls_names *names, const struct ls_mapping *mapping,
                                uint64_t address, bool is_vdso)
{
    struct ls_window window = window_of(mapping);
    if (is_vdso)
        window.file_offset = 0;
    uint64_t distance = address - mapping->start;
    struct site site = {.file = mapping->file, .map_address = window.file_offset + distance};
    struct ls_module *module = ls_name_source(&names->sources, mapping->file)->module;
    if (module && ls_module_address(module, &window, distance, &site.address))
        enter_module(&site, module);
    return site;
}

static struct site site_in_anonymous(struct ls_names *names, const struct ls_mapping *mapping,
                                     uint64_t address)
{
    struct site site = {.file = mapping->file, .map_address = address};
    const struct ls_mapping *image = &names->sources.timeline->mappings.items[mapping->image];
    struct ls_window window = window_of(image);
    struct ls_module *module = ls_name_source(&names->sources, image->file)->module;
    if (module && ls_module_bss_address(module, &window, address - image->start, &site.address)) {
        site.file = image->file;
        enter_module(&site, module);
    }
    return site;
}

static struct site site_in_listing(struct ls_names *names, uint32_t file, uint64_t address)
{
    const struct ls_symbol_source *source = ls_name_source(&names->sources, file);
    return (struct site){file, address, &source->listing.symtab, nullptr, address - source->shift};
}

/* For vmlinux and .ko files, whose addresses do not come from file offsets. */
static void enter_kernel_image(struct site *site, struct ls_module *module)
{
    const GElf_Phdr *segment = module ? ls_module_segment(module, site->address) : nullptr;
    if (!segment)
        return;
    site->map_address = site->address - segment->p_vaddr + segment->p_offset;
    enter_module(site, module);
}

static struct site site_in_kernel(struct ls_names *names, uint32_t file, uint64_t address)
{
    struct site site = site_in_listing(names, file, address);
    enter_kernel_image(&site, ls_name_source(&names->sources, file)->module);
    return site;
}

/* The kernel's recorded mapping may end with its code, but its symbols cover its data too. */
static struct site site_unmapped(struct ls_names *names, uint64_t address)
{
    if (address >= names->sources.timeline->kernel_start) {
        struct site site = site_in_kernel(names, names->sources.kernel, address);
        if (ls_symtab_find(site.symtab, site.address))
            return site;
    }
    return (struct site){.map_address = address};
}

static struct site site_in_kernel_module(struct ls_names *names, const struct ls_mapping *mapping,
                                         uint64_t address)
{
    uint64_t distance = address - mapping->start;
    struct site site = {.file = mapping->file, .map_address = distance, .address = distance};
    const struct ls_symbol_source *kernel = ls_name_source(&names->sources, names->sources.kernel);
    const struct ls_listed_module *listed = ls_listing_module(
        &kernel->listing, names->sources.timeline->files.items[mapping->file].short_name);
    /* kallsyms serves only if it shows the kernel and the module where they were recorded. */
    if (listed && !kernel->shift && listed->first_code >= mapping->start &&
        listed->first_code < mapping->end) {
        site.symtab = &listed->symtab;
        site.address = address;
    } else {
        enter_kernel_image(&site, ls_name_source(&names->sources, mapping->file)->module);
    }
    return site;
}

static struct site site_of(struct ls_names *names, uint32_t mapping_id, uint64_t address)
{
    const struct ls_timeline *timeline = names->sources.timeline;
    const struct ls_mapping *mapping = &timeline->mappings.items[mapping_id];
    enum ls_file_kind kind = timeline->files.items[mapping->file].kind;
    switch (kind) {
    case LS_FILE_REGULAR:
    case LS_FILE_VDSO:
        return site_in_file(names, mapping, address, kind == LS_FILE_VDSO);
    case LS_FILE_ANONYMOUS:
        return site_in_anonymous(names, mapping, address);
    case LS_FILE_JIT:
        return site_in_listing(names, mapping->file, address);
    case LS_FILE_KERNEL:
        return site_in_kernel(names, mapping->file, address);
    case LS_FILE_MODULE:
        return site_in_kernel_module(names, mapping, address);
    case LS_FILE_KERNEL_SYMBOL:
        return site_in_listing(names, mapping->file, address - mapping->start);
    default:
        return site_unmapped(names, address);
    }
}

static struct ls_name name_of(struct ls_names *names, uint32_t mapping_id, uint64_t address)
{
    struct site site = site_of(names, mapping_id, address);
    struct ls_name name = {.map_address = site.map_address, .file = site.file};
    const struct ls_symbol *symbol =
        site.symtab ? ls_symtab_find(site.symtab, site.address) : nullptr;
    if (!symbol)
        return name;
    const struct ls_timeline *timeline = names->sources.timeline;
    const struct ls_mapping *mapping = &timeline->mappings.items[mapping_id];
    bool fills_mapping = timeline->files.items[site.file].kind == LS_FILE_KERNEL_SYMBOL;
    name.id = (uintptr_t)symbol;
    name.offset = site.address - symbol->start;
    name.size = fills_mapping ? mapping->end - mapping->start : symbol->end - symbol->start;
    name.is_data = symbol->type == STT_OBJECT;
    name.is_unsized = symbol->is_unsized;
    name.holds_others = symbol + 1 < site.symtab->symbols.items + site.symtab->symbols.count &&
                        symbol[1].start < symbol->end;
    return name;
}

struct ls_name ls_names_find(struct ls_names *names, unsigned worker, uint32_t mapping,
                             uint64_t address)
{
    /* Heaps have no names, and their many addresses would flush the cache. */
    const struct ls_timeline *timeline = names->sources.timeline;
    if (ls_mapping_is_nameless(timeline, mapping))
        return (struct ls_name){.map_address = address,
                                .file = timeline->mappings.items[mapping].file};

    struct ls_name_key key = ls_name_key_of(timeline, mapping, address);
    struct cached_name *cached =
        &names->caches[worker][ls_hash_mix(key.owner, key.offset) >> (64 - CACHE_BITS)];
    if (cached->key.offset != key.offset || cached->key.owner != key.owner)
        *cached = (struct cached_name){key, name_of(names, mapping, address)};
    return cached->name;
}

static bool is_empty_source(struct ls_names *names, uint32_t file)
{
    const struct ls_symbol_source *source = ls_name_source(&names->sources, file);
    return !source->module && !source->listing.symtab.symbols.count;
}

bool ls_names_lack_symbols(struct ls_names *names, uint32_t mapping, uint64_t address)
{
    const struct ls_timeline *timeline = names->sources.timeline;
    const struct ls_mapping *mapped = &timeline->mappings.items[mapping];
    switch (timeline->files.items[mapped->file].kind) {
    case LS_FILE_REGULAR:
    case LS_FILE_VDSO:
    case LS_FILE_JIT:
    case LS_FILE_KERNEL:
    case LS_FILE_KERNEL_SYMBOL:
        return is_empty_source(names, mapped->file);
    case LS_FILE_ANONYMOUS:
        return !mapped->image ||
               is_empty_source(names, timeline->mappings.items[mapped->image].file);
    case LS_FILE_MODULE:
        return false;
    default:
        return address < timeline->kernel_start || is_empty_source(names, names->sources.kernel);
    }
}

const char *ls_names_text(struct ls_names *names, uint64_t id)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct ls_symbol *symbol = (struct ls_symbol *)(uintptr_t)id;
    const char *shown = __atomic_load_n(&symbol->shown, __ATOMIC_ACQUIRE);
    if (shown)
        return shown;

    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_symbol_text(symbol, &text);
    pthread_mutex_lock(&names->texts_lock);
    shown = symbol->shown;
    if (!shown) {
        shown = text.failed ? nullptr : ls_arena_string(&names->texts, ls_text_string(&text));
        shown = shown ? shown : symbol->name;
        __atomic_store_n(&symbol->shown, shown, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&names->texts_lock);
    return shown;
}

struct ls_module *ls_names_module(struct ls_names *names, uint32_t mapping, uint64_t address,
                                  uint64_t *module_address)
{
    struct site site = site_of(names, mapping, address);
    *module_address = site.address;
    return site.module;
}

bool ls_names_code(struct ls_names *names, uint32_t mapping, uint64_t address,
                   struct ls_machine_code *code, uint64_t *module_address)
{
    struct site site = site_of(names, mapping, address);
    *module_address = site.address;
    return site.module && ls_module_code(site.module, code) &&
           !names->sources.slots[site.file].may_have_changed;
}

struct ls_source_line ls_names_line(struct ls_names *names, unsigned worker, uint32_t mapping,
                                    uint64_t address)
{
    struct ls_module *module = ls_names_module(names, mapping, address, &address);
    struct ls_debug_info *info = module ? ls_module_debug_info(module) : nullptr;
    return info ? ls_debug_info_line(info, worker, address) : (struct ls_source_line){};
}

/* perf shifts every file offset as it would one in .text, to get what objdump shows. */
static uint64_t objdump_address(struct ls_names *names, uint32_t mapping, uint64_t address)
{
    struct site site = site_of(names, mapping, address);
    enum ls_file_kind kind = names->sources.timeline->files.items[site.file].kind;
    bool is_file = kind == LS_FILE_REGULAR || kind == LS_FILE_VDSO;
    const struct ls_module *module =
        is_file ? ls_name_source(&names->sources, site.file)->module : nullptr;
    if (module && module->code) /* a debug file alone has lost its offsets */
        return site.map_address + module->text_shift;
    return site.module ? site.address : site.map_address;
}

void ls_names_put_srcline(struct ls_names *names, unsigned worker, uint32_t mapping,
                          uint64_t address, bool symbol_will_do, struct ls_text *text)
{
    struct ls_source_line line = ls_names_line(names, worker, mapping, address);
    struct ls_name name = ls_names_find(names, worker, mapping, address);
    if (line.path) {
        ls_text_put(text, basename(line.path));
        ls_text_char(text, ':');
        ls_text_unsigned(text, line.line, 0, ' ');
    } else if (name.id && symbol_will_do) {
        ls_text_put(text, ls_names_text(names, name.id));
        ls_text_char(text, '+');
        ls_text_unsigned(text, name.offset, 0, ' ');
    } else if (name.file) {
        ls_text_put(text, names->sources.timeline->files.items[name.file].short_name);
        ls_text_char(text, '[');
        ls_text_hex(text, objdump_address(names, mapping, address), 0, ' ');
        ls_text_char(text, ']');
    } else {
        ls_text_put(text, "??:0");
    }
}
