#include "symbols/kernel.h"

#include "base/cursor.h"
#include "symbols/elf_symbols.h"
#include "symbols/file.h"

#include <sys/utsname.h>

struct loader {
    struct ls_finder *finder;
    const struct ls_kernel_identity *kernel;
    unsigned threads;
    struct ls_symbol_source *source;
};

/* Where distributions and builds put vmlinux. The release goes between the two parts. */
static const struct {
    const char *before;
    const char *after; /* nullptr when the path has no release */
} vmlinux_places[] = {
    {"vmlinux", nullptr},
    {"/boot/vmlinux", nullptr},
    {"/boot/vmlinux-", ""},
    {"/usr/lib/debug/boot/vmlinux-", ""},
    {"/usr/lib/debug/boot/vmlinux-", ".debug"},
    {"/lib/modules/", "/build/vmlinux"},
    {"/usr/lib/debug/lib/modules/", "/vmlinux"},
};

static struct ls_build_id running_build_id(void)
{
    LS_AUTO(ls_text_free) struct ls_text notes = {};
    ls_read_regular("/sys/kernel/notes", &notes);
    struct ls_cursor cursor = ls_cursor_over(notes.bytes, notes.length, false);
    while (!cursor.overrun) {
        uint64_t name_size = ls_cursor_u32(&cursor);
        uint64_t size = ls_cursor_u32(&cursor);
        uint32_t type = ls_cursor_u32(&cursor);
        const uint8_t *name = ls_cursor_take_array(&cursor, (name_size + 3) / 4, 4);
        const uint8_t *bytes = ls_cursor_take_array(&cursor, (size + 3) / 4, 4);
        if (name && bytes && type == NT_GNU_BUILD_ID && name_size == 4 &&
            memcmp(name, "GNU", 4) == 0)
            return ls_build_id_of(bytes, size);
    }
    return (struct ls_build_id){};
}

bool ls_kernel_is_running(const struct ls_kernel_identity *kernel)
{
    if (kernel->build_id.size) {
        struct ls_build_id running = running_build_id();
        return ls_same_build_id(&kernel->build_id, &running);
    }
    struct utsname host;
    return uname(&host) == 0 && strcmp(host.release, kernel->release) == 0 &&
           strcmp(host.nodename, kernel->hostname) == 0;
}

/* Keeps what was just loaded if the reference symbol places it, or there is none to go by. */
static bool place(const struct loader *loader, uint64_t reference_address)
{
    uint64_t recorded = loader->kernel->reference_address;
    if (recorded && !reference_address) {
        ls_symbol_source_free(loader->source);
        return false;
    }
    loader->source->shift = recorded ? recorded - reference_address : 0;
    return true;
}

static bool try_kallsyms(const struct loader *loader, const char *path, enum ls_verdict verdict)
{
    uint64_t reference_address;
    if (!ls_listing_read_kallsyms(&loader->source->listing, path, loader->kernel->reference_symbol,
                                  &reference_address))
        return false;
    loader->source->verdict = verdict;
    return place(loader, reference_address);
}

static bool try_vmlinux(const struct loader *loader, struct ls_wanted wanted)
{
    struct ls_symbol_source *source = loader->source;
    wanted.build_id = loader->kernel->build_id;
    struct ls_module_request request = {.wanted = wanted, .threads = loader->threads};
    source->module = ls_module_open(loader->finder, &request, &source->verdict);
    if (!source->module)
        return false;
    if (!source->module->symbols) {
        ls_symbol_source_free(source);
        return false;
    }
    return place(loader,
                 ls_elf_symbol_value(source->module->symbols, loader->kernel->reference_symbol));
}

static bool try_usual_vmlinux(const struct loader *loader)
{
    for (size_t i = 0; i < LS_COUNT(vmlinux_places); i++) {
        LS_AUTO(ls_text_free) struct ls_text path = {};
        ls_text_put(&path, vmlinux_places[i].before);
        if (vmlinux_places[i].after)
            ls_text_printf(&path, "%s%s", loader->kernel->release, vmlinux_places[i].after);
        struct ls_wanted wanted = {.path = ls_text_string(&path), .offline = true};
        LS_AUTO(ls_elf_cleanup) struct ls_elf *elf = ls_finder_open_path(loader->finder, &wanted);
        if (elf && ls_same_build_id(&elf->build_id, &loader->kernel->build_id) &&
            try_vmlinux(loader, wanted))
            return true;
    }
    return false;
}

static bool try_cached_kallsyms(const struct loader *loader)
{
    const char *cache = ls_finder_options(loader->finder)->build_id_cache;
    if (!cache || !loader->kernel->build_id.size)
        return false;
    char id[LS_BUILD_ID_TEXT_SIZE];
    ls_build_id_text(&loader->kernel->build_id, id);
    LS_AUTO(ls_text_free) struct ls_text path = {};
    ls_text_printf(&path, "%s/[kernel.kallsyms]/%s/kallsyms", cache, id);
    return try_kallsyms(loader, ls_text_string(&path), LS_VERDICT_FINE);
}

/* The cached copy is much quicker to read, but if it is from another boot its modules have moved.
 */
static bool try_usual_kallsyms(const struct loader *loader)
{
    bool cached = try_cached_kallsyms(loader);
    if ((cached && !loader->source->shift) || ls_finder_options(loader->finder)->symfs ||
        !ls_kernel_is_running(loader->kernel))
        return cached;
    ls_symbol_source_free(loader->source);
    return try_kallsyms(loader, "/proc/kallsyms",
                        loader->kernel->build_id.size ? LS_VERDICT_FINE : LS_VERDICT_UNVERIFIED) ||
           try_cached_kallsyms(loader);
}

static bool search(const struct loader *loader)
{
    const char *path = loader->kernel->path;
    return try_vmlinux(loader, (struct ls_wanted){.path = path, .offline = true}) ||
           try_usual_vmlinux(loader) || try_usual_kallsyms(loader) ||
           try_vmlinux(loader, (struct ls_wanted){.path = path});
}

void ls_kernel_load(struct ls_finder *finder, const struct ls_kernel_identity *kernel,
                    unsigned threads, struct ls_symbol_source *source)
{
    const struct ls_symbol_options *options = ls_finder_options(finder);
    struct loader loader = {finder, kernel, threads, source};
    source->verdict = LS_VERDICT_MISSING;
    if (options->kallsyms)
        try_kallsyms(&loader, options->kallsyms, LS_VERDICT_FINE);
    else if (options->vmlinux)
        try_vmlinux(&loader, (struct ls_wanted){.path = options->vmlinux, .path_is_local = true});
    else if (kernel->reference_address)
        search(&loader);
}

void ls_symbol_source_free(struct ls_symbol_source *source)
{
    ls_module_destroy(source->module);
    ls_listing_free(&source->listing);
    *source = (struct ls_symbol_source){.verdict = LS_VERDICT_MISSING};
}
