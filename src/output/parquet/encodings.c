#include "output/parquet/encodings.h"

#include "output/parquet/thrift.h"

enum {
    GROUP = 8,       /* a packed run holds whole groups of this many values */
    MAX_PACKED = 56, /* bits at a time */
    BLOCK = 128,
    MINIBLOCKS = 4,
    MINIBLOCK = BLOCK / MINIBLOCKS,
};

/* Writes values from the lowest bit up. It needs a word of room past their end. */
struct packer {
    char *next;
    uint64_t bits;
    unsigned used; /* below 8 */
};

static inline void pack(struct packer *packer, uint64_t value, unsigned width)
{
    packer->bits |= value << packer->used;
    packer->used += width;
    memcpy(packer->next, &packer->bits, sizeof(packer->bits));
    packer->next += packer->used / 8;
    packer->bits >>= packer->used & ~7U;
    packer->used %= 8;
}

/* Adds `size` bytes to the page, for the packer to fill. `next` is nullptr when memory runs out. */
static struct packer start_packing(struct ls_text *page, size_t size)
{
    char *room = ls_text_extend(page, size + sizeof(uint64_t));
    if (room)
        page->length -= sizeof(uint64_t);
    return (struct packer){room};
}

static size_t groups_of(size_t count)
{
    return (count + GROUP - 1) / GROUP;
}

void ls_parquet_put_repeated(struct ls_text *page, uint32_t value, size_t count, unsigned width)
{
    ls_text_varint(page, count << 1);
    ls_text_bytes(page, &value, (width + 7) / 8);
}

void ls_parquet_put_packed(struct ls_text *page, const uint32_t *values, size_t count,
                           unsigned width)
{
    ls_text_varint(page, groups_of(count) << 1 | 1);
    struct packer packer = start_packing(page, groups_of(count) * width);
    if (!packer.next)
        return;
    size_t i = 0;
    for (; 4 * width <= MAX_PACKED && i + 4 <= count; i += 4) {
        uint64_t low = values[i] | values[i + 1] << width;
        uint64_t high = values[i + 2] | values[i + 3] << width;
        pack(&packer, low | high << 2 * width, 4 * width);
    }
    for (; i < count; i++)
        pack(&packer, values[i], width);
    for (; i % GROUP; i++)
        pack(&packer, 0, width);
}

void ls_parquet_put_flags(struct ls_text *page, const uint8_t *flags, size_t count)
{
    /* This product gathers the lowest bit of each byte in the top byte. */
    const uint64_t gather = UINT64_C(0x0102040810204080);
    char *room = ls_text_extend(page, groups_of(count));
    for (size_t i = 0; room && i < count; i += GROUP) {
        uint64_t word = 0;
        if (LS_LIKELY(count - i >= GROUP))
            memcpy(&word, flags + i, GROUP);
        else
            memcpy(&word, flags + i, count - i);
        *room++ = (char)(word * gather >> 56);
    }
}

void ls_parquet_put_packed_flags(struct ls_text *page, const uint8_t *flags, size_t count)
{
    ls_text_varint(page, groups_of(count) << 1 | 1);
    ls_parquet_put_flags(page, flags, count);
}

static void put_miniblock(struct ls_text *page, const uint64_t *values, unsigned width)
{
    struct packer packer = start_packing(page, (size_t)width * MINIBLOCK / 8);
    if (!packer.next || !width)
        return;
    if (2 * width <= MAX_PACKED) {
        for (size_t i = 0; i < MINIBLOCK; i += 2)
            pack(&packer, values[i] | values[i + 1] << width, 2 * width);
    } else if (width <= MAX_PACKED) {
        for (size_t i = 0; i < MINIBLOCK; i++)
            pack(&packer, values[i], width);
    } else {
        for (size_t i = 0; i < MINIBLOCK; i++) {
            pack(&packer, (uint32_t)values[i], 32);
            pack(&packer, values[i] >> 32, width - 32);
        }
    }
}

/* The `count` differences between `count` + 1 values. They wrap, as the format says. */
static void put_block(struct ls_text *page, const uint64_t *values, size_t count)
{
    uint64_t deltas[BLOCK];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        deltas[i] = values[i + 1] - values[i];
        least = LS_MIN(least, (int64_t)deltas[i]);
    }
    for (size_t i = count; i < BLOCK; i++)
        deltas[i] = (uint64_t)least;

    uint8_t widths[MINIBLOCKS];
    for (size_t part = 0; part < MINIBLOCKS; part++) {
        uint64_t *first = deltas + part * MINIBLOCK;
        uint64_t any = 0;
        for (size_t i = 0; i < MINIBLOCK; i++) {
            first[i] -= (uint64_t)least;
            any |= first[i];
        }
        widths[part] = (uint8_t)(any ? 64 - __builtin_clzll(any) : 0);
    }
    ls_text_varint(page, ls_zigzag(least));
    ls_text_bytes(page, widths, sizeof(widths));
    for (size_t part = 0; part < MINIBLOCKS; part++)
        put_miniblock(page, deltas + part * MINIBLOCK, widths[part]);
}

void ls_parquet_put_deltas(struct ls_text *page, const uint64_t *values, size_t count)
{
    ls_text_varint(page, BLOCK);
    ls_text_varint(page, MINIBLOCKS);
    ls_text_varint(page, count);
    ls_text_varint(page, count ? ls_zigzag((int64_t)values[0]) : 0);
    for (size_t done = 1; done < count; done += BLOCK)
        put_block(page, values + done - 1, LS_MIN(count - done, BLOCK));
}
