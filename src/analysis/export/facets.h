/* The distinct values of each facet that one worker has met, and the cells that follow from them.
 */
#pragma once

#include "analysis/export/columns.h"
#include "analysis/session.h"
#include "base/intern.h"

struct ls_task_facet {
    int32_t cpu;
    int32_t pid;
    int32_t tid;
    uint32_t comm;
    uint64_t event;
};

struct ls_code_facet {
    uint64_t ip;
    uint64_t mapping;
};

struct ls_data_facet {
    const struct ls_type *type;
    const char *variable;
    uint64_t offset; /* as in element 0 of each array */
    uint32_t file;   /* that defines the name; with no name, the mapping's */
    uint16_t width;
    uint16_t storage;
};

struct ls_operation_facet {
    uint64_t data_src;
    uint64_t page_size;
    uint32_t privilege;
    uint32_t vector_bits;
    uint32_t has_address;
    uint16_t traits;
    uint16_t simd;
};

struct ls_facets {
    struct ls_session *session;
    const char *host; /* may be nullptr */
    unsigned worker;
    bool is_printable;                         /* texts are as ls_text_printable makes them */
    struct ls_hash keys[LS_FACETS];            /* an entry's index is its id */
    size_t described[LS_FACETS];               /* the keys that have their cells */
    LS_VECTOR(uint64_t) cells[LS_OUT_COLUMNS]; /* by the id in the column's facet */
    struct ls_interner texts;
    struct ls_text scratch; /* `failed` tells that memory ran out, here or elsewhere */
};

void ls_facets_init(struct ls_facets *facets, struct ls_session *session, const char *host,
                    unsigned worker);
/* Also leaves them empty, and fit for more use. */
void ls_facets_free(struct ls_facets *facets);

/* Gives a key's id. False when memory runs out. */
[[nodiscard]] static inline bool ls_facets_add(struct ls_facets *facets, enum ls_facet facet,
                                               const void *key, uint32_t *id)
{
    const void *entry = ls_hash_put(&facets->keys[facet], key);
    if (entry)
        *id = (uint32_t)ls_hash_index(&facets->keys[facet], entry);
    return entry;
}

/* Of an access that touches memory. Sets its `data_offset` cell only if that is not null. */
struct ls_data_facet ls_data_facet_of(const struct ls_facets *facets, struct ls_touch touch,
                                      uint64_t *data_offset);

/* Works out the cells of the keys that were added since the last call. False when memory runs out.
 */
[[nodiscard]] bool ls_facets_describe(struct ls_facets *facets);

/* The cell for any text. nullptr and the empty string give null. */
uint64_t ls_text_cell(struct ls_facets *facets, const char *string);

/* What a text cell that is not null holds. It is valid UTF-8, and equal texts have equal cells. */
static inline const struct ls_interned *ls_facets_text(const struct ls_facets *facets,
                                                       uint64_t cell)
{
    return ls_interned(&facets->texts, (uint32_t)(cell - 1));
}

/* The cell for a number that has LS_MEASURED above it. */
static inline uint64_t ls_measured_cell(uint32_t value)
{
    return value ? value % LS_MEASURED : LS_ABSENT;
}
