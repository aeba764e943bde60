#include "decode/samples/cursor.h"

#include "capture/record_header.h"

/* A zeroed cache entry is true as it stands: id 0 belongs to the first event. */
static int event_of(struct cursor *cursor, uint64_t id)
{
    auto cached = &cursor->id_cache[id % ID_CACHE_SIZE];
    if (LS_UNLIKELY(cached->id != id)) {
        cached->id = id;
        cached->event = ls_capture_event_of(cursor->samples->capture, id);
    }
    return cached->event;
}

static uint64_t *copy_words(struct cursor *cursor, struct ls_cursor recorded)
{
    uint64_t *words = cursor->words + (recorded.at - cursor->bytes) / sizeof(uint64_t);
    size_t count = ls_cursor_left(&recorded) / sizeof(uint64_t);
    memcpy(words, recorded.at, count * sizeof(uint64_t));
    for (size_t i = 0; recorded.swap && i < count; i++)
        words[i] = __builtin_bswap64(words[i]);
    return words;
}

static struct ls_callchain copy_callchain(struct cursor *cursor, struct ls_cursor recorded)
{
    return (struct ls_callchain){copy_words(cursor, recorded),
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
static inline bool find_runs(struct cursor *cursor, const struct ls_sample_layout *layout,
                             uint32_t body, uint32_t size, struct ls_batch *batch, size_t row)
{
    if (layout->fixed_size) {
        cursor->runs[LS_RUN_HEAD][row] = body;
        cursor->runs[LS_RUN_WEIGHTS][row] = body += layout->run_sizes[LS_RUN_HEAD];
        cursor->runs[LS_RUN_PAGES][row] = body + layout->run_sizes[LS_RUN_WEIGHTS];
        if (batch->columns & LS_COLUMN(CALLCHAIN))
            batch->callchain[row] = (struct ls_callchain){};
        if (batch->columns & LS_COLUMN(BRANCHES))
            batch->branches[row] = (struct ls_branch_stack){};
        return size >= layout->fixed_size;
    }

    struct ls_sample_parts parts;
    bool swap = cursor->samples->capture->swap;
    if (!ls_sample_split(layout, ls_cursor_over(cursor->bytes + body, size, swap), &parts))
        return false;
    for (int run = 0; run < LS_RUNS; run++)
        cursor->runs[run][row] = (uint32_t)(parts.runs[run] - cursor->bytes);
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        batch->callchain[row] = copy_callchain(cursor, parts.callchain);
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
