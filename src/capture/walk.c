#include "capture/walk.h"

#include "capture/raw_records.h"
#include "capture/records.h"

enum {
    CHUNK_SIZE = 96 << 10, /* with its batch, a chunk stays in the L2 cache */
    WINDOW_SIZE = 128 << 10,
    FIRST_READ = 512, /* after a jump over trace data, the next jump is usually near */
    GUESS_WINDOW = 48 << 10,
    GUESS_CHAIN = 4,
};

struct walker {
    const struct ls_capture *capture;
    struct ls_walk *walk;
    uint64_t limit;
    uint8_t *bytes;
    struct ls_extent window; /* what `bytes` holds */
};

/* Moves the window to the walk's end, holding at least `needed` bytes, which the data has. */
static struct ls_error *slide_window(struct walker *walker, uint64_t needed)
{
    uint64_t position = walker->walk->end;
    bool jumped = position > ls_extent_end(walker->window);
    uint64_t size = jumped ? FIRST_READ : LS_MIN(walker->window.size * 4, WINDOW_SIZE);
    size = LS_MAX(size, needed);
    walker->window = (struct ls_extent){position, LS_MIN(size, walker->limit - position)};
    return ls_input_read(&walker->capture->input, walker->window, walker->bytes);
}

/* Samples that are near one another share a chunk, with any other records between them. */
static bool add_samples(struct ls_walk *walk, struct ls_extent samples, uint64_t after)
{
    if (walk->chunks.count) {
        struct ls_extent *chunk = &walk->chunks.items[walk->chunks.count - 1];
        if (chunk->position >= after && ls_extent_end(samples) - chunk->position <= CHUNK_SIZE) {
            chunk->size = ls_extent_end(samples) - chunk->position;
            return true;
        }
    }
    return LS_PUSH(&walk->chunks, samples);
}

/* The hot loop: steps over a run of whole samples that begin before `stop`. */
static struct ls_extent skip_samples(const struct walker *walker, uint64_t stop)
{
    struct ls_walk *walk = walker->walk;
    const uint8_t *first = walker->bytes + (walk->end - walker->window.position);
    size_t left = ls_extent_end(walker->window) - walk->end;
    size_t most = LS_MIN(stop - walk->end, CHUNK_SIZE);
    bool swap = walker->capture->swap;

    size_t done = 0;
    uint64_t count = 0;
    while (done < most && left - done >= LS_RECORD_HEADER_SIZE) {
        struct ls_record_header header = ls_record_header_at(first + done, swap);
        if (header.type != LS_RECORD_SAMPLE || header.size < LS_RECORD_HEADER_SIZE ||
            header.size > left - done)
            break;
        do {
            done += header.size;
            count++;
        } while (done < most && left - done >= header.size &&
                 ls_is_sample_of_size(first + done, header.size, swap));
    }
    walk->record_counts[LS_RECORD_SAMPLE] += count;
    walk->end += done;
    return (struct ls_extent){walk->end - done, done};
}

static struct ls_aux_buffer read_aux_buffer(struct ls_cursor body, struct ls_extent data)
{
    ls_cursor_u64(&body); /* size */
    struct ls_aux_buffer buffer = {data, .aux_offset = ls_cursor_u64(&body)};
    ls_cursor_u64(&body); /* reference */
    buffer.stream = ls_cursor_u32(&body);
    buffer.tid = (int32_t)ls_cursor_u32(&body);
    buffer.cpu = (int32_t)ls_cursor_u32(&body);
    return buffer;
}

/* Steps over the data that follows some records without counting in their size. */
static struct ls_extent skip_payload(struct walker *walker, uint32_t type, struct ls_cursor body)
{
    uint64_t size = 0;
    if (type == LS_RECORD_AUXTRACE)
        size = ls_cursor_u64(&body);
    else if (type == LS_RECORD_TRACING_DATA)
        size = ((uint64_t)ls_cursor_u32(&body) + 7) & ~UINT64_C(7);
    struct ls_walk *walk = walker->walk;
    struct ls_extent payload = {walk->end, LS_MIN(size, walker->limit - walk->end)};
    if (payload.size < size)
        walk->ending = LS_WALK_CUT_SHORT;
    walk->end += payload.size;
    return payload;
}

