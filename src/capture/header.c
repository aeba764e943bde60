#include "capture/header.h"

#include "capture/events.h"
#include "capture/packed.h"

enum {
    MAGIC_SIZE = 8,
    PIPE_HEADER_SIZE = 16,
    HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    SMALLEST_ATTR = 48,
    FEATURE_WORDS = LS_FEATURES / 64,
    TABLE_SIZE = LS_FEATURES * SECTION_SIZE,
    LARGEST_FEATURE = 64 << 20, /* far above any that we read */
};

static struct ls_extent read_section(struct ls_cursor *cursor)
{
    struct ls_extent section = {.position = ls_cursor_u64(cursor)};
    section.size = ls_cursor_u64(cursor);
    return section;
}

static bool lies_in(struct ls_extent section, struct ls_extent file)
{
    return section.position <= file.size && section.size <= file.size - section.position;
}

static struct ls_error *load(struct ls_capture *capture, struct ls_extent section,
                             struct ls_cursor *cursor)
{
    const uint8_t *bytes;
    LS_TRY(ls_input_load(&capture->input, section, &capture->arena, &bytes));
    *cursor = ls_cursor_over(bytes, section.size, capture->swap);
    return nullptr;
}

static struct ls_error *bad_header(const struct ls_capture *capture, const char *part)
{
    return ls_fail(LS_ERROR_INPUT, "%s is damaged or cut short: cannot read its %s",
                   capture->input.name, part);
}

static struct ls_error *read_events(struct ls_capture *capture, struct ls_extent file,
                                    struct ls_extent section, uint64_t entry_size)
{
    if (entry_size < SMALLEST_ATTR + SECTION_SIZE || !lies_in(section, file))
        return bad_header(capture, "list of events");
    struct ls_cursor entries;
    LS_TRY(load(capture, section, &entries));

    uint64_t id_bytes = 0;
    while (ls_cursor_left(&entries) >= entry_size) {
        struct ls_cursor attr = ls_cursor_slice(&entries, entry_size - SECTION_SIZE);
        struct ls_extent id_section = read_section(&entries);
        id_bytes += id_section.size;
        if (!lies_in(id_section, file) || id_bytes > file.size)
            return bad_header(capture, "event ids");
        struct ls_cursor ids;
        LS_TRY(load(capture, id_section, &ids));
        LS_TRY(ls_events_add(capture, attr, ids));
    }
    return nullptr;
}

/* The bitmap is an array of the writer's `long`, whose size shows only in the other byte order. */
static void read_feature_bitmap(struct ls_cursor *cursor, uint64_t bitmap[FEATURE_WORDS])
{
    for (int i = 0; i < FEATURE_WORDS; i++)
        bitmap[i] = ls_cursor_u64(cursor);
    if (cursor->swap && bitmap[0] & LS_BIT(32 + LS_FEATURE_HOSTNAME) &&
        !(bitmap[0] & LS_BIT(LS_FEATURE_HOSTNAME)))
        for (int i = 0; i < FEATURE_WORDS; i++)
            bitmap[i] = bitmap[i] << 32 | bitmap[i] >> 32;
}

/* A table of sections, one for each bit, follows the data. */
static struct ls_error *read_features(struct ls_capture *capture, struct ls_extent file,
                                      const uint64_t bitmap[FEATURE_WORDS],
                                      struct ls_header *header)
{
    struct ls_extent table_section = {.position = ls_extent_end(header->data)};
    table_section.size = LS_MIN(file.size - table_section.position, TABLE_SIZE);
    struct ls_cursor table;
    LS_TRY(load(capture, table_section, &table));

    for (unsigned feature = 0; feature < LS_FEATURES; feature++) {
        if (!ls_bits(bitmap[feature / 64], feature % 64, 1))
            continue;
        struct ls_extent section = read_section(&table);
        /* The last one decides: a bad section that has a good one after it is only damaged. */
        header->cut_short = table.overrun || !lies_in(section, file);
        bool known = feature <= LS_FEATURE_CLN_SIZE || feature == LS_FEATURE_SIMPLEPERF_META_INFO;
        if (!header->cut_short && known && section.size <= LARGEST_FEATURE)
            LS_TRY(load(capture, section, &capture->features[feature]));
    }
    return nullptr;
}

static struct ls_error *read_magic(struct ls_capture *capture, struct ls_cursor *cursor)
{
    const char *name = capture->input.name;
    if (!ls_cursor_left(cursor))
        return ls_fail(LS_ERROR_INPUT, "%s is empty", name);
    struct ls_cursor head = *cursor;
    const uint8_t *magic = ls_cursor_take(cursor, MAGIC_SIZE);
    capture->first_format = magic && !memcmp(magic, "PERFFILE", MAGIC_SIZE);
    if (magic && !memcmp(magic, "2ELIFREP", MAGIC_SIZE))
        capture->swap = cursor->swap = true;
    else if (!magic || (memcmp(magic, "PERFILE2", MAGIC_SIZE) != 0 && !capture->first_format))
        return ls_not_a_capture(name, head);
    return nullptr;
}

/* With no records, a finished file goes on with a feature's offset. A record's header is larger. */
static struct ls_error *check_finished(struct ls_capture *capture, struct ls_extent file,
                                       struct ls_header *header)
{
    struct ls_extent next = {.position = header->data.position};
    next.size = LS_MIN(file.size - next.position, sizeof(uint64_t));
    struct ls_cursor cursor;
    LS_TRY(load(capture, next, &cursor));
    uint64_t offset = ls_cursor_u64(&cursor);
    header->unfinished = offset <= next.position || offset > LS_MIN(file.size, UINT32_MAX);
    return nullptr;
}

struct ls_error *ls_header_read(struct ls_capture *capture, struct ls_extent file,
                                struct ls_header *header)
{
    struct ls_cursor cursor;
    LS_TRY(load(capture, (struct ls_extent){0, LS_MIN(file.size, LS_PACKED_HEAD_SIZE)}, &cursor));
    LS_TRY(read_magic(capture, &cursor));

    uint64_t header_size = ls_cursor_u64(&cursor);
    if (header_size == PIPE_HEADER_SIZE) {
        capture->piped = true;
        *header = (struct ls_header){.data = {PIPE_HEADER_SIZE, file.size - PIPE_HEADER_SIZE}};
        return nullptr;
    }

    uint64_t attr_entry_size = ls_cursor_u64(&cursor);
    struct ls_extent attrs = read_section(&cursor);
    struct ls_extent data = read_section(&cursor);
    capture->data_section = data;
    read_section(&cursor); /* event types, long out of use */
    uint64_t bitmap[FEATURE_WORDS] = {};
    if (header_size >= HEADER_SIZE)
        read_feature_bitmap(&cursor, bitmap);
    if (cursor.overrun || data.position > file.size)
        return bad_header(capture, "header");
    LS_TRY(read_events(capture, file, attrs, attr_entry_size));

    *header = (struct ls_header){.data = data, .cut_short = !lies_in(data, file)};
    if (!data.size)
        LS_TRY(check_finished(capture, file, header));
    if (!header->unfinished && !header->cut_short)
        return read_features(capture, file, bitmap, header);
    header->data.size = file.size - data.position;
    return nullptr;
}
