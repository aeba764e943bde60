/* On random streams, reading by layout on every path must give what packets alone give. */
#include "spe_by_packets.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
    MAX_SIZE = 3 << 20,
};

struct style {
    unsigned shapes;  /* distinct sequences of headers */
    unsigned packets; /* at most, in a record */
    unsigned pad_to;  /* records start at multiples of this */
    unsigned gap;     /* and are then followed by fewer than this many bytes of padding */
    unsigned damage;  /* bytes overwritten at random */
    bool aligns;      /* alignment packets occur */
    size_t size;
};

struct stream {
    uint8_t bytes[MAX_SIZE + 4 * LS_SPE_PIECE_SIZE];
    size_t size;
};

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return *seed >> 33;
}

static void put_packet(struct stream *stream, uint8_t header, uint64_t *seed)
{
    stream->bytes[stream->size++] = header;
    /* Payloads often look like padding or headers. */
    static const uint8_t lookalikes[] = {0, 0, 0x01, 0x71, 0xb0, 0x49};
    for (unsigned left = header > 1 ? 1U << (header >> 4 & 3) : 0; left; left--) {
        uint64_t choice = next_random(seed) % 512;
        stream->bytes[stream->size++] = (uint8_t)(choice < 256 ? choice : lookalikes[choice % 6]);
    }
}

static void put_record(struct stream *stream, struct style style, uint64_t shape, uint64_t *seed)
{
    static const uint8_t headers[] = {0x00, 0x42, 0x52, 0x62, 0x72, 0x43, 0x53, 0x73,
                                      0x48, 0x49, 0x4a, 0x64, 0x65, 0x98, 0x99, 0x9a,
                                      0x9f, 0xb0, 0xb1, 0xb2, 0xb3, 0xb4, 0xb7};
    for (uint64_t left = 1 + next_random(&shape) % style.packets; left; left--) {
        uint8_t header = headers[next_random(&shape) % sizeof(headers)];
        uint8_t extension = (uint8_t)(0x20 + next_random(&shape) % 16);
        if (extension < 0x24 && (header >= 0x98 || (!header && style.aligns)))
            stream->bytes[stream->size++] = extension;
        put_packet(stream, header, seed);
    }
    put_packet(stream, next_random(&shape) % 4 ? 0x71 : 0x01, seed);
}

static void generate(struct stream *stream, struct style style, uint64_t seed)
{
    memset(stream, 0, sizeof(*stream));
    uint64_t first_shape = next_random(&seed);
    while (stream->size < style.size) {
        put_record(stream, style, first_shape + next_random(&seed) % style.shapes * 7919, &seed);
        stream->size += -stream->size % style.pad_to + next_random(&seed) % style.gap;
    }
    stream->size = style.size;
    for (unsigned i = 0; i < style.damage; i++)
        stream->bytes[next_random(&seed) % stream->size] = (uint8_t)next_random(&seed);
}

/* Returns the percentage of records that were read by layout. */
static size_t compare_path(const struct stream *stream, const struct ls_input *input,
                           struct ls_extent extent, enum ls_spe_path path, uint64_t seed)
{
    LS_AUTO(ls_spe_reader_cleanup) struct ls_spe_reader *reader = ls_spe_reader_create(input, path);
    set_test_sieve(&reader->block);
    ls_spe_reader_seek(reader, extent, extent.position, 0, (struct ls_spe_carry){});

    struct by_packets expected = {stream->bytes, stream->size};
    do {
        assert_null(ls_spe_reader_next(reader, 1 + next_random(&seed) % 200));
        assert_true(block_is_next(&reader->block, &expected));
    } while (reader->block.tally.records);
    assert_false(next_by_packets(&expected));
    assert_memory_equal(&reader->losses, &expected.losses, sizeof(expected.losses));
    return (expected.records - reader->records_by_packets) * 100 / LS_MAX(expected.records, 1);
}

/* Every path must also read the same share by layout, which is returned. */
static size_t compare_paths(struct style style, uint64_t seed)
{
    static struct stream stream;
    generate(&stream, style, seed);
    int fd = memfd_create("spe", 0);
    assert_int_equal(write(fd, stream.bytes, stream.size), stream.size);
    LS_AUTO(ls_input_close) struct ls_input input = {.name = "spe"};
    struct ls_extent extent;
    assert_null(ls_input_add_fd(&input, fd, &extent));

    size_t share = compare_path(&stream, &input, extent, LS_SPE_PATH_PLAIN, seed);
    if (ls_spe_best_path() != LS_SPE_PATH_PLAIN)
        assert_int_equal(compare_path(&stream, &input, extent, ls_spe_best_path(), seed), share);
    return share;
}

static void regular_streams_are_read_by_layout(void **)
{
    static const struct style styles[] = {
        {.shapes = 1, .packets = 10, .pad_to = 1, .gap = 1, .size = 300000},
        {.shapes = 6, .packets = 6, .pad_to = 64, .gap = 1, .size = 300000},
        {.shapes = 6, .packets = 12, .pad_to = 128, .gap = 1, .size = 300000},
        {.shapes = 60, .packets = 12, .pad_to = 1, .gap = 1, .size = 300000},
        {.shapes = 40, .packets = 12, .pad_to = 8, .gap = 20, .size = 300000},
    };
    for (size_t i = 0; i < LS_COUNT(styles); i++)
        for (uint64_t seed = 1; seed <= 8; seed++)
            assert_in_range(compare_paths(styles[i], seed), 90, 100);
}

static void irregular_streams_are_read_the_same(void **)
{
    static const struct style styles[] = {
        {.shapes = 5000, .packets = 12, .pad_to = 1, .gap = 2, .size = MAX_SIZE},
        {.shapes = 50, .packets = 40, .pad_to = 1, .gap = 1, .aligns = true, .size = 400000},
        {.shapes = 20, .packets = 12, .pad_to = 1, .gap = 3, .damage = 3000, .size = 400000},
        {.shapes = 2, .packets = 12, .pad_to = 1, .gap = 1, .damage = 900000, .size = 300000},
        {.shapes = 3, .packets = 90000, .pad_to = 1, .gap = 1, .size = 1000000},
        {.shapes = 3, .packets = 12, .pad_to = 1, .gap = 300000, .size = 1000000},
        {.shapes = 3, .packets = 12, .pad_to = 1, .gap = 1, .size = 100},
    };
    for (size_t i = 0; i < LS_COUNT(styles); i++)
        for (uint64_t seed = 1; seed <= 4; seed++)
            compare_paths(styles[i], seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_streams_are_read_by_layout),
        cmocka_unit_test(irregular_streams_are_read_the_same),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
