#include "decode/samples/cursor.h"

#include "capture/record_header.h"
#include "decode/samples/parts.h"

void ls_samples_start(struct cursor *cursor, const struct samples *samples)
{
    cursor->samples = samples;
    cursor->id_cache[0].id = 1; /* no slot now holds an id that belongs in it */
}

static void meet_event(struct cursor *cursor, int event)
{
    const struct ls_sample_layout *layout = &cursor->samples->layouts[event];
    if (!cursor->first_layout) {
        cursor->first_layout = layout;
        cursor->fixed_size = layout->fixed_size;
    }
    if (cursor->fixed_size != layout->fixed_size)
        cursor->fixed_size = 0;
    for (int field = 0; field < LS_FIELDS; field++)
        cursor->places_differ[field] |=
            memcmp(&layout->fields[field], &cursor->first_layout->fields[field],
                   sizeof(struct ls_field_place)) != 0;
}

static inline int event_of(struct cursor *cursor, uint64_t id)
{
    struct cached_id *cached = &cursor->id_cache[id % ID_CACHE_SIZE];
    if (LS_UNLIKELY(cached->id != id)) {
        *cached = (struct cached_id){id, ls_capture_event_of(cursor->samples->capture, id)};
        if (cached->event >= 0)
            meet_event(cursor, cached->event);
    }
    return cached->event;
}

static inline uint64_t *copy_words(struct cursor *cursor, struct ls_cursor recorded)
{
    uint64_t *words = cursor->words + (recorded.at - cursor->bytes) / sizeof(uint64_t);
    size_t count = ls_cursor_left(&recorded) / sizeof(uint64_t);
    memcpy(words, recorded.at, count * sizeof(uint64_t));
    for (size_t i = 0; recorded.swap && i < count; i++)
        words[i] = __builtin_bswap64(words[i]);
    return words;
}

static inline struct ls_callchain callchain_of(struct cursor *cursor, struct ls_cursor recorded)
{
    bool usable = !recorded.swap && (uintptr_t)recorded.at % alignof(uint64_t) == 0;
    return (struct ls_callchain){usable ? (const void *)recorded.at : copy_words(cursor, recorded),
                                 ls_cursor_left(&recorded) / sizeof(uint64_t)};
}

static struct ls_branch_stack copy_branches(struct cursor *cursor, struct ls_cursor recorded)
{
    uint64_t *words = copy_words(cursor, recorded);
    size_t count = ls_cursor_left(&recorded) / sizeof(uint64_t);
    for (size_t i = LS_BRANCH_FLAGS; recorded.swap && i < count; i += LS_BRANCH_WORDS)
        words[i] = ls_branch_flags_reorder(words[i]);
    return (struct ls_branch_stack){words, count / LS_BRANCH_WORDS};
}

/* Notes where a sample's runs are. False if it is too short. */
[[gnu::always_inline]] static inline bool find_runs(struct cursor *cursor,
                                                    const struct ls_sample_layout *layout,
                                                    uint32_t body, uint32_t size,
                                                    struct ls_batch *batch, size_t row)
{
    if (layout->fixed_size && !(batch->columns & (LS_COLUMN(CALLCHAIN) | LS_COLUMN(BRANCHES)))) {
        cursor->runs[LS_RUN_HEAD][row] = body;
        return size >= layout->fixed_size;
    }

    struct ls_sample_parts parts;
    bool swap = cursor->samples->capture->swap;
    if (!ls_sample_split(layout, ls_cursor_over(cursor->bytes + body, size, swap), &parts))
        return false;
    for (int run = 0; run < LS_RUNS; run++)
        cursor->runs[run][row] = (uint32_t)(parts.runs[run] - cursor->bytes);
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        batch->callchain[row] = callchain_of(cursor, parts.callchain);
    if (batch->columns & LS_COLUMN(BRANCHES))
        batch->branches[row] = copy_branches(cursor, parts.branches);
    return true;
}

/* Adds a row for each counter that has changed, and returns the row after them. */
static size_t add_members(struct cursor *cursor, struct ls_readings readings, uint32_t body,
                          struct ls_record_header header, struct ls_batch *batch, size_t row)
{
    uint16_t sampled = batch->event[row];
    for (uint64_t i = 0; i < readings.count; i++) {
        struct ls_counter reading = ls_readings_next(&readings);
        struct ls_counter *counter = ls_hash_find(&cursor->counters, &reading);
        int event = event_of(cursor, reading.id);
        if (!counter || event < 0) {
            cursor->dropped++;
            continue;
        }
        if (reading.value == counter->value)
            continue;
        cursor->members[cursor->member_count++] = (struct member){
            reading.value - counter->value, (uint16_t)row, (uint16_t)event, (uint16_t)i};
        counter->value = reading.value;
        find_runs(cursor, &cursor->samples->layouts[sampled], body,
                  header.size - LS_RECORD_HEADER_SIZE, batch, row);
        batch->event[row] = sampled;
        batch->mode[row++] = header.misc & LS_MODE_MASK;
    }
    return row;
}

