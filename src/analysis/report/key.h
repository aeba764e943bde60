/*
 * Sort keys. A key turns each access into a few integers, and accesses that agree in all of them
 * make one row. To add a key, write its functions and give it a line in a list of keys.
 */
#pragma once

#include "analysis/activations.h"
#include "analysis/report/labels.h"
#include "analysis/report/report.h"

enum {
    LS_KEY_PARTS = 2,
    LS_ADDRESS_DIGITS = 16,
    LS_UNNAMED_WIDTH = 22, /* of "[.] 0x" and an address */
};

/*
 * A row's first access. perf takes from it whatever a cell shows that the key does not fix. A
 * member is valid if its column was read, which a key's `columns` see to.
 */
struct ls_witness {
    uint64_t when;
    union {
        uint64_t order;
        uint64_t *heir; /* once `merged`: the row that took over this one's sums */
    };
    uint64_t ip;
    uint64_t addr;
    uint64_t data_src;
    uint32_t code_map;
    uint32_t data_map; /* as ls_batch_data_map_in_mode gives it */
    uint32_t thread;
    int32_t tid;
    uint8_t mode;
    uint8_t member;   /* of the table's events; an earlier one's access counts as earlier */
    bool sums_leaves; /* the row was made for a branch of a hierarchy */
    bool merged;
    uint16_t place;         /* 0, or for a caller, its place on the access's chain, from 1 */
    uint16_t longest_chain; /* of all the row's accesses, under ls_plan.children */
};

/* Fills the members that do not decide which access is the first. */
void ls_witness_complete(const struct ls_batch *batch, size_t row, struct ls_witness *witness);

struct ls_key_context {
    struct ls_session *session;
    const struct ls_report_options *options;
    struct ls_labels *labels;
    unsigned worker;
    size_t widest; /* for `measure`: the widest so far, below which it need not be exact */
};

/* One key of one row. */
struct ls_key_value {
    uint64_t parts[LS_KEY_PARTS];
    const struct ls_witness *first;
    uint64_t samples;
};

/* Where a sample was taken, or one of the functions on its call chain. */
struct ls_code {
    uint32_t mapping;
    uint64_t address;
    const struct ls_activation *caller; /* nullptr for the sample itself */
};

typedef uint64_t ls_key_column[LS_BATCH_ROWS];

/* What alone decides a key's cell. */
enum ls_cell_basis {
    LS_BY_ROW, /* anything in it may count */
    LS_BY_FIRST_PART,
    LS_BY_DATA_SOURCE, /* the witness's */
};

struct ls_key {
    const char *name;
    const char *title;
    uint64_t columns;
    uint8_t bits[LS_KEY_PARTS]; /* of each part; 0 after the last */
    /*
     * Gives each row of the batch its parts, cut to `bits` later. False when memory runs out.
     * Without it, `of_code` is asked once for each instruction; of two parts, the first must then
     * fit a byte.
     */
    bool (*fill)(const struct ls_key_context *context, const struct ls_batch *batch,
                 ls_key_column *parts);
    /* Negative if `a` comes first. Without it, rows go by their parts. */
    int (*compare)(const struct ls_key_context *context, const struct ls_key_value *a,
                   const struct ls_key_value *b);
    struct ls_cell (*cell)(const struct ls_key_context *context, const struct ls_key_value *value,
                           struct ls_text *scratch);
    enum ls_report_style style;
    int width; /* the least */
    /* Optional: the width that perf makes room for. */
    size_t (*measure)(const struct ls_key_context *context, const struct ls_key_value *value);
    /* For a key in which a caller's row differs from the sample's. False when memory runs out. */
    bool (*of_code)(const struct ls_key_context *context, const struct ls_code *code,
                    uint64_t *parts);
    enum ls_cell_basis basis;
    bool descending;
    bool is_address; /* breaks ties before other keys do */
    const char *x86_title;
    const char *power_title;
    bool needs_x86_or_power; /* on other machines, -s passes over it */
};

/* Each list ends with a key that has no name. */
extern const struct ls_key ls_task_keys[];
extern const struct ls_key ls_code_keys[];
extern const struct ls_key ls_sample_keys[];
extern const struct ls_key ls_data_keys[];
extern const struct ls_key ls_memory_keys[];
extern const struct ls_key ls_fact_keys[];
/* All of them, in the order in which an abbreviation is tried, up to nullptr. */
extern const struct ls_key *const ls_key_lists[];

/* Defines a fill function for a key of one part; `value` may use `context`, `batch` and `row`. */
#define LS_KEY_FILL(function, value)                                                               \
    static bool function(const struct ls_key_context *context, const struct ls_batch *batch,       \
                         ls_key_column *parts)                                                     \
    {                                                                                              \
        (void)context;                                                                             \
        for (size_t row = 0, count = batch->count; row < count; row++)                             \
            parts[0][row] = (value);                                                               \
        return true;                                                                               \
    }

static inline struct ls_cell ls_key_text(const char *bytes, size_t length)
{
    return (struct ls_cell){.kind = LS_CELL_TEXT, .text = {bytes, length}};
}

static inline struct ls_cell ls_key_built(const struct ls_text *scratch)
{
    return ls_key_text(scratch->length ? scratch->bytes : "", scratch->length);
}

static inline struct ls_name ls_key_name(const struct ls_key_context *context, uint32_t mapping,
                                         uint64_t address)
{
    return ls_names_find(context->session->names, context->worker, mapping, address);
}

/* What the keys for code and those for data share. */

/* The letter that perf puts in brackets before a symbol. */
char ls_key_level(unsigned mode);
/* "[k] 0x..." */
void ls_key_put_address(struct ls_text *text, char level, uint64_t address);
/* "[k] function", "[.] variable+0x8", or else the address. */
struct ls_cell ls_key_symbol(const struct ls_key_context *context, char level,
                             const struct ls_name *name, uint64_t address, struct ls_text *scratch);
/* The width of that for a key that tells addresses apart. */
size_t ls_key_address_width(const struct ls_key_context *context, uint32_t mapping,
                            uint64_t address);
/* The width of a file's name. perf leaves room for an address too if something `is_unknown`. */
size_t ls_key_file_width(const struct ls_key_context *context, uint64_t label, bool is_unknown);
/* For keys whose first part is a label. Label 0 comes last. */
int ls_key_compare_labels(const struct ls_key_context *context, const struct ls_key_value *a,
                          const struct ls_key_value *b);
size_t ls_key_label_width(const struct ls_key_context *context, const struct ls_key_value *value);
struct ls_cell ls_key_label_cell(const struct ls_key_context *context,
                                 const struct ls_key_value *value, struct ls_text *scratch);
struct ls_cell ls_key_page_size_cell(const struct ls_key_context *context,
                                     const struct ls_key_value *value, struct ls_text *scratch);
