#include "symbols/debug_info.h"

#include "base/hash.h"
#include "base/pool.h"
#include "base/search.h"
#include "symbols/inflate.h"
#include "symbols/unit_index.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <pthread.h>

struct unit_range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* the highest end of this range and those before it */
    Dwarf_Off unit;
};

/* libdw never changes a table once it has parsed it, and reading one does not touch the handle. */
struct line_table {
    Dwarf_Lines *rows;
    size_t count;
    Dwarf_Files *files;
};

/* Each part is read once, by the first worker that needs it. */
struct unit {
    const void *entry; /* its bytes, which all handles share */
    uint64_t id;
    pthread_mutex_t lock;
    bool has_lines;
    bool has_index;
    struct line_table lines;
    struct ls_unit_index index;
};

struct ls_debug_info {
    struct ls_elf *elf;
    struct ls_elf *shared;
    pthread_mutex_t lock; /* making a handle reads and changes the files */
    /* Our own index: clang writes no .debug_aranges, which libdw's look-up needs. */
    LS_VECTOR(struct unit_range) ranges;
    struct ls_hash units; /* the file's, then those of the shared one */
    size_t indexed_units;
    unsigned threads;
    struct handles {
        Dwarf *main;
        Dwarf *shared;
    } workers[]; /* then as many again, for ls_debug_info_index_units */
};

/* Among equal starts, the first unit sorts last, where a search finds it. */
static int compare_ranges(const void *left, const void *right)
{
    const struct unit_range *a = left;
    const struct unit_range *b = right;
    return a->start != b->start ? LS_COMPARE(a->start, b->start) : LS_COMPARE(b->unit, a->unit);
}

static bool add_ranges(struct ls_debug_info *info, Dwarf_Die *unit)
{
    struct unit_range range = {.unit = dwarf_dieoffset(unit)};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &range.start, &range.end)) > 0;)
        if (ls_code_was_kept(range.start, range.end) && !LS_PUSH(&info->ranges, range))
            return false;
    return true;
}

static bool add_units(struct ls_debug_info *info, Dwarf *dwarf, Dwarf *file)
{
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *at = nullptr;
         dwarf_get_units(file, at, &at, nullptr, &type, &die, nullptr) == 0;) {
        if (!die.cu)
            continue;
        struct unit *unit = ls_hash_put(&info->units, &die.addr);
        bool has_code = file == dwarf && (type == DW_UT_compile || type == DW_UT_skeleton);
        if (!unit || (has_code && !add_ranges(info, &die)))
            return false;
        *unit = (struct unit){die.addr, ls_die_id(dwarf, &die), PTHREAD_MUTEX_INITIALIZER};
    }
    return true;
}

static bool list_units(struct ls_debug_info *info, Dwarf *dwarf)
{
    if (!add_units(info, dwarf, dwarf) || !add_units(info, dwarf, info->workers[0].shared) ||
        !info->units.count)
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
    struct ls_debug_info *info =
        calloc(1, sizeof(*info) + (size_t)2 * threads * sizeof(struct handles));
    if (!info) {
        ls_elf_destroy(elf);
        ls_elf_destroy(shared);
        return nullptr;
    }
    info->elf = elf;
    info->shared = shared;
    info->threads = threads;
    info->units = ls_hash_of(sizeof(uint64_t), sizeof(struct unit));
    pthread_mutex_init(&info->lock, nullptr);
    ls_elf_inflate(elf, threads);
    ls_elf_inflate(shared, threads);
    Dwarf *dwarf = ls_debug_info_dwarf(info, 0);
    bool is_safe = dwarf && ls_elf_secure_dwarf(elf) && ls_elf_secure_dwarf(shared);
    return is_safe && list_units(info, dwarf) ? LS_STEAL(info) : nullptr;
}

void ls_debug_info_destroy(struct ls_debug_info *info)
{
    if (!info)
        return;
    for (unsigned worker = 0; worker < 2 * info->threads; worker++) {
        dwarf_end(info->workers[worker].main);
        dwarf_end(info->workers[worker].shared);
    }
    for (size_t i = 0; i < info->units.count; i++)
        ls_unit_index_free(&((struct unit *)ls_hash_at(&info->units, i))->index);
    ls_hash_free(&info->units);
    ls_vector_free(&info->ranges);
    pthread_mutex_destroy(&info->lock);
    ls_elf_destroy(info->elf);
    ls_elf_destroy(info->shared);
    free(info);
}

/* Where a file links to a shared one and is given none, libdw opens the link's path unchecked. */
static Dwarf *begin_dwarf(const struct ls_elf *elf, Dwarf *shared)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf->handle, DWARF_C_READ, nullptr) : nullptr;
    const char *path;
    const void *id;
    if (dwarf && shared) {
        dwarf_setalt(dwarf, shared);
    } else if (dwarf && dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id) != 0) {
        dwarf_end(dwarf);
        return nullptr;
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
        handles->shared = begin_dwarf(info->shared, nullptr);
    handles->main = begin_dwarf(info->elf, handles->shared);
    pthread_mutex_unlock(&info->lock);
    return handles->main;
}

size_t ls_debug_info_unit_count(const struct ls_debug_info *info)
{
    return info->units.count;
}

bool ls_debug_info_unit_at(const struct ls_debug_info *info, Dwarf *dwarf, size_t number,
                           Dwarf_Die *unit)
{
    return ls_die_of_id(dwarf, ((const struct unit *)ls_hash_at(&info->units, number))->id, unit);
}

