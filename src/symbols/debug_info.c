#include "symbols/debug_info.h"

#include "base/vector.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <pthread.h>

struct unit_range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end of this range and those before it */
    Dwarf_Off unit;
};

struct ls_debug_info {
    struct ls_elf *elf;
    struct ls_elf *shared;
    pthread_mutex_t lock; /* making a handle reads and changes the files */
    /* Our own index: clang writes no .debug_aranges, which libdw's look-up needs. */
    LS_VECTOR(struct unit_range) ranges;
    unsigned threads;
    struct handles {
        Dwarf *main;
        Dwarf *shared;
    } workers[];
};

/* Among equal starts, the first unit sorts last, where a search finds it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return a->start != b->start ? LS_COMPARE(a->start, b->start) : LS_COMPARE(b->unit, a->unit);
}

static bool index_unit(struct ls_debug_info *info, Dwarf_Die *unit)
{
    struct unit_range range = {.unit = dwarf_dieoffset(unit)};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &range.start, &range.end)) > 0;) {
        /* Linkers move the code that they discard to address 0 or 1. */
        if (range.start > 1 && range.start < range.end && !LS_PUSH(&info->ranges, range))
            return false;
    }
    return true;
}

static bool index_units(struct ls_debug_info *info, Dwarf *dwarf)
{
    Dwarf_Die unit;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, NULL) == 0;)
        if ((type == DW_UT_compile || type == DW_UT_skeleton) && !index_unit(info, &unit))
            return false;
    LS_SORT(&info->ranges, compare_ranges);
    uint64_t reach = 0;
    LS_FOR_EACH(range, &info->ranges)
        range->reach = reach = LS_MAX(reach, range->end);
    return true;
}

struct ls_debug_info *ls_debug_info_open(struct ls_elf *elf, struct ls_elf *shared,
                                         unsigned threads)
{
    LS_AUTO(ls_debug_info_cleanup)
    struct ls_debug_info *info = calloc(1, sizeof(*info) + threads * sizeof(struct handles));
    if (!info) {
        ls_elf_destroy(elf);
        ls_elf_destroy(shared);
        return NULL;
    }
    info->elf = elf;
    info->shared = shared;
    info->threads = threads;
    pthread_mutex_init(&info->lock, NULL);
    Dwarf *dwarf = ls_debug_info_dwarf(info, 0);
    return dwarf && index_units(info, dwarf) ? LS_STEAL(info) : NULL;
}

void ls_debug_info_destroy(struct ls_debug_info *info)
{
    if (!info)
        return;
    for (unsigned worker = 0; worker < info->threads; worker++) {
        dwarf_end(info->workers[worker].main);
        dwarf_end(info->workers[worker].shared);
    }
    ls_vector_free(&info->ranges);
    pthread_mutex_destroy(&info->lock);
    ls_elf_destroy(info->elf);
    ls_elf_destroy(info->shared);
    free(info);
}

/* Where a file links to a shared one and is given none, libdw opens the link's path unchecked. */
static Dwarf *begin_dwarf(const struct ls_elf *elf, Dwarf *shared)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf->handle, DWARF_C_READ, NULL) : NULL;
    const char *path;
    const void *id;
    if (dwarf && shared) {
        dwarf_setalt(dwarf, shared);
    } else if (dwarf && dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id) != 0) {
        dwarf_end(dwarf);
        return NULL;
    }
    return dwarf;
}

Dwarf *ls_debug_info_dwarf(struct ls_debug_info *info, unsigned worker)
{
    struct handles *handles = &info->workers[worker];
    if (handles->main)
        return handles->main;
    pthread_mutex_lock(&info->lock);
    if (!handles->shared)
        handles->shared = begin_dwarf(info->shared, NULL);
    handles->main = begin_dwarf(info->elf, handles->shared);
    pthread_mutex_unlock(&info->lock);
    return handles->main;
}

bool ls_debug_info_unit(struct ls_debug_info *info, unsigned worker, uint64_t address,
                        Dwarf_Die *unit)
{
    const struct unit_range *ranges = info->ranges.items;
    size_t after = 0;
    for (size_t high = info->ranges.count; after < high;) {
        size_t middle = (after + high) / 2;
        if (ranges[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    for (; after && address < ranges[after - 1].reach; after--)
        if (address < ranges[after - 1].end)
            return dwarf_offdie(ls_debug_info_dwarf(info, worker), ranges[after - 1].unit, unit);
    return false;
}

struct ls_source_line ls_debug_info_line(struct ls_debug_info *info, unsigned worker,
                                         uint64_t address)
{
    Dwarf_Die unit;
    Dwarf_Line *row =
        ls_debug_info_unit(info, worker, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct ls_source_line){0};
    return (struct ls_source_line){dwarf_linesrc(row, NULL, NULL), line};
}
