#include "decode/spe/reader.h"

enum {
    /* Enough to make the cost of learning afresh small. */
    RECORDS_WORTH_LEARNING = 4096,
    RECORDS_WORTH_A_LAYOUT = 256,
    /* Each layout slows the recognition of all, so learn only while over 1 record in 32 misses. */
    PRESSURE_OF_MISS = 32,
    PRESSURE_TO_LEARN = 8 * PRESSURE_OF_MISS,
};

struct ls_spe_reader *ls_spe_reader_create(const struct ls_input *input, enum ls_spe_path path)
{
    struct ls_spe_reader *reader = aligned_alloc(alignof(struct ls_spe_reader), sizeof(*reader));
    if (!reader)
        return nullptr;
    memset(reader, 0, offsetof(struct ls_spe_reader, piece));
    reader->input = input;
    reader->path = path;
    reader->at = reader->piece;
    ls_spe_layouts_forget(&reader->layouts);
    reader->spill_layout = ls_spe_spill_layout();
    return reader;
}

void ls_spe_reader_destroy(struct ls_spe_reader *reader)
{
    free(reader);
}

static uint64_t worth_learning_afresh(const struct ls_spe_reader *reader)
{
    return RECORDS_WORTH_LEARNING + (uint64_t)RECORDS_WORTH_A_LAYOUT * reader->layouts.count;
}

static void forget_layouts(struct ls_spe_reader *reader)
{
    ls_spe_layouts_forget(&reader->layouts);
    reader->records_since_forgetting = 0;
}

void ls_spe_reader_seek(struct ls_spe_reader *reader, struct ls_extent extent, uint64_t origin,
                        uint32_t stream, struct ls_spe_carry carry)
{
    /* Layouts that another kind of core wrote would slow down the recognition of this one's. */
    if (stream != reader->stream &&
        reader->records_since_forgetting >= worth_learning_afresh(reader))
        forget_layouts(reader);
    reader->stream = stream;
    reader->origin = origin;
    reader->end = ls_extent_end(extent);
    reader->loaded = (struct ls_extent){extent.position, 0};
    reader->at = reader->piece;
    ls_spe_block_start(&reader->block, carry);
    reader->losses = (struct ls_spe_losses){};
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

static void take(struct ls_spe_reader *reader, const struct ls_spe_record *record)
{
    struct ls_spe_spill spill;
    for (size_t field = 0; field < LS_SPE_FIELDS; field++)
        spill.little_endian[field] = htole64(record->fields[field]);
    struct ls_spe_tally tally = reader->block.tally;
    ls_spe_block_take(&reader->block, &tally, reader->block.sieve.detail,
                      (struct ls_spe_view){(const uint8_t *)&spill, &reader->spill_layout});
    reader->block.tally = tally;
    reader->records_by_packets++;
}

/* Takes one record packet by packet. */
static struct ls_error *read_packets(struct ls_spe_reader *reader)
{
    const uint8_t *start = reader->at;
    reader->pressure = LS_MIN(reader->pressure + PRESSURE_OF_MISS, PRESSURE_TO_LEARN);
    bool can_learn =
        reader->pressure == PRESSURE_TO_LEARN && bytes_left(reader) >= LS_SPE_LAYOUT_SPAN;
    struct ls_spe_assembly assembly = {};
    bool ended = false;
    while (!ended) {
        if (LS_UNLIKELY(runs_short(reader, LS_SPE_MAX_PACKET))) {
            LS_TRY(load_piece(reader));
            can_learn = false;
        }
        if (!bytes_left(reader))
            break;
        if (!*reader->at && bytes_left(reader) >= sizeof(uint64_t)) {
            reader->at += ls_spe_padding_at(reader->at);
            continue;
        }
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
        take(reader, &assembly.record);
    return nullptr;
}

struct ls_error *ls_spe_reader_next(struct ls_spe_reader *reader, size_t limit)
{
    limit = LS_MIN(limit, LS_SPE_BLOCK_RECORDS);
    struct ls_spe_tally *tally = &reader->block.tally;
    ls_spe_block_start(&reader->block, ls_spe_block_carry(&reader->block));
    if (reader->layouts.misses >= worth_learning_afresh(reader))
        forget_layouts(reader);
    while (tally->records < limit) {
        size_t before = tally->records;
        reader->at = ls_spe_match(reader->path, &reader->layouts, reader->at,
                                  reader->at + bytes_left(reader), limit, &reader->block);
        reader->pressure -= LS_MIN(tally->records - before, reader->pressure);
        if (tally->records == limit || ls_spe_reader_position(reader) == reader->end)
            break;
        LS_TRY(runs_short(reader, LS_SPE_LAYOUT_SPAN) ? load_piece(reader) : read_packets(reader));
    }
    reader->records_since_forgetting += tally->records;
    return nullptr;
}