/* The compilation unit whose code holds the address. */
static bool find_unit(struct ls_debug_info *info, unsigned worker, uint64_t address,
                      Dwarf_Die *unit)
{
    const struct unit_range *ranges = info->ranges.items;
    size_t after = LS_COUNT_WHILE(i, info->ranges.count, ranges[i].start <= address);
    for (; after && address < ranges[after - 1].reach; after--)
        if (address < ranges[after - 1].end)
            return dwarf_offdie(ls_debug_info_dwarf(info, worker), ranges[after - 1].unit, unit);
    return false;
}

const struct ls_unit_index *ls_debug_info_index(struct ls_debug_info *info, Dwarf *dwarf,
                                                Dwarf_Die *die)
{
    struct unit *unit = ls_hash_find(&info->units, &die->addr);
    if (unit && !__atomic_load_n(&unit->has_index, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&unit->lock);
        if (!unit->has_index)
            ls_unit_index_read(&unit->index, dwarf, die);
        __atomic_store_n(&unit->has_index, true, __ATOMIC_RELEASE);
        pthread_mutex_unlock(&unit->lock);
    }
    return unit ? &unit->index : nullptr;
}

static struct ls_error *index_unit(void *context, unsigned helper, size_t task)
{
    struct ls_debug_info *info = context;
    Dwarf *dwarf = ls_debug_info_dwarf(info, info->threads + helper);
    Dwarf_Die unit;
    if (dwarf && ls_debug_info_unit_at(info, dwarf, info->indexed_units + task, &unit))
        ls_debug_info_index(info, dwarf, &unit);
    return nullptr;
}

void ls_debug_info_index_units(struct ls_debug_info *info, size_t count)
{
    if (count <= info->indexed_units)
        return;
    ls_error_destroy(ls_parallel_for(info->threads, count - info->indexed_units, index_unit, info));
    info->indexed_units = count;
}

const struct ls_unit_index *ls_debug_info_index_at(const struct ls_debug_info *info, size_t number)
{
    static const struct ls_unit_index empty;
    const struct unit *unit = ls_hash_at(&info->units, number);
    return __atomic_load_n(&unit->has_index, __ATOMIC_ACQUIRE) ? &unit->index : &empty;
}

bool ls_debug_info_function(struct ls_debug_info *info, unsigned worker, uint64_t address,
                            Dwarf_Die *function)
{
    Dwarf_Die unit;
    const struct ls_unit_index *index =
        info && find_unit(info, worker, address, &unit)
            ? ls_debug_info_index(info, ls_debug_info_dwarf(info, worker), &unit)
            : nullptr;
    return index && ls_unit_index_function(index, &unit, address, function);
}

static struct line_table lines_of(struct ls_debug_info *info, Dwarf_Die *die)
{
    struct unit *unit = ls_hash_find(&info->units, &die->addr);
    if (unit && !__atomic_load_n(&unit->has_lines, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&unit->lock);
        if (!unit->has_lines) {
            dwarf_getsrclines(die, &unit->lines.rows, &unit->lines.count);
            dwarf_getsrcfiles(die, &unit->lines.files, nullptr);
        }
        __atomic_store_n(&unit->has_lines, true, __ATOMIC_RELEASE);
        pthread_mutex_unlock(&unit->lock);
    }
    return unit ? unit->lines : (struct line_table){};
}

static uint64_t row_address(const struct line_table *table, size_t row)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(table->rows, row), &address);
    return address;
}

struct ls_source_line ls_debug_info_line(struct ls_debug_info *info, unsigned worker,
                                         uint64_t address)
{
    Dwarf_Die unit;
    if (!find_unit(info, worker, address, &unit))
        return (struct ls_source_line){};
    struct line_table table = lines_of(info, &unit);
    size_t after = LS_COUNT_WHILE(i, table.count, row_address(&table, i) <= address);
    Dwarf_Line *row = after ? dwarf_onesrcline(table.rows, after - 1) : nullptr;
    bool is_end;
    int line;
    if (dwarf_lineendsequence(row, &is_end) != 0 || is_end || dwarf_lineno(row, &line) != 0)
        return (struct ls_source_line){};
    return (struct ls_source_line){dwarf_linesrc(row, nullptr, nullptr), line};
}

const char *ls_debug_info_file(struct ls_debug_info *info, Dwarf_Attribute *file)
{
    Dwarf_Word number;
    Dwarf_Die unit;
    if (dwarf_formudata(file, &number) != 0 ||
        !dwarf_cu_die(file->cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr))
        return nullptr;
    return dwarf_filesrc(lines_of(info, &unit).files, number, nullptr, nullptr);
}

/* dwarf_decl_file takes file 0 for none, though in DWARF 5 it is the unit's own. */
struct ls_source_line ls_debug_info_declared(struct ls_debug_info *info, Dwarf_Die *die)
{
    Dwarf_Attribute file;
    Dwarf_Word number;
    Dwarf_Half version;
    int line;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &file), &number) != 0 ||
        dwarf_cu_info(file.cu, &version, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) !=
            0 ||
        (!number && version < 5) || dwarf_decl_line(die, &line) != 0)
        return (struct ls_source_line){};
    const char *path = ls_debug_info_file(info, &file);
    return (struct ls_source_line){path, path ? line : 0};
}