/*
 * The hot loop: takes the samples from `*at` on that have the common fixed size and a known id.
 * Returns the row after them.
 */
static size_t take_fixed(struct cursor *cursor, size_t *at, size_t end, struct ls_batch *batch,
                         size_t first)
{
    const struct ls_field_place id_place = cursor->samples->layouts[0].fields[LS_FIELD_ID];
    const uint16_t size = cursor->fixed_size + LS_RECORD_HEADER_SIZE;
    const uint8_t *bytes = cursor->bytes;
    size_t last = LS_MIN(first + (end - *at) / size, LS_BATCH_ROWS);
    size_t row = first;
    for (size_t next = *at; row < last && ls_is_sample_of_size(bytes + next, size, false);
         row++, next += size) {
        size_t body = next + LS_RECORD_HEADER_SIZE;
        uint64_t id = ls_sample_field(&id_place, bytes + body, false);
        const struct cached_id *cached = &cursor->id_cache[id % ID_CACHE_SIZE];
        if (cached->id != id || cached->event < 0)
            break;
        batch->event[row] = (uint16_t)cached->event;
        batch->mode[row] = ls_record_header_at(bytes + next, false).misc & LS_MODE_MASK;
        cursor->runs[LS_RUN_HEAD][row] = (uint32_t)body;
    }
    *at += (row - first) * size;
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        memset(batch->callchain + first, 0, (row - first) * sizeof(*batch->callchain));
    if (batch->columns & LS_COLUMN(BRANCHES))
        memset(batch->branches + first, 0, (row - first) * sizeof(*batch->branches));
    return row;
}

struct ls_error *ls_samples_find(struct cursor *cursor, struct ls_batch *batch)
{
    const struct ls_capture *capture = cursor->samples->capture;
    const struct ls_sample_layout *layouts = cursor->samples->layouts;
    const struct ls_field_place id = layouts[0].fields[LS_FIELD_ID];
    const uint8_t *bytes = cursor->bytes;
    size_t end = capture->chunks.items[cursor->chunk].size;
    bool swap = capture->swap;

    size_t at = cursor->at;
    size_t row = 0;
    bool has_counters = cursor->samples->survey.first_start;
    cursor->member_count = 0;
    while (at < end && row < LS_BATCH_ROWS) {
        struct ls_record_header header = ls_record_header_at(bytes + at, swap);
        if (LS_UNLIKELY(header.size < LS_RECORD_HEADER_SIZE || header.size > end - at))
            return ls_fail(LS_ERROR_INPUT, "%s changed while it was being read",
                           capture->input.name);
        uint32_t body = (uint32_t)at + LS_RECORD_HEADER_SIZE;
        at += header.size;
        __builtin_prefetch(bytes + LS_MIN(at + header.size, end));
        if (header.type != LS_RECORD_SAMPLE)
            continue;

        int event = event_of(cursor, ls_sample_field(&id, bytes + body, swap));
        if (LS_UNLIKELY(event < 0 || !find_runs(cursor, &layouts[event], body,
                                                header.size - LS_RECORD_HEADER_SIZE, batch, row))) {
            cursor->dropped++;
            continue;
        }
        batch->event[row] = (uint16_t)event;
        if (!LS_UNLIKELY(has_counters) || !ls_has_counters(layouts[event].attr)) {
            batch->mode[row++] = header.misc & LS_MODE_MASK;
            if (cursor->fixed_size && !swap)
                row = take_fixed(cursor, &at, end, batch, row);
            continue;
        }
        struct ls_readings readings =
            ls_readings_of(&layouts[event], bytes + body, bytes + at, swap);
        if (readings.count > LS_BATCH_ROWS) { /* more than the kernel allows in a group */
            cursor->dropped++;
        } else if (readings.count > LS_BATCH_ROWS - row) {
            at -= header.size;
            break;
        } else {
            row = add_members(cursor, readings, body, header, batch, row);
        }
    }
    cursor->at = at;
    batch->count = row;
    return nullptr;
}
