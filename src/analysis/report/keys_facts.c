/* The keys for what only some sources know of an operation: see decode/facts.h. */
#include "analysis/report/key.h"
#include "decode/data_src_text.h"

/* Defines fill_NAME and NAME_cell. */
#define FACT(name, value_of_row, put)                                                              \
    LS_KEY_FILL(fill_##name, value_of_row)                                                         \
    static struct ls_cell name##_cell(const struct ls_key_context *context,                        \
                                      const struct ls_key_value *value, struct ls_text *scratch)   \
    {                                                                                              \
        (void)context;                                                                             \
        put(scratch, value->parts[0]);                                                             \
        return ls_key_built(scratch);                                                              \
    }

FACT(simd, batch->simd[row], ls_put_simd)
FACT(issue, batch->issue_latency[row], ls_put_measured)
FACT(translation, batch->translation_latency[row], ls_put_measured)
FACT(privilege, batch->privilege[row], ls_put_privilege)
FACT(atomicity, batch->traits[row] & LS_ACCESS_ATOMICITY, ls_put_atomicity)
FACT(alignment, batch->traits[row] & LS_ACCESS_ALIGNMENT, ls_put_misalignment)
FACT(direction, batch->data_src[row] & LS_SRC(OP, LS_OP_LOAD | LS_OP_STORE), ls_src_put_direction)
FACT(size, batch->width[row], ls_put_size)
FACT(vector, batch->vector_bits[row], ls_put_size)

#define KEY(name, COLUMN, bits)                                                                    \
    LS_COLUMN(COLUMN), {bits}, fill_##name, nullptr, name##_cell, LS_STYLE_PLAIN,                  \
        .descending = true, .basis = LS_BY_FIRST_PART

const struct ls_key ls_fact_keys[] = {
    {"simd", "Simd   ", KEY(simd, SIMD, 5)},
    {"issue_lat", "Issue Latency", KEY(issue, ISSUE_LATENCY, 17)},
    {"xlat_lat", "Translation Latency", KEY(translation, TRANSLATION_LATENCY, 17)},
    {"el", "Exception Level", KEY(privilege, PRIVILEGE, 17)},
    {"atomic", "Atomic", KEY(atomicity, TRAITS, 8), .width = 19},
    {"misaligned", "Misaligned", KEY(alignment, TRAITS, 8)},
    {"vector_len", "Vector Length", KEY(vector, VECTOR_BITS, 32)},
    {"direction", "Direction", KEY(direction, DATA_SRC, LS_SRC_WIDTH_OP), .width = 10},
    {"width", "Width", KEY(size, WIDTH, 16)},
    {},
};
