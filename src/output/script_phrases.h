/* The pieces of `script`'s text that are slow to make and come up again, kept by each worker. */
#pragma once

#include "analysis/activations.h"
#include "analysis/session.h"
#include "output/script_fields.h"

enum {
    LS_SCRIPT_WIDE = 16, /* the width of most fields */
};

enum ls_phrase_kind {
    LS_PHRASE_TASK, /* the value is a pid above a tid, and the id a comm */
    LS_PHRASE_TASK_UNPADDED,
    LS_PHRASE_DATA_SRC,
    LS_PHRASE_PLACE, /* the value is an address, and the id its mapping */
    LS_PHRASE_FRAME, /* the same, as whole lines of a call chain */
    LS_PHRASE_FRAME_WITH_INLINES,
    LS_PHRASE_KIND_BITS = 3,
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
};

struct ls_phrases ls_phrases_of(const struct ls_session *session, unsigned worker);
void ls_phrases_free(struct ls_phrases *phrases);
/* NULL when memory runs out. */
const struct ls_phrase *ls_phrases_learn(struct ls_phrases *phrases, struct ls_phrase_key key,
                                         const struct ls_phrase_request *request);

static inline void ls_phrases_put(struct ls_phrases *phrases, struct ls_phrase_request request,
                                  struct ls_text *text)
{
    struct ls_phrase_key key = {
        request.value,
        (uint64_t)request.id << 32 | request.fields << LS_PHRASE_KIND_BITS | request.kind,
    };
    const struct ls_phrase *phrase = ls_hash_find(&phrases->known, &key);
    if (LS_UNLIKELY(!phrase))
        phrase = ls_phrases_learn(phrases, key, &request);
    if (phrase)
        ls_text_bytes(text, phrases->bytes.bytes + phrase->offset, phrase->length);
    else
        text->failed = true;
}
