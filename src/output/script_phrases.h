/* The pieces of a sample's text that are slow to make and come up again, kept by each worker. */
#pragma once

#include "analysis/activations.h"
#include "analysis/export/twins.h"
#include "analysis/session.h"
#include "output/script_fields.h"

enum {
    LS_SCRIPT_WIDE = 16, /* the width of most fields */
    LS_RECENT_PHRASE_BITS = 16,
};

enum ls_phrase_kind {
    LS_PHRASE_TASK = 1, /* the value is a pid above a tid, and the id a comm */
    LS_PHRASE_TASK_UNPADDED,
    LS_PHRASE_DATA_SRC, /* the id is the least width */
    LS_PHRASE_PLACE,    /* the value is an address, and the id its mapping */
    LS_PHRASE_FRAME,    /* the same, as whole lines of a call chain */
    LS_PHRASE_FRAME_WITH_INLINES,
    LS_PHRASE_FILE,            /* the id is a mapping */
    LS_PHRASE_FILE_AND_SYMBOL, /* of a place, as `mem report -D` ends a line */
    LS_PHRASE_KIND_BITS = 4,
};

/* A phrase depends on nothing else. */
struct ls_phrase_request {
    enum ls_phrase_kind kind;
    uint64_t value;
    uint32_t id;
    uint64_t fields;
};

struct ls_phrase {
    struct ls_phrase_key {
        uint64_t value;
        uint64_t rest;
    } key;
    uint32_t offset; /* in `bytes` */
    uint32_t length;
};

struct ls_phrases {
    const struct ls_session *session;
    unsigned worker;
    struct ls_hash known;
    struct ls_text bytes;
    struct ls_text scratch;
    struct ls_activations activations;
    struct ls_twins twins;
    uint32_t code_map[LS_BATCH_ROWS];                    /* twins of the batch's mappings */
    struct ls_phrase recent[1 << LS_RECENT_PHRASE_BITS]; /* copies of known ones */
};

/* `phrases` is zeroed. */
void ls_phrases_init(struct ls_phrases *phrases, const struct ls_session *session, unsigned worker);
void ls_phrases_free(struct ls_phrases *phrases);
/* Call on each batch before ls_phrases_put_code. False when memory runs out. */
[[nodiscard]] bool ls_phrases_start(struct ls_phrases *phrases, const struct ls_batch *batch);
/* The phrases for a call chain, whose mappings become their twins. False when memory runs out. */
[[nodiscard]] bool ls_phrases_put_frames(struct ls_phrases *phrases, enum ls_phrase_kind kind,
                                         uint64_t fields, ls_frames *frames, struct ls_text *text);
/* Finds or makes a phrase. False when memory runs out. */
bool ls_phrases_fetch(struct ls_phrases *phrases, struct ls_phrase_key key,
                      struct ls_phrase *phrase);

static inline struct ls_phrase_key ls_phrase_key_of(struct ls_phrase_request request)
{
    uint64_t style = request.fields << LS_PHRASE_KIND_BITS | request.kind;
    return (struct ls_phrase_key){request.value, (uint64_t)request.id << 32 | style};
}

/* Where the phrase is if it is recent. */
static inline struct ls_phrase *ls_phrases_slot(struct ls_phrases *phrases,
                                                struct ls_phrase_key key)
{
    uint64_t hash = ls_hash_mix(ls_hash_mix(0, key.value), key.rest);
    return &phrases->recent[hash >> (64 - LS_RECENT_PHRASE_BITS)];
}

/* The first of the two loads that a phrase needs. A slot may straddle two lines. */
[[gnu::always_inline]] static inline void ls_phrases_prefetch_slot(struct ls_phrases *phrases,
                                                                   struct ls_phrase_request request)
{
    const struct ls_phrase *phrase = ls_phrases_slot(phrases, ls_phrase_key_of(request));
    __builtin_prefetch(&phrase->key);
    __builtin_prefetch(&phrase->length);
}

/* The second, once the slot has arrived. */
[[gnu::always_inline]] static inline void ls_phrases_prefetch_text(struct ls_phrases *phrases,
                                                                   struct ls_phrase_request request)
{
    const struct ls_phrase *phrase = ls_phrases_slot(phrases, ls_phrase_key_of(request));
    if (phrase->length) {
        __builtin_prefetch(phrases->bytes.bytes + phrase->offset);
        __builtin_prefetch(phrases->bytes.bytes + phrase->offset + phrase->length);
    }
}

__attribute__((always_inline)) static inline void
ls_phrases_put(struct ls_phrases *phrases, struct ls_phrase_request request, struct ls_text *text)
{
    struct ls_phrase_key key = ls_phrase_key_of(request);
    struct ls_phrase *phrase = ls_phrases_slot(phrases, key);
    if (LS_UNLIKELY(phrase->key.value != key.value || phrase->key.rest != key.rest) &&
        !ls_phrases_fetch(phrases, key, phrase)) {
        text->failed = true;
        return;
    }
    ls_text_blocks(text, phrases->bytes.bytes + phrase->offset, phrase->length);
}

static inline struct ls_phrase_request ls_code_request(const struct ls_phrases *phrases,
                                                       enum ls_phrase_kind kind, uint64_t fields,
                                                       const struct ls_batch *batch, size_t row)
{
    row = LS_MIN(row, batch->count - 1);
    return (struct ls_phrase_request){kind, batch->ip[row], phrases->code_map[row], fields};
}

/* The phrase for a row's instruction. A large program has more than the CPU's caches hold. */
__attribute__((always_inline)) static inline void
ls_phrases_put_code(struct ls_phrases *phrases, enum ls_phrase_kind kind, uint64_t fields,
                    const struct ls_batch *batch, size_t row, struct ls_text *text)
{
    ls_phrases_prefetch_slot(phrases, ls_code_request(phrases, kind, fields, batch, row + 6));
    ls_phrases_prefetch_text(phrases, ls_code_request(phrases, kind, fields, batch, row + 3));
    ls_phrases_put(phrases, ls_code_request(phrases, kind, fields, batch, row), text);
}
