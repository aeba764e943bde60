#include "symbols/module.h"

#include "symbols/elf_symbols.h"
#include "symbols/plt.h"
#include "symbols/types.h"

static const uint64_t page_sizes[] = {4 << 10, 16 << 10, 64 << 10};

static struct ls_elf *open_own_vdso(const struct ls_build_id *id)
{
    LS_AUTO(ls_elf_cleanup) struct ls_elf *vdso = ls_elf_open_vdso();
    return vdso && (!id->size || ls_same_build_id(id, &vdso->build_id)) ? LS_STEAL(vdso) : nullptr;
}

static void find_files(struct ls_module *module, bool is_own_vdso)
{
    if (is_own_vdso)
        module->code = open_own_vdso(&module->wanted.build_id);
    if (!module->code)
        module->code = ls_finder_find(module->finder, &module->wanted, LS_CONTENT_CODE);
    if (module->code)
        module->wanted.build_id = module->code->build_id;
    module->symbols = ls_finder_find(module->finder, &module->wanted, LS_CONTENT_SYMTAB);
    if (module->code && !module->symbols)
        module->symbols = ls_elf_open_embedded(module->code);
}

static bool read_segments(struct ls_module *module, const struct ls_elf *elf)
{
    GElf_Shdr text = ls_elf_section(elf, ".text").header;
    module->text_shift = text.sh_addr - text.sh_offset;
    GElf_Phdr segment = {.p_offset = text.sh_offset, .p_memsz = text.sh_size};
    if (elf->header.e_type == ET_REL)
        return LS_PUSH(&module->segments, segment);
    for (int i = 0; i < elf->header.e_phnum && gelf_getphdr(elf->handle, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_memsz && !LS_PUSH(&module->segments, segment))
            return false;
    return module->segments.count;
}

static bool read_symbols(struct ls_module *module, bool demangle)
{
    struct ls_symtab *table = &module->symtab;
    if (module->symbols && !ls_elf_add_symbols(module->symbols, ".symtab", demangle, table))
        return false;
    /* Like perf, leave .dynsym out beside a debug file. An embedded one has only what it lacks. */
    const struct ls_elf *dynamic =
        module->symbols && !module->symbols->image.length ? module->symbols : module->code;
    return ls_elf_add_symbols(dynamic, ".dynsym", demangle, table) &&
           (!module->code || ls_plt_add_symbols(module->code, demangle, &module->arena, table));
}

static enum ls_verdict why_not_found(const struct ls_finder *finder, const struct ls_wanted *wanted)
{
    LS_AUTO(ls_elf_cleanup) struct ls_elf *other = ls_finder_open_path(finder, wanted);
    return other && wanted->build_id.size && !ls_same_build_id(&wanted->build_id, &other->build_id)
               ? LS_VERDICT_DIFFERENT
               : LS_VERDICT_MISSING;
}

struct ls_module *ls_module_open(struct ls_finder *finder, const struct ls_module_request *request,
                                 enum ls_verdict *verdict)
{
    *verdict = LS_VERDICT_MISSING;
    LS_AUTO(ls_module_cleanup) struct ls_module *module = calloc(1, sizeof(*module));
    if (!module)
        return nullptr;
    module->finder = finder;
    module->wanted = request->wanted;
    module->threads = request->threads;
    pthread_mutex_init(&module->lock, nullptr);

    module->wanted.path = ls_arena_string(&module->arena, request->wanted.path);
    if (!module->wanted.path)
        return nullptr;

    find_files(module, request->is_own_vdso);
    const struct ls_elf *layout = module->code ? module->code : module->symbols;
    if (!layout || !read_segments(module, layout) || !read_symbols(module, request->demangle)) {
        *verdict = why_not_found(finder, &request->wanted);
        return nullptr;
    }
    /* The DWARF of a relocatable file gives no addresses until it is relocated. */
    module->sought_dwarf = layout->header.e_type == ET_REL;
    *verdict = request->wanted.build_id.size ? LS_VERDICT_FINE : LS_VERDICT_UNVERIFIED;
    return LS_STEAL(module);
}

void ls_module_destroy(struct ls_module *module)
{
    if (!module)
        return;
    ls_types_destroy(module->types);
    ls_debug_info_destroy(module->debug_info);
    pthread_mutex_destroy(&module->lock);
    ls_arena_free(&module->arena);
    ls_symtab_free(&module->symtab);
    ls_vector_free(&module->segments);
    ls_elf_destroy(module->symbols);
    ls_elf_destroy(module->code);
    free(module);
}

/* Whether a mapping is just as long as the pages from `first` to `last`. Gives their start. */
static bool spans(const struct ls_window *window, const GElf_Phdr *first, const GElf_Phdr *last,
                  uint64_t *start)
{
    for (size_t i = 0; i < LS_COUNT(page_sizes); i++) {
        uint64_t mask = -page_sizes[i];
        *start = first->p_vaddr & mask;
        if (((last->p_vaddr + last->p_memsz + ~mask) & mask) - *start == window->size)
            return true;
    }
    return false;
}

/* The address of a mapping's start, in the two cases where file offsets do not tell. */
static bool start_by_size(const struct ls_module *module, const struct ls_window *window,
                          uint64_t *start)
{
    const GElf_Phdr *first = module->segments.items;
    /* A loader first maps the whole image. A capture of code mappings alone has nothing over it. */
    if (module->code)
        return window->executable && first->p_flags & PF_X && window->file_offset == 0 &&
               first->p_offset == 0 &&
               spans(window, first, &first[module->segments.count - 1], start);
    /* A debug file has lost its file offsets. */
    const GElf_Phdr *text = nullptr;
    LS_FOR_EACH(segment, &module->segments) {
        if (text && segment->p_flags & PF_X)
            return false;
        text = segment->p_flags & PF_X ? segment : text;
    }
    return text && window->executable && spans(window, text, text, start);
}

bool ls_module_address(const struct ls_module *module, const struct ls_window *window,
                       uint64_t distance, uint64_t *address)
{
    if (start_by_size(module, window, address)) {
        *address += distance;
        return true;
    }
    if (!module->code)
        return false;
    /* Segments may share a page but not a byte, except that one's .bss may lie over the next. */
    uint64_t offset = window->file_offset + distance;
    bool found = false;
    LS_FOR_EACH(segment, &module->segments) {
        uint64_t within = offset - segment->p_offset;
        if (within >= segment->p_memsz)
            continue;
        *address = segment->p_vaddr + within;
        found = true;
        if (within < segment->p_filesz)
            break;
    }
    return found;
}

bool ls_module_bss_address(const struct ls_module *module, const struct ls_window *window,
                           uint64_t distance, uint64_t *address)
{
    /* The mapping below a .bss is that of the last segment whose file bytes end in it. */
    const GElf_Phdr *below = nullptr;
    LS_FOR_EACH(segment, &module->segments)
        if (segment->p_filesz &&
            segment->p_offset + segment->p_filesz - 1 - window->file_offset < window->size)
            below = segment;
    if (!module->code || !below)
        return false;
    *address = window->file_offset + distance - below->p_offset + below->p_vaddr;
    const GElf_Phdr *segment = ls_module_segment(module, *address);
    return segment && *address - segment->p_vaddr >= segment->p_filesz;
}

const GElf_Phdr *ls_module_segment(const struct ls_module *module, uint64_t address)
{
    LS_FOR_EACH(segment, &module->segments)
        if (address - segment->p_vaddr < segment->p_memsz)
            return segment;
    return nullptr;
}

/* The link holds a path, which may be relative to the binary, a NUL, and a build-id. */
static struct ls_elf *find_shared_dwarf(const struct ls_module *module, const Elf_Data *link)
{
    const char *path = link->d_buf;
    size_t path_size = strnlen(path, link->d_size) + 1;
    if (path_size >= link->d_size)
        return nullptr;
    LS_AUTO(ls_text_free) struct ls_text text = {};
    if (path[0] != '/')
        ls_text_bytes(&text, module->wanted.path,
                      basename(module->wanted.path) - module->wanted.path);
    ls_text_put(&text, path);
    struct ls_wanted wanted = {
        .path = ls_text_string(&text),
        .build_id = ls_build_id_of(path + path_size, link->d_size - path_size),
    };
    return ls_finder_find(module->finder, &wanted, LS_CONTENT_ANY);
}

static void load_dwarf(struct ls_module *module)
{
    LS_AUTO(ls_elf_cleanup)
    struct ls_elf *elf = ls_finder_find(module->finder, &module->wanted, LS_CONTENT_DWARF);
    if (!elf)
        return;
    struct ls_section section = ls_elf_section(elf, ".gnu_debugaltlink");
    const Elf_Data *link = ls_section_data(&section);
    struct ls_elf *shared = link ? find_shared_dwarf(module, link) : nullptr;
    module->debug_info = ls_debug_info_open(LS_STEAL(elf), shared, module->threads);
    module->unreadable_dwarf = !module->debug_info;
    module->types = ls_types_create(module->debug_info);
}

struct ls_debug_info *ls_module_debug_info(struct ls_module *module)
{
    pthread_mutex_lock(&module->lock);
    if (!module->sought_dwarf)
        load_dwarf(module);
    module->sought_dwarf = true;
    pthread_mutex_unlock(&module->lock);
    return module->debug_info;
}
