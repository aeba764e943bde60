#include "decode/spe/reader.h"

enum {
    RECORDS_WORTH_LEARNING = 16384, /* enough to make the cost of learning afresh small */
    /* Each layout slows the recognition of all, so learn only while over 1 record in 32 misses. */
    PRESSURE_OF_MISS = 32,
    PRESSURE_TO_LEARN = 8 * PRESSURE_OF_MISS,
};

struct ls_spe_reader *ls_spe_reader_create(const struct ls_input *input)
{
    struct ls_spe_reader *reader = aligned_alloc(_Alignof(struct ls_spe_reader), sizeof(*reader));
    if (!reader)
        return NULL;
    memset(reader, 0, offsetof(struct ls_spe_reader, spills));
    reader->input = input;
    reader->at = reader->piece;
    reader->spill_layout = ls_spe_spill_layout();
    return reader;
}

void ls_spe_reader_destroy(struct ls_spe_reader *reader)
{
    free(reader);
}

static void forget_layouts(struct ls_spe_reader *reader)
{
    ls_spe_layouts_forget(&reader->layouts);
    reader->records_since_forgetting = 0;
}

void ls_spe_reader_seek(struct ls_spe_reader *reader, struct ls_extent extent, uint64_t origin,
                        uint32_t stream)
{
    /* Layouts that another kind of core wrote would slow down the recognition of this one's. */
    if (stream != reader->stream && reader->records_since_forgetting >= RECORDS_WORTH_LEARNING)
        forget_layouts(reader);
    reader->stream = stream;
    reader->origin = origin;
    reader->end = ls_extent_end(extent);
    reader->loaded = (struct ls_extent){extent.position, 0};
    reader->at = reader->piece;
    reader->losses = (struct ls_spe_losses){0};
}

static size_t bytes_left(const struct ls_spe_reader *reader)
{
    return reader->loaded.size - (size_t)(reader->at - reader->piece);
}

/* Whether fewer than `size` bytes are at hand, though the input has more. */
static bool runs_short(const struct ls_spe_reader *reader, size_t size)
{
    return bytes_left(reader) < size && ls_extent_end(reader->loaded) < reader->end;
}

static struct ls_error *load_piece(struct ls_spe_reader *reader)
{
    uint64_t position = ls_spe_reader_position(reader);
    uint64_t size = LS_MIN(reader->end - position, LS_SPE_PIECE_SIZE);
    reader->loaded = (struct ls_extent){position, size};
    reader->at = reader->piece;
    return ls_input_read(reader->input, reader->loaded, reader->piece);
}

static void spill(struct ls_spe_reader *reader, const struct ls_spe_record *record)
{
    uint64_t *words = reader->spills[reader->count].little_endian;
    for (size_t field = 0; field < LS_SPE_FIELDS; field++)
        words[field] = htole64(record->fields[field]);
    reader->views[reader->count++] =
        (struct ls_spe_view){(const uint8_t *)words, &reader->spill_layout};
}

/*
 * Takes one record packet by packet. The block's views point into the piece, so a record that runs
 * past it is left for the next block, and `postponed` is set.
 */
static struct ls_error *read_packets(struct ls_spe_reader *reader, bool *postponed)
{
    const uint8_t *start = reader->at;
    reader->pressure = LS_MIN(reader->pressure + PRESSURE_OF_MISS, PRESSURE_TO_LEARN);
    bool can_learn =
        reader->pressure == PRESSURE_TO_LEARN && bytes_left(reader) >= LS_SPE_LAYOUT_SPAN;
    struct ls_spe_assembly assembly = {0};
    bool ended = false;
    while (!ended) {
        if (LS_UNLIKELY(runs_short(reader, LS_SPE_MAX_PACKET))) {
            if (reader->count) {
                reader->at = start;
                *postponed = true;
                return NULL;
            }
            LS_TRY(load_piece(reader));
            can_learn = false;
        }
        if (!bytes_left(reader))
            break;
        struct ls_spe_packet packet = ls_spe_packet_at(
            reader->at, bytes_left(reader), ls_spe_reader_position(reader) - reader->origin);
        reader->at += packet.size;
        ended = ls_spe_assemble(&assembly, packet);
    }

    if (assembly.malformed || assembly.after_junk)
        reader->losses.malformed++;
    else if (!ended)
        reader->losses.cut_off += assembly.begun;
    else if (can_learn)
        ls_spe_layouts_learn(&reader->layouts, start);
    if (ended && ls_spe_is_whole(&assembly))
        spill(reader, &assembly.record);
    return NULL;
}

struct ls_error *ls_spe_reader_next(struct ls_spe_reader *reader, size_t limit)
{
    limit = LS_MIN(limit, LS_SPE_BLOCK_RECORDS);
    reader->count = 0;
    if (reader->layouts.misses >= RECORDS_WORTH_LEARNING)
        forget_layouts(reader);
    for (bool postponed = false; !postponed && reader->count < limit;) {
        size_t matched =
            ls_spe_layouts_match(&reader->layouts, &reader->at, reader->at + bytes_left(reader),
                                 reader->views + reader->count, limit - reader->count);
        reader->count += matched;
        reader->pressure -= LS_MIN(matched, reader->pressure);
        if (reader->count == limit || ls_spe_reader_position(reader) == reader->end)
            break;
        if (!runs_short(reader, LS_SPE_LAYOUT_SPAN))
            LS_TRY(read_packets(reader, &postponed));
        else if (reader->count)
            break;
        else
            LS_TRY(load_piece(reader));
    }
    reader->records_since_forgetting += reader->count;
    return NULL;
}
