#include "decode/samples/deferred.h"

enum {
    MAX_USER_FRAMES = 4096, /* a part is copied for each of its samples */
};

struct part {
    uint64_t cookie;
    int64_t tid;
    struct ls_cursor ips;
};

struct ls_error *ls_deferred_index(const struct ls_capture *capture, struct ls_hash *parts)
{
    *parts = ls_hash_of(offsetof(struct part, ips), sizeof(struct part));
    if (!capture->record_counts[LS_RECORD_CALLCHAIN_DEFERRED])
        return nullptr;
    LS_FOR_EACH(record, &capture->records) {
        if (record->type != LS_RECORD_CALLCHAIN_DEFERRED)
            continue;
        struct ls_cursor body = ls_record_cursor(capture, record);
        struct part part = {.cookie = ls_cursor_u64(&body), .tid = record->tid};
        uint64_t depth = ls_cursor_u64(&body);
        part.ips = ls_cursor_slice(&body, LS_MIN(depth, UINT16_MAX) * sizeof(uint64_t));
        if (body.overrun)
            continue;
        if (depth > MAX_USER_FRAMES)
            return ls_past_limit(&capture->input, MAX_USER_FRAMES,
                                 "frames in a deferred call chain");
        struct part *entry = ls_hash_put(parts, &part);
        LS_NEED(entry);
        *entry = part;
    }
    return nullptr;
}

struct ls_error *ls_deferred_join(const struct ls_hash *parts, int32_t tid, struct ls_arena *arena,
                                  struct ls_callchain *chain)
{
    if (chain->count < 2 || chain->ips[chain->count - 2] != LS_CONTEXT_USER_DEFERRED)
        return nullptr;
    const struct part *part =
        ls_hash_find(parts, &(struct part){.cookie = chain->ips[chain->count - 1], .tid = tid});
    if (!part)
        return nullptr;

    struct ls_cursor user = part->ips;
    size_t count = chain->count - 2;
    uint64_t *ips =
        ls_arena_array(arena, count + 1 + ls_cursor_left(&user) / sizeof(*ips), sizeof(*ips));
    LS_NEED(ips);
    memcpy(ips, chain->ips, count * sizeof(*ips));
    ips[count++] = LS_CONTEXT_USER;
    while (ls_cursor_left(&user))
        ips[count++] = ls_cursor_u64(&user);
    *chain = (struct ls_callchain){ips, count};
    return nullptr;
}
