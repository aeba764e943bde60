/* A byte that picks the core, then bare SPE data. Layouts must give what packets give. */
#include "harness.h"

#include "../unit/spe_by_packets.h"
#include "analysis/session.h"

static struct ls_error *compare_paths(const char *path, struct ls_cursor bytes, size_t limit,
                                      enum ls_spe_path way)
{
    LS_AUTO(ls_input_close) struct ls_input input = {.name = path};
    struct ls_extent extent;
    LS_TRY(ls_input_add_path(&input, path, 1, &extent));
    LS_AUTO(ls_spe_reader_cleanup) struct ls_spe_reader *reader = ls_spe_reader_create(&input, way);
    LS_NEED(reader);
    set_test_sieve(&reader->block);
    ls_spe_reader_seek(reader, extent, extent.position, 0, (struct ls_spe_carry){});

    struct by_packets expected = {bytes.at, ls_cursor_left(&bytes)};
    do {
        LS_TRY(ls_spe_reader_next(reader, limit));
        assert(block_is_next(&reader->block, &expected));
    } while (reader->block.tally.records);
    assert(!next_by_packets(&expected));
    assert(!memcmp(&reader->losses, &expected.losses, sizeof(expected.losses)));
    return nullptr;
}

struct ls_error *fuzz(struct ls_cursor input)
{
    static const char *const cores[] = {nullptr,     "neoverse-n1", "neoverse-v2",
                                        "ampereone", "hip12",       "olympus"};
    uint8_t choice = ls_cursor_u8(&input);
    const char *path = fuzz_file(input);
    for (enum ls_spe_path way = LS_SPE_PATH_PLAIN; way <= ls_spe_best_path(); way++)
        LS_TRY(compare_paths(path, input, 256 - choice, way));
    return fuzz_decode((struct ls_session_options){
        .path = path,
        .raw = LS_RAW_SPE,
        .cpu_model = cores[choice % LS_COUNT(cores)],
        .small_chunks = choice & 0x80,
    });
}
