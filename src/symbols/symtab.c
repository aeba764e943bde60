#include "symbols/symtab.h"

#include "base/saturate.h"
#include "base/search.h"
#include "symbols/demangle.h"

#include <elf.h>

enum {
    RADIX_BITS = 11,
    PAGE = 4096,
    MAX_OVERLAPS = 1024, /* that one search looks through */
};

/* A symbol of no size does not reach across a gap as wide as this: another region lies beyond. */
static const uint64_t region_gap = LS_BIT(30);

static void radix_pass(const struct ls_symbol *from, struct ls_symbol *to, size_t count,
                       unsigned shift)
{
    size_t next[(1 << RADIX_BITS) + 1] = {};
    for (size_t i = 0; i < count; i++)
        next[ls_bits(from[i].start, shift, RADIX_BITS) + 1]++;
    for (size_t digit = 1; digit < LS_COUNT(next); digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[ls_bits(from[i].start, shift, RADIX_BITS)]++] = from[i];
}

static bool sort_by_start(struct ls_symtab *table)
{
    size_t count = table->symbols.count;
    struct ls_symbol *items = table->symbols.items;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].start ^ items[0].start;
        sorted &= items[i - 1].start <= items[i].start;
    }
    if (sorted)
        return true;

    ls_auto_free struct ls_symbol *spare = malloc(count * sizeof(*spare));
    if (!spare)
        return false;
    while (varying) {
        unsigned shift = __builtin_ctzll(varying);
        radix_pass(items, spare, count, shift);
        varying &= ~((LS_BIT(RADIX_BITS) - 1) << shift);
        struct ls_symbol *filled = spare;
        spare = items;
        items = filled;
    }
    table->symbols.items = items;
    table->symbols.capacity = count;
    return true;
}

static void link_overlaps(struct ls_symtab *table)
{
    struct ls_symbol *items = table->symbols.items;
    for (size_t i = 0; i < table->symbols.count; i++) {
        uint32_t outer = (uint32_t)i;
        while (outer && items[outer - 1].end <= items[i].start)
            outer = items[outer - 1].outer;
        items[i].outer = outer;
    }
}

bool ls_symtab_sort(struct ls_symtab *table)
{
    if (!sort_by_start(table))
        return false;
    link_overlaps(table);
    return true;
}

static void extend_empty_symbols(struct ls_symtab *table)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        struct ls_symbol *symbol = &table->symbols.items[i];
        if (symbol->end != symbol->start)
            continue;
        symbol->is_unsized = true;
        if (i + 1 < table->symbols.count && symbol[1].start - symbol->start < region_gap)
            symbol->end = symbol[1].start;
        else
            symbol->end = ls_add_saturating(symbol->start, -symbol->start % PAGE + PAGE);
    }
}

static unsigned rank(const struct ls_symbol *symbol)
{
    return (symbol->end != symbol->start) * 8U + (symbol->type != STT_NOTYPE) * 4U +
           (symbol->binding != STB_WEAK) * 2U + (symbol->binding == STB_GLOBAL);
}

static const char *compared_name(const struct ls_symbol *symbol, struct ls_text *scratch)
{
    return symbol->demangle && ls_demangle(symbol->name, scratch) ? ls_text_string(scratch)
                                                                  : symbol->name;
}

/* Fewer leading underscores win, then the longer name, then anything but a system call's alias. */
static bool has_better_name(const struct ls_symbol *later, const struct ls_symbol *earlier)
{
    if (strcmp(later->name, earlier->name) == 0)
        return false;
    LS_AUTO(ls_text_free) struct ls_text later_text = {};
    LS_AUTO(ls_text_free) struct ls_text earlier_text = {};
    const char *ours = compared_name(later, &later_text);
    const char *theirs = compared_name(earlier, &earlier_text);
    if (strspn(ours, "_") != strspn(theirs, "_"))
        return strspn(ours, "_") < strspn(theirs, "_");
    if (strlen(ours) != strlen(theirs))
        return strlen(ours) > strlen(theirs);
    return strncmp(theirs, "SyS", 3) == 0 || strncmp(theirs, "compat_SyS", 10) == 0;
}

static void drop_aliases(struct ls_symtab *table)
{
    struct ls_symbol *items = table->symbols.items;
    size_t kept = 0;
    LS_FOR_EACH(symbol, &table->symbols) {
        if (!kept || items[kept - 1].start != symbol->start) {
            items[kept++] = *symbol;
            continue;
        }
        struct ls_symbol *best = &items[kept - 1];
        bool is_ifunc = best->is_ifunc || symbol->is_ifunc;
        if (rank(symbol) != rank(best) ? rank(symbol) > rank(best) : has_better_name(symbol, best))
            *best = *symbol;
        best->is_ifunc = is_ifunc;
    }
    table->symbols.count = kept;
}

bool ls_symtab_settle(struct ls_symtab *table)
{
    if (!sort_by_start(table))
        return false;
    extend_empty_symbols(table);
    drop_aliases(table);
    link_overlaps(table);
    return true;
}

struct ls_symbol *ls_symtab_find(const struct ls_symtab *table, uint64_t address)
{
    struct ls_symbol *items = table->symbols.items;
    size_t after = LS_COUNT_WHILE(i, table->symbols.count, items[i].start <= address);
    struct ls_symbol *found = nullptr;
    for (int step = 0; after && step < MAX_OVERLAPS; step++) {
        struct ls_symbol *symbol = &items[after - 1];
        if (address < symbol->end || address == symbol->start) {
            if (!table->last_wins)
                return symbol;
            if (!found || symbol->name > found->name)
                found = symbol;
        }
        after = symbol->outer;
    }
    return found;
}

void ls_symtab_free(struct ls_symtab *table)
{
    ls_vector_free(&table->symbols);
}