static bool keep_record(struct ls_walk *walk, struct ls_record_header header, struct ls_cursor body)
{
    struct ls_record record = {
        .body = (const uint8_t *)ls_arena_copy(&walk->bodies, body.at, ls_cursor_left(&body)),
        .position = walk->end - header.size,
        .type = (uint8_t)header.type,
        .misc = header.misc,
        .size = (uint16_t)ls_cursor_left(&body),
    };
    return record.body && LS_PUSH(&walk->records, record);
}

/* Takes in the record that ends at the walk's end. False when memory runs out. */
static bool take_record(struct walker *walker, struct ls_record_header header,
                        struct ls_cursor body)
{
    struct ls_walk *walk = walker->walk;
    uint64_t size = ls_cursor_left(&body);
    walk->record_counts[header.type < LS_RECORD_TYPES ? header.type : 0]++;

    struct ls_extent payload = skip_payload(walker, header.type, body);
    switch (header.type) {
    case LS_RECORD_AUXTRACE: {
        struct ls_aux_buffer buffer = read_aux_buffer(body, payload);
        buffer.cut_short = walk->ending == LS_WALK_CUT_SHORT;
        return LS_PUSH(&walk->aux_buffers, buffer);
    }
    case LS_RECORD_TRACING_DATA:
        return true;
    case LS_RECORD_COMPRESSED:
        return LS_PUSH(&walk->compressed, (struct ls_extent){walk->end - size, size});
    case LS_RECORD_COMPRESSED2: {
        uint64_t used = ls_cursor_u64(&body);
        size = ls_cursor_left(&body);
        return LS_PUSH(&walk->compressed, (struct ls_extent){walk->end - size, LS_MIN(used, size)});
    }
    case LS_RECORD_SIMPLEPERF_EVENT_IDS:
        header.type = LS_RECORD_EVENT_IDS;
        return keep_record(walk, header, body);
    case LS_RECORD_EVENT_IDS: /* in a file, that number is an unknown type */
    case LS_RECORD_FINISHED_ROUND:
        return true;
    default:
        return header.type >= LS_RECORD_TYPES || keep_record(walk, header, body);
    }
}

/* Makes the window hold `size` bytes from the walk's end, or ends the walk. */
static struct ls_error *need(struct walker *walker, uint64_t size)
{
    struct ls_walk *walk = walker->walk;
    if (size > walker->limit - walk->end)
        walk->ending = LS_WALK_CUT_SHORT;
    else if (walk->end + size > ls_extent_end(walker->window))
        return slide_window(walker, size);
    return nullptr;
}

/* Makes the window hold the whole of the next record, or ends the walk. */
static struct ls_error *need_record(struct walker *walker, struct ls_record_header *header)
{
    struct ls_walk *walk = walker->walk;
    LS_TRY(need(walker, LS_RECORD_HEADER_SIZE));
    if (walk->ending)
        return nullptr;
    *header = ls_record_header_at(walker->bytes + (walk->end - walker->window.position),
                                  walker->capture->swap);
    if (header->size >= LS_RECORD_HEADER_SIZE)
        return need(walker, header->size);
    walk->ending = LS_WALK_DAMAGED;
    return nullptr;
}

static struct ls_error *walk_until(struct walker *walker, uint64_t stop)
{
    struct ls_walk *walk = walker->walk;
    bool swap = walker->capture->swap;
    uint64_t last_payload_end = 0;

    while (walk->end < stop && !walk->ending) {
        struct ls_record_header header = {};
        LS_TRY(need_record(walker, &header));
        if (walk->ending)
            break;

        if (header.type == LS_RECORD_SAMPLE) {
            LS_NEED(add_samples(walk, skip_samples(walker, stop), last_payload_end));
            continue;
        }
        const uint8_t *body =
            walker->bytes + (walk->end - walker->window.position) + LS_RECORD_HEADER_SIZE;
        uint64_t record_end = walk->end += header.size;
        LS_NEED(take_record(walker, header,
                            ls_cursor_over(body, header.size - LS_RECORD_HEADER_SIZE, swap)));
        if (walk->end != record_end)
            last_payload_end = walk->end;
    }
    return nullptr;
}

