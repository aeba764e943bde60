#include "symbols/finder.h"

#include "symbols/binaries.h"
#include "symbols/debuginfod.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

struct ls_finder {
    struct ls_symbol_options options;
    bool flat; /* --symfs holds files by their base names */
    struct ls_arena arena;
    pthread_mutex_t lock; /* for the two below, and for libdw's loading of its debuginfod client */
    bool indexed;
    struct ls_binaries binaries;
};

struct search {
    struct ls_finder *finder;
    const struct ls_wanted *wanted;
    enum ls_content content;
    GElf_Word link_checksum; /* identifies the debug file of a binary that has no build-id */
    struct ls_elf *found;
};

static struct ls_error *parse_symfs(struct ls_finder *finder)
{
    const char *symfs = finder->options.symfs;
    const char *layout = symfs ? strrchr(symfs, ',') : nullptr;
    if (!layout)
        return nullptr;
    finder->flat = strcmp(layout, ",flat") == 0;
    if (finder->flat || strcmp(layout, ",hierarchy") == 0)
        LS_NEED(finder->options.symfs = ls_arena_copy(&finder->arena, symfs, layout - symfs));
    return nullptr;
}

static struct ls_error *choose_cache(struct ls_finder *finder)
{
    struct ls_symbol_options *options = &finder->options;
    if (!options->build_id_cache && !options->symfs)
        options->build_id_cache = getenv("PERF_BUILDID_DIR");
    const char *parent = options->symfs ? options->symfs : getenv("HOME");
    if (!options->build_id_cache && parent)
        LS_NEED(options->build_id_cache = ls_arena_printf(&finder->arena, "%s/.debug", parent));
    return nullptr;
}

static struct ls_error *check_readable(const char *option, const char *path)
{
    return path && access(path, R_OK) != 0 ? ls_fail_errno("%s %s", option, path) : nullptr;
}

struct ls_error *ls_finder_create(const struct ls_symbol_options *options,
                                  struct ls_finder **finder)
{
    LS_AUTO(ls_finder_cleanup) struct ls_finder *made = calloc(1, sizeof(*made));
    LS_NEED(made);
    made->options = *options;
    pthread_mutex_init(&made->lock, nullptr);
    LS_TRY(parse_symfs(made));
    LS_TRY(choose_cache(made));
    LS_TRY(check_readable("--symfs", made->options.symfs));
    LS_TRY(check_readable("--vmlinux", options->vmlinux));
    LS_TRY(check_readable("--kallsyms", options->kallsyms));
    for (size_t i = 0; i < options->binaries_count; i++)
        LS_TRY(check_readable("--binaries", options->binaries[i]));
    elf_version(EV_CURRENT);
    *finder = LS_STEAL(made);
    return nullptr;
}

void ls_finder_destroy(struct ls_finder *finder)
{
    if (!finder)
        return;
    ls_binaries_free(&finder->binaries);
    ls_arena_free(&finder->arena);
    pthread_mutex_destroy(&finder->lock);
    free(finder);
}

const struct ls_symbol_options *ls_finder_options(const struct ls_finder *finder)
{
    return &finder->options;
}

const char *ls_finder_path(const struct ls_finder *finder, const char *path, struct ls_text *text)
{
    if (!finder->options.symfs)
        return path;
    ls_text_printf(text, "%s/%s", finder->options.symfs, finder->flat ? basename(path) : path);
    return ls_text_string(text);
}

struct ls_elf *ls_finder_open_path(const struct ls_finder *finder, const struct ls_wanted *wanted)
{
    if (wanted->path_is_local)
        return ls_elf_open(wanted->path);
    LS_AUTO(ls_text_free) struct ls_text text = {};
    return wanted->path[0] == '[' ? nullptr
                                  : ls_elf_open(ls_finder_path(finder, wanted->path, &text));
}

static bool has_section(const struct ls_elf *elf, const char *name)
{
    struct ls_section section = ls_elf_section(elf, name);
    return section.handle && section.header.sh_type != SHT_NOBITS;
}

static bool has_content(const struct ls_elf *elf, enum ls_content content)
{
    if (content == LS_CONTENT_SYMTAB)
        return has_section(elf, ".symtab");
    if (content == LS_CONTENT_DWARF)
        return has_section(elf, ".debug_info") || has_section(elf, ".zdebug_info");
    return content == LS_CONTENT_ANY || ls_elf_section(elf, ".text").header.sh_type != SHT_NOBITS;
}

