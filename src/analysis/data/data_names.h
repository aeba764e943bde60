/*
 * What an access touched: a global by its address, else an object by the type of the instruction's
 * operand, else only a mapping. A name is never a guess. Any thread may ask, passing its worker
 * number, and results last as long as the session does.
 */
#pragma once

#include "analysis/name_key.h"
#include "analysis/names.h"
#include "decode/batch.h"
#include "decode/data_src.h"
#include "symbols/type.h"

enum ls_storage {
    LS_STORAGE_UNKNOWN,
    LS_STORAGE_GLOBAL,
    LS_STORAGE_HEAP, /* private anonymous memory that is not known to be a stack */
    LS_STORAGE_STACK,
    LS_STORAGE_SHARED, /* between processes */
    LS_STORAGE_FILE,
    LS_STORAGE_KERNEL,
};

/* An access, as far as naming goes. */
struct ls_touch {
    uint64_t ip;
    uint64_t addr;
    uint32_t code_map;
    uint32_t data_map;
    uint16_t width; /* 0 when the hardware does not give it */
    bool is_store;
};

#define LS_TOUCH_COLUMNS                                                                           \
    (LS_COLUMN(IP) | LS_COLUMN(ADDR) | LS_COLUMN(CODE_MAP) | LS_COLUMN(DATA_MAP) |                 \
     LS_COLUMN(WIDTH) | LS_COLUMN(DATA_SRC))

/* Needs LS_TOUCH_COLUMNS. */
static inline struct ls_touch ls_touch_of(const struct ls_batch *batch, size_t row)
{
    return (struct ls_touch){
        batch->ip[row],       batch->addr[row],  batch->code_map[row],
        batch->data_map[row], batch->width[row], LS_SRC_GET(batch->data_src[row], OP) & LS_OP_STORE,
    };
}

enum {
    LS_DATA_STRIP = 16,
};

struct ls_datum {
    enum ls_storage storage;
    uint32_t file;              /* a global's file; otherwise the mapping's */
    const char *variable;       /* a global's name; nullptr for other data */
    const char *reached_by;     /* for other data, the local or the pointer, or nullptr */
    const struct ls_type *type; /* of the whole object, or nullptr */
    struct ls_source_line declared;
    /* These two hold if there is a variable or a type. */
    uint64_t offset;    /* of the access in the object */
    uint64_t size;      /* of the object */
    bool index_unknown; /* in an array of the object; `offset` is then as for element 0 */
    /* From the hardware, else from the instruction; 0 and false when neither tells. */
    uint16_t width;
    bool reads;
    bool writes;
    bool atomic;
    bool implicit; /* see ls_typed_operand */
};

struct ls_data_names;

/* Reads nothing until it is asked, and no instruction with `has_skid`. nullptr when memory runs
 * out.
 */
struct ls_data_names *ls_data_names_create(const struct ls_timeline *timeline,
                                           struct ls_names *names, unsigned threads, bool has_skid);
void ls_data_names_destroy(struct ls_data_names *data);

/* Cached by instruction and by global. */
struct ls_datum ls_data_find(struct ls_data_names *data, unsigned worker, struct ls_touch touch);
/* Makes the cache misses overlap, for up to LS_DATA_STRIP rows that are about to be named. */
void ls_data_prefetch(const struct ls_data_names *data, unsigned worker,
                      const struct ls_batch *batch, size_t first);

/*
 * Appends "shards[3].stats.hits", "table+0x40", "struct queue.head" or "[heap]". Without `indices`,
 * all the elements of an array have one name. The text is raw.
 */
void ls_datum_put(const struct ls_data_names *data, const struct ls_datum *datum, bool indices,
                  struct ls_text *text);
/* "global", "heap" and so on. */
const char *ls_storage_name(enum ls_storage storage);