struct ls_error *ls_walk_records(const struct ls_capture *capture, uint64_t start, uint64_t stop,
                                 uint64_t limit, struct ls_walk *walk)
{
    *walk = (struct ls_walk){.start = start, .end = start};
    ls_auto_free uint8_t *bytes = malloc(WINDOW_SIZE);
    LS_NEED(bytes);
    struct walker walker = {.capture = capture, .walk = walk, .limit = limit, .bytes = bytes};
    return walk_until(&walker, stop);
}

/* Steps over the record that the window holds at the walk's end. */
static void take_raw_record(struct walker *walker, struct ls_raw_record *raw)
{
    struct ls_walk *walk = walker->walk;
    raw->bytes = walker->bytes + (walk->end - walker->window.position);
    raw->record = (struct ls_record){
        .body = raw->bytes + LS_RECORD_HEADER_SIZE,
        .position = walk->end,
        .type = raw->header.type < LS_RECORD_TYPES ? (uint8_t)raw->header.type : 0,
        .misc = raw->header.misc,
        .size = (uint16_t)(raw->header.size - LS_RECORD_HEADER_SIZE),
    };
    walk->end += raw->header.size;
    struct ls_cursor body = ls_record_cursor(walker->capture, &raw->record);
    raw->trace.data = skip_payload(walker, raw->header.type, body);
    if (raw->header.type == LS_RECORD_AUXTRACE)
        raw->trace = read_aux_buffer(body, raw->trace.data);
    else if (raw->header.type != LS_RECORD_SAMPLE)
        raw->time = ls_record_split_id(walker->capture, &raw->record);
}

struct ls_error *ls_raw_records_visit(const struct ls_capture *capture, struct ls_extent stretch,
                                      ls_raw_record_fn *visit, void *context)
{
    struct ls_walk walk = {.end = stretch.position};
    ls_auto_free uint8_t *bytes = malloc(WINDOW_SIZE);
    LS_NEED(bytes);
    struct walker walker = {capture, &walk, ls_extent_end(stretch), bytes};
    for (;;) {
        struct ls_raw_record raw = {};
        LS_TRY(need_record(&walker, &raw.header));
        if (walk.ending)
            return nullptr;
        take_raw_record(&walker, &raw);
        LS_TRY(visit(context, &raw));
    }
}

void ls_walk_free(struct ls_walk *walk)
{
    ls_vector_free(&walk->chunks);
    ls_vector_free(&walk->compressed);
    ls_vector_free(&walk->aux_buffers);
    ls_vector_free(&walk->records);
    ls_arena_free(&walk->bodies);
}

static bool starts_samples(const uint8_t *bytes, size_t size, bool swap)
{
    size_t at = 0;
    for (int i = 0; i < GUESS_CHAIN; i++) {
        if (at + LS_RECORD_HEADER_SIZE > size)
            return false;
        struct ls_record_header header = ls_record_header_at(bytes + at, swap);
        if (header.type != LS_RECORD_SAMPLE || header.size <= LS_RECORD_HEADER_SIZE)
            return false;
        at += header.size;
    }
    return true;
}

struct ls_error *ls_guess_record(const struct ls_capture *capture, uint64_t position,
                                 uint64_t limit, uint64_t *guess)
{
    struct ls_extent window = {position, LS_MIN(limit - position, GUESS_WINDOW)};
    ls_auto_free uint8_t *bytes = malloc(GUESS_WINDOW);
    LS_NEED(bytes);
    LS_TRY(ls_input_read(&capture->input, window, bytes));

    *guess = 0;
    for (size_t at = 0; at < window.size && !*guess; at += sizeof(uint32_t))
        if (starts_samples(bytes + at, window.size - at, capture->swap))
            *guess = position + at;
    return nullptr;
}