static bool is_right_build(const struct search *search, const struct ls_elf *elf)
{
    if (search->wanted->build_id.size)
        return ls_same_build_id(&search->wanted->build_id, &elf->build_id);
    size_t size;
    const char *bytes = elf_rawfile(elf->handle, &size);
    return bytes && lzma_crc32((const uint8_t *)bytes, size, 0) == search->link_checksum;
}

/* Takes the file, which may be nullptr. True if it ends the search. */
static bool offer(struct search *search, struct ls_elf *elf)
{
    if (elf && has_content(elf, search->content) && is_right_build(search, elf))
        search->found = elf;
    else
        ls_elf_destroy(elf);
    return search->found;
}

LS_PRINTF(3) static bool try_path(struct search *search, bool is_local, const char *format, ...)
{
    ls_auto_free char *path = nullptr;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&path, format, arguments) < 0)
        path = nullptr;
    va_end(arguments);
    struct ls_wanted place = {.path = path, .path_is_local = is_local};
    return path && offer(search, ls_finder_open_path(search->finder, &place));
}

static bool try_debug_link(struct search *search, const struct ls_elf *binary)
{
    const char *link = dwelf_elf_gnu_debuglink(binary->handle, &search->link_checksum);
    const char *path = search->wanted->path;
    int folder = (int)(basename(path) - path);
    bool is_local = search->wanted->path_is_local;
    return link && (try_path(search, is_local, "%.*s%s", folder, path, link) ||
                    try_path(search, is_local, "%.*s.debug/%s", folder, path, link) ||
                    try_path(search, false, "/usr/lib/debug%.*s%s", folder, path, link));
}

static bool try_own_path(struct search *search)
{
    const struct ls_build_id *id = &search->wanted->build_id;
    LS_AUTO(ls_elf_cleanup)
    struct ls_elf *binary = ls_finder_open_path(search->finder, search->wanted);
    if (!binary || (id->size && !ls_same_build_id(id, &binary->build_id)))
        return false;
    if (!has_content(binary, search->content))
        return try_debug_link(search, binary);
    search->found = LS_STEAL(binary);
    return true;
}

static bool try_cache(struct search *search, const char *id)
{
    /* Old versions of perf made the entry a link to the file itself. */
    static const char *const entries[] = {"/elf", "/debug", "/vdso", ""};
    const char *cache = search->finder->options.build_id_cache;
    for (size_t i = 0; cache && i < LS_COUNT(entries); i++)
        if (try_path(search, true, "%s/.build-id/%.2s/%s%s", cache, id, id + 2, entries[i]))
            return true;
    return false;
}

static bool try_debug_folders(struct search *search, const char *id)
{
    const char *path = search->wanted->path;
    const char *name = basename(path);
    return try_path(search, false, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2) ||
           try_path(search, false, "/usr/lib/debug%s.debug", path) ||
           try_path(search, false, "/usr/lib/debug%s", path) ||
           (strncmp(path, "/usr/", 5) == 0 &&
            try_path(search, false, "/usr/lib/debug%s", path + 4)) ||
           try_path(search, false, "%.*s.debug/%s", (int)(name - path), path, name);
}

static bool try_binaries(struct search *search)
{
    struct ls_finder *finder = search->finder;
    pthread_mutex_lock(&finder->lock);
    for (size_t i = 0; !finder->indexed && i < finder->options.binaries_count; i++)
        ls_binaries_add(&finder->binaries, finder->options.binaries[i]);
    finder->indexed = true;
    pthread_mutex_unlock(&finder->lock);

    LS_FOR_EACH(binary, &finder->binaries.files)
        if (ls_same_build_id(&binary->build_id, &search->wanted->build_id) &&
            offer(search, ls_elf_open(binary->path)))
            return true;
    return false;
}

static bool try_servers(struct search *search)
{
    if (search->wanted->offline)
        return false;
    pthread_mutex_lock(&search->finder->lock);
    struct ls_elf *elf =
        ls_debuginfod_fetch(&search->wanted->build_id, search->content != LS_CONTENT_CODE);
    pthread_mutex_unlock(&search->finder->lock);
    return offer(search, elf);
}

static bool try_by_build_id(struct search *search)
{
    char id[LS_BUILD_ID_TEXT_SIZE];
    ls_build_id_text(&search->wanted->build_id, id);
    return try_cache(search, id) || try_debug_folders(search, id) || try_binaries(search) ||
           try_servers(search);
}

struct ls_elf *ls_finder_find(struct ls_finder *finder, const struct ls_wanted *wanted,
                              enum ls_content content)
{
    struct search search = {.finder = finder, .wanted = wanted, .content = content};
    if (!try_own_path(&search) && wanted->build_id.size)
        try_by_build_id(&search);
    return search.found;
}
