/* A byte that picks the format and one that picks the core, then PEBS records or IBS registers. */
#include "harness.h"

#include "analysis/session.h"
#include "decode/ibs/access.h"
#include "decode/ibs/text.h"

enum {
    PEBS_FORMATS = LS_RAW_PEBS_ADAPTIVE - LS_RAW_PEBS1 + 1,
    IBS_UNITS = 2,
};

static struct ls_error *read_pebs(enum ls_raw_format format, uint8_t core, struct ls_cursor input)
{
    static const char *const cores[] = {
        nullptr,     "nehalem",    "sandybridge",    "haswell",       "skylakex",
        "icelakex",  "alderlake",  "sapphirerapids", "graniterapids", "diamondrapids",
        "lunarlake", "silvermont", "tremont",        "sierraforest",  "novalake",
    };
    return fuzz_decode((struct ls_session_options){
        .path = fuzz_file(input),
        .raw = format,
        .cpu_model = cores[core % LS_COUNT(cores)],
    });
}

static struct ls_error *read_ibs(enum ls_ibs_unit unit, uint8_t core, struct ls_cursor input)
{
    struct ls_ibs_event event = {unit, .family = 0x17 + core % 4, .model = core / 4};
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_ibs_put_registers(&text, &event, input);

    ls_auto_free struct ls_batch *batch = calloc(1, sizeof(*batch));
    LS_NEED(batch);
    batch->count = 1;
    batch->columns = UINT64_MAX;
    if (unit == LS_IBS_OP)
        ls_ibs_complete(&event, input, batch, 0);
    return nullptr;
}

struct ls_error *fuzz(struct ls_cursor input)
{
    unsigned format = ls_cursor_u8(&input) % (PEBS_FORMATS + IBS_UNITS);
    uint8_t core = ls_cursor_u8(&input);
    if (format < PEBS_FORMATS)
        return read_pebs(LS_RAW_PEBS1 + format, core, input);
    return read_ibs(LS_IBS_OP + format - PEBS_FORMATS, core, input);
}
