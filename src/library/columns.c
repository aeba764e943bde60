/* The promised columns. Most are the engine's own arrays, and the rest are worked out from those.
 */
#include "library/library.h"

#include "analysis/c2c/traits.h"

static const uint64_t *fill_latency(struct linesight_reader *reader, const struct ls_batch *rows)
{
    const struct ls_source *source = reader->capture->session->source;
    uint64_t *latency = reader->derived->latency;
    for (size_t row = 0, count = rows->count; row < count; row++)
        latency[row] = ls_weight_in(source, rows, row, LS_WEIGHT_CYCLES);
    return latency;
}

static const uint64_t *fill_timer_ns(struct linesight_reader *reader, const struct ls_batch *rows)
{
    const struct ls_source *source = reader->capture->session->source;
    uint64_t *timer_ns = reader->derived->timer_ns;
    for (size_t row = 0, count = rows->count; row < count; row++)
        timer_ns[row] = ls_weight_in(source, rows, row, LS_WEIGHT_NANOSECONDS);
    return timer_ns;
}

static const uint64_t *fill_period(struct linesight_reader *reader, const struct ls_batch *rows)
{
    const struct ls_source *source = reader->capture->session->source;
    uint64_t *period = reader->derived->period;
    for (size_t row = 0, count = rows->count; row < count; row++)
        period[row] = ls_events_behind(source, rows, row);
    return period;
}

static uint32_t flags_of(uint64_t data_src, bool has_address)
{
    static const struct {
        uint32_t flag;
        uint64_t traits;
    } served[] = {
        {LINESIGHT_LOCKED, LS_TRAIT(LOCKED)},
        {LINESIGHT_L1_HIT, LS_TRAIT(L1) | LS_TRAIT(STORE_L1_HIT)},
        {LINESIGHT_FILL_BUFFER_HIT, LS_TRAIT(FILL_BUFFER)},
        {LINESIGHT_L2_HIT, LS_TRAIT(L2)},
        {LINESIGHT_LLC_HIT, LS_TRAIT(LLC)},
        {LINESIGHT_HITM, LS_TRAITS_HITM},
        {LINESIGHT_PEER, LS_TRAITS_PEER},
        {LINESIGHT_DRAM, LS_TRAIT(LOCAL_DRAM) | LS_TRAIT(REMOTE_DRAM)},
        {LINESIGHT_REMOTE, LS_TRAIT(REMOTE_HIT) | LS_TRAIT(REMOTE_HITM) | LS_TRAIT(REMOTE_DRAM)},
    };
    uint32_t flags = (LS_SRC_GET(data_src, OP) & LS_OP_LOAD ? LINESIGHT_LOAD : 0) |
                     (LS_SRC_GET(data_src, OP) & LS_OP_STORE ? LINESIGHT_STORE : 0) |
                     (LS_SRC_GET(data_src, TLB) & LS_TLB_MISS ? LINESIGHT_TLB_MISS : 0);
    uint64_t traits = ls_traits_of(data_src, has_address);
    for (size_t i = 0; i < LS_COUNT(served); i++)
        flags |= traits & served[i].traits ? served[i].flag : 0;
    return flags;
}

static const uint32_t *fill_flags(struct linesight_reader *reader, const struct ls_batch *rows)
{
    struct ls_derived *derived = reader->derived;
    for (size_t row = 0, count = rows->count; row < count; row++) {
        uint64_t word = rows->data_src[row];
        struct ls_cached_flags *cached =
            &derived->flag_cache[ls_hash_mix(0, word) >> (64 - LS_FLAG_CACHE_BITS)];
        if (LS_UNLIKELY(cached->data_src != word))
            *cached = (struct ls_cached_flags){word, {flags_of(word, false), flags_of(word, true)}};
        derived->flags[row] = cached->flags[rows->addr[row] != 0];
    }
    return derived->flags;
}

static const struct linesight_place *fill_place(struct linesight_reader *reader,
                                                const struct ls_batch *rows)
{
    struct linesight_place *places = reader->derived->place;
    for (size_t row = 0, count = rows->count; row < count; row++) {
        struct ls_place place = ls_batch_place(rows, row);
        places[row] = (struct linesight_place){place.memory, place.offset};
    }
    return places;
}

static const struct linesight_ref *fill_ref(struct linesight_reader *reader,
                                            const struct ls_batch *rows)
{
    union ls_ref_bytes *refs = reader->derived->ref;
    uint32_t tag = ls_capture_tag(reader->capture);
    for (size_t row = 0, count = rows->count; row < count; row++)
        refs[row].ref = (struct ls_ref){
            .ip = rows->ip[row],
            .addr = rows->addr[row],
            .code_map = rows->code_map[row],
            .data_map = rows->data_map[row],
            .comm = rows->comm[row],
            .capture = tag,
            .width = rows->width[row],
            .operation = (uint16_t)LS_SRC_GET(rows->data_src[row], OP),
        };
    return &refs->opaque;
}

/* X(NAME, member, the engine's columns that it needs, its values) */
#define COLUMNS(X)                                                                                 \
    X(TIME, time, LS_COLUMN(TIME), rows->time)                                                     \
    X(EVENT, event, LS_COLUMN(EVENT), rows->event)                                                 \
    X(CPU, cpu, LS_COLUMN(CPU), rows->cpu)                                                         \
    X(PID, pid, LS_COLUMN(PID), rows->pid)                                                         \
    X(TID, tid, LS_COLUMN(TID), rows->tid)                                                         \
    X(IP, ip, LS_COLUMN(IP), rows->ip)                                                             \
    X(ADDR, addr, LS_COLUMN(ADDR), rows->addr)                                                     \
    X(PHYS_ADDR, phys_addr, LS_COLUMN(PHYS_ADDR), rows->phys_addr)                                 \
    X(LATENCY, latency, LS_WEIGHT_COLUMNS, fill_latency(reader, rows))                             \
    X(TIMER_NS, timer_ns, LS_WEIGHT_COLUMNS, fill_timer_ns(reader, rows))                          \
    X(PERIOD, period, LS_COLUMN(PERIOD) | LS_COLUMN(EVENT) | LS_COLUMN(GROUPS),                    \
      fill_period(reader, rows))                                                                   \
    X(DATA_SRC, data_src, LS_COLUMN(DATA_SRC), rows->data_src)                                     \
    X(FLAGS, flags, LS_COLUMN(DATA_SRC) | LS_COLUMN(ADDR), fill_flags(reader, rows))               \
    X(PLACE, place, LS_PLACE_COLUMNS, fill_place(reader, rows))                                    \
    X(REF, ref, LS_TOUCH_COLUMNS | LS_COLUMN(COMM), fill_ref(reader, rows))

struct ls_error *ls_columns_needed(uint64_t columns, uint64_t *engine_columns)
{
    uint64_t known = 0;
    *engine_columns = 0;
#define X(NAME, member, needs, values)                                                             \
    known |= LINESIGHT_COLUMN_##NAME;                                                              \
    *engine_columns |= columns & LINESIGHT_COLUMN_##NAME ? (needs) : 0;
    COLUMNS(X)
#undef X
    return ls_check_known("columns", columns, known);
}

void ls_columns_fill(struct linesight_reader *reader, const struct ls_batch *rows)
{
    reader->batch.count = rows->count;
#define X(NAME, member, needs, values)                                                             \
    reader->batch.member = reader->columns & LINESIGHT_COLUMN_##NAME ? (values) : nullptr;
    COLUMNS(X)
#undef X
}
