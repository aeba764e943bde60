#include "base/hash.h"

#include "base/align.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    HUGE_PAGE_WORTHY = 2 * HUGE_PAGE,
    POPULATE_WORTHY = 128 << 10, /* malloc takes smaller blocks from pages in use */
    MALLOC_HEADER_ROOM = 64,
    FIRST_SLOT_BITS = 4,
    MOST_SLOT_BITS = 32, /* a slot keeps 32 bits of the hash, and growing needs no more */
};

static size_t slot_count(const struct ls_hash *table)
{
    return table->slots ? LS_BIT(64 - table->shift) : 0;
}

static void advise(void *block, size_t size, int advice)
{
    size_t lead = (uintptr_t)block % (size_t)getpagesize();
    (void)madvise((uint8_t *)block - lead, lead + size, advice);
}

void ls_prefer_huge_pages(void *block, size_t size)
{
    if (size >= HUGE_PAGE_WORTHY)
        advise(block, size, MADV_HUGEPAGE);
}

/*
 * A fresh page that is read and then written faults twice, and the second fault interrupts every
 * other thread. So the pages are asked for at once.
 */
static uint64_t *new_slots(size_t count)
{
    uint64_t *slots = calloc(count, sizeof(*slots));
    size_t size = count * sizeof(*slots);
    if (slots && size >= POPULATE_WORTHY) {
        ls_prefer_huge_pages(slots, size);
        advise(slots, size, MADV_POPULATE_WRITE);
    }
    return slots;
}

/*
 * The kernel aligns a mapping of whole huge pages, and only then can realloc move it without
 * splitting them.
 */
static size_t in_huge_pages(size_t size)
{
    if (size < HUGE_PAGE_WORTHY)
        return size;
    return ((size + MALLOC_HEADER_ROOM - 1) / HUGE_PAGE + 1) * HUGE_PAGE - MALLOC_HEADER_ROOM;
}

/* Entries start on a cache line, and the byte before them says how far into their block. */
static size_t lead_of(const struct ls_hash *table)
{
    return table->entries ? table->entries[-1] : 0;
}

static uint8_t *block_of(const struct ls_hash *table)
{
    return table->entries ? table->entries - lead_of(table) : nullptr;
}

static bool grow_entries(struct ls_hash *table, size_t capacity)
{
    size_t old_lead = lead_of(table);
    size_t size = in_huge_pages(capacity * table->entry_size + LS_HOST_LINE);
    uint8_t *block = realloc(block_of(table), size);
    if (!block)
        return false;
    ls_prefer_huge_pages(block, size);
    table->entries = ls_align_up(block + 1, LS_HOST_LINE);
    if (table->entries != block + old_lead)
        memmove(table->entries, block + old_lead, table->count * table->entry_size);
    table->entries[-1] = (uint8_t)(table->entries - block);
    return true;
}

bool ls_hash_reserve(struct ls_hash *table, size_t count)
{
    if (count <= table->capacity)
        return true;
    unsigned bits = FIRST_SLOT_BITS;
    while (LS_BIT(bits - 1) < count)
        if (++bits > MOST_SLOT_BITS)
            return false;

    size_t capacity = LS_BIT(bits - 1);
    if (!grow_entries(table, capacity))
        return false;
    uint64_t *slots = new_slots(LS_BIT(bits));
    if (!slots)
        return false;

    for (size_t old = 0; old < slot_count(table); old++) {
        uint64_t slot = table->slots[old];
        if (!slot)
            continue;
        size_t i = slot >> (64 - bits);
        while (slots[i])
            i = (i + 1) & (LS_BIT(bits) - 1);
        slots[i] = slot;
    }
    free(table->slots);
    table->slots = slots;
    table->shift = 64 - bits;
    table->capacity = capacity;
    return true;
}

bool ls_hash_list_shard(const struct ls_hash *table, unsigned bits, uint64_t prefix,
                        ls_hashed_list *list)
{
    size_t slots = slot_count(table);
    if (!slots)
        return true;
    uint64_t least = prefix << (32 - bits) << 32;
    uint64_t span = UINT64_MAX >> bits;
    size_t first = least >> table->shift;
    /* Probing may have pushed entries past the run, as far as the next free slot. */
    size_t end = ((least + span) >> table->shift) + 1;
    while (end < first + slots && table->slots[end & (slots - 1)])
        end++;
    if (!LS_RESERVE(list, end - first))
        return false;
    size_t count = list->count;
    for (size_t i = first; i < end; i++) {
        uint64_t slot = table->slots[i & (slots - 1)];
        uint32_t number = (uint32_t)slot;
        list->items[count] =
            (struct ls_hashed){slot - number, ls_hash_at(table, number - !!number)};
        count += (number != 0) & (slot - least <= span);
    }
    list->count = count;
    return true;
}

void ls_hash_clear(struct ls_hash *table)
{
    if (table->count)
        memset(table->slots, 0, slot_count(table) * sizeof(*table->slots));
    table->count = 0;
}

void ls_hash_free(struct ls_hash *table)
{
    free(table->slots);
    free(block_of(table));
    *table = (struct ls_hash){.key_words = table->key_words, .entry_size = table->entry_size};
}
