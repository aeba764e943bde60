/* The keys that say when an access was made, and how long it took. */
#include "analysis/report/key.h"
#include "base/time_units.h"
#include "decode/transaction.h"

enum {
    NO_LATENCY = 0x1ffff, /* of a timer sample; it fits the narrowest key */
};

static uint64_t latency_of(const struct ls_key_context *context, uint16_t event, uint64_t weight)
{
    return ls_event_weighs_time(context->session->source, event) ? NO_LATENCY : weight;
}

LS_KEY_FILL(fill_weight, latency_of(context, batch->event[row], batch->weight[row]))
LS_KEY_FILL(fill_weight2, latency_of(context, batch->event[row], batch->weight2[row]))
LS_KEY_FILL(fill_weight3, latency_of(context, batch->event[row], batch->weight3[row]))

static struct ls_cell latency_cell(const struct ls_key_context *context, uint64_t latency,
                                   uint64_t samples)
{
    if (context->session->source->has_timers && latency == NO_LATENCY)
        return ls_key_text("N/A", strlen("N/A"));
    return (struct ls_cell){.kind = LS_CELL_COUNT, .count = latency * samples};
}

static struct ls_cell each_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *)
{
    return latency_cell(context, value->parts[0], 1);
}

static struct ls_cell all_cell(const struct ls_key_context *context,
                               const struct ls_key_value *value, struct ls_text *)
{
    return latency_cell(context, value->parts[0], value->samples);
}

LS_KEY_FILL(fill_transaction, batch->transaction[row])

static struct ls_cell transaction_cell(const struct ls_key_context *,
                                       const struct ls_key_value *value, struct ls_text *scratch)
{
    ls_put_transaction(scratch, value->parts[0]);
    return ls_key_built(scratch);
}

static uint64_t round_down(uint64_t time, uint64_t quantum)
{
    return quantum ? time - time % quantum : time;
}

LS_KEY_FILL(fill_time, round_down(batch->time[row], context->options->time_quantum))

static struct ls_cell time_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    uint64_t fraction = value->parts[0] % LS_SECOND;
    ls_text_unsigned(scratch, value->parts[0] / LS_SECOND, 0, ' ');
    ls_text_char(scratch, '.');
    if (context->options->nanoseconds)
        ls_text_unsigned(scratch, fraction, 9, '0');
    else
        ls_text_unsigned(scratch, fraction / LS_MICROSECOND, 6, '0');
    return ls_key_built(scratch);
}

static size_t measure_time(const struct ls_key_context *context, const struct ls_key_value *)
{
    return context->options->nanoseconds ? 16 : 12;
}

#define EACH .descending = true, .basis = LS_BY_FIRST_PART
#define WEIGHT(cell) LS_COLUMN(WEIGHT), {64}, fill_weight, nullptr, cell, LS_STYLE_PADDED, 12
#define WEIGHT2(cell) LS_COLUMN(WEIGHT2), {17}, fill_weight2, nullptr, cell, LS_STYLE_PADDED, 13
#define WEIGHT3(cell) LS_COLUMN(WEIGHT3), {17}, fill_weight3, nullptr, cell, LS_STYLE_PADDED, 13

/* clang-format off */
const struct ls_key ls_sample_keys[] = {
    {"local_weight", "Local Weight", WEIGHT(each_cell), EACH},
    {"weight", "Weight", WEIGHT(all_cell), .descending = true},
    {"transaction", "Transaction                ", LS_COLUMN(TRANSACTION), {64}, fill_transaction,
     nullptr, transaction_cell, LS_STYLE_PADDED, 32, .descending = true},
    {"time", "Time", LS_COLUMN(TIME), {64}, fill_time, nullptr, time_cell, LS_STYLE_CLIPPED,
     .measure = measure_time, .basis = LS_BY_FIRST_PART},
    {"local_ins_lat", "Local INSTR Latency", WEIGHT2(each_cell), EACH,
     .power_title = "Finish Cyc"},
    {"ins_lat", "INSTR Latency", WEIGHT2(all_cell), .descending = true,
     .power_title = "Global Finish_cyc"},
    {"local_p_stage_cyc", "Local Pipeline Stage Cycle", WEIGHT3(each_cell), EACH,
     .x86_title = "Local Retire Latency", .power_title = "Dispatch Cyc",
     .needs_x86_or_power = true},
    {"p_stage_cyc", "Pipeline Stage Cycle", WEIGHT3(all_cell), .descending = true,
     .x86_title = "Retire Latency", .power_title = "Global Dispatch_cyc",
     .needs_x86_or_power = true},
    {"local_retire_lat", "Local Pipeline Stage Cycle", WEIGHT3(each_cell), EACH},
    {"retire_lat", "Pipeline Stage Cycle", WEIGHT3(all_cell), .descending = true},
    {},
};
/* clang-format on */
