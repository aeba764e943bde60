#include "decode/dump.h"

#include "base/inert.h"
#include "decode/dump/parts.h"
#include "decode/dump/traces.h"
#include "decode/ibs/text.h"

#include <inttypes.h>

enum {
    BYTES_IN_A_LINE = 16,
};

struct dumped_event {
    struct ls_sample_layout layout;
    struct ls_ibs_event ibs;
};

struct dump {
    const struct ls_capture *capture;
    struct ls_text *text;
    ls_drain_fn *drain;
    void *context; /* for `drain` */
    struct dumped_event *events;
    uint64_t sample_type; /* of all events together */
};

static void put_bytes(const uint8_t *bytes, size_t size, struct ls_text *text)
{
    ls_text_printf(text, ".\n. ... raw event: size %zu bytes\n", size);
    for (size_t at = 0; at < size; at += BYTES_IN_A_LINE) {
        size_t count = LS_MIN(size - at, BYTES_IN_A_LINE);
        ls_text_put(text, ".  ");
        ls_text_hex(text, at, 4, '0');
        ls_text_put(text, ": ");
        for (size_t i = at; i < at + count; i++) {
            ls_text_char(text, ' ');
            ls_text_hex(text, bytes[i], 2, '0');
        }
        ls_text_repeat(text, ' ', (ptrdiff_t)(2 + 3 * (BYTES_IN_A_LINE - count)));
        for (size_t i = at; i < at + count; i++)
            ls_text_char(text, (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.'));
        ls_text_repeat(text, ' ', (ptrdiff_t)(BYTES_IN_A_LINE - count));
        ls_text_char(text, '\n');
    }
    ls_text_char(text, '\n');
}

static void put_moment(const struct dump *dump, uint64_t cpu, uint64_t time)
{
    if (dump->sample_type & LS_SAMPLE_CPU)
        ls_text_printf(dump->text, "%" PRIu32 " ", (uint32_t)cpu);
    if (dump->sample_type & LS_SAMPLE_TIME)
        ls_text_printf(dump->text, "%" PRIu64 " ", time);
}

static void put_name(const struct ls_raw_record *raw, struct ls_text *text)
{
    const char *name = ls_record_name(raw->header.type);
    ls_text_printf(text, "%#" PRIx64 " [%#x]: PERF_RECORD_%s", raw->record.position,
                   raw->header.size, name ? name : "UNKNOWN");
}

/* nullptr if the sample names no event, or is too short for its fields. */
static const struct dumped_event *read_sample(const struct dump *dump,
                                              const struct ls_record *record,
                                              struct ls_dumped_sample *sample)
{
    const struct ls_capture *capture = dump->capture;
    const struct ls_field_place *id = &dump->events[0].layout.fields[LS_FIELD_ID];
    struct ls_cursor body = ls_record_cursor(capture, record);
    ls_cursor_take(&body, id->offset);
    int index = ls_capture_event_of(capture, ls_cursor_u64(&body) & id->mask);
    if (index < 0)
        return nullptr;
    sample->layout = &dump->events[index].layout;
    if (!ls_sample_split(sample->layout, ls_record_cursor(capture, record), &sample->parts))
        return nullptr;
    for (int field = 0; field < LS_FIELDS; field++) {
        const struct ls_field_place *place = &sample->layout->fields[field];
        sample->fields[field] =
            place->mask ? ls_sample_field(place, sample->parts.runs[place->run], capture->swap)
                        : place->absent;
    }
    return &dump->events[index];
}

static void put_sample(const struct dump *dump, const struct ls_raw_record *raw)
{
    struct ls_text *text = dump->text;
    struct ls_dumped_sample sample = {.misc = raw->header.misc};
    const struct dumped_event *event = read_sample(dump, &raw->record, &sample);
    if (!event) {
        put_name(raw, text);
        ls_text_put(text, ": malformed\n");
        return;
    }
    ls_ibs_put_registers(text, &event->ibs, sample.parts.raw);
    put_moment(dump, sample.fields[LS_FIELD_CPU], sample.fields[LS_FIELD_TIME]);
    put_name(raw, text);
    ls_sample_put_fields(&sample, text);
}

static struct ls_error *put_record(void *context, const struct ls_raw_record *raw)
{
    const struct dump *dump = context;
    struct ls_text *text = dump->text;
    ls_text_char(text, '\n');
    LS_PUT_LINE(text, "%#" PRIx64 "@%s [%#x]: event: %" PRIu32, raw->record.position,
                dump->capture->path, raw->header.size, raw->header.type);
    put_bytes(raw->bytes, raw->header.size, text);
    if (raw->header.type == LS_RECORD_SAMPLE) {
        put_sample(dump, raw);
    } else {
        if (raw->header.type < LS_RECORD_ATTR)
            put_moment(dump, raw->record.cpu, raw->time);
        put_name(raw, text);
        ls_record_put_fields(dump->capture, &raw->record, text);
    }
    if (raw->header.type == LS_RECORD_AUXTRACE)
        LS_TRY(ls_trace_dump(dump->capture, &raw->trace, text, dump->drain, dump->context));
    return dump->drain(dump->context);
}

struct ls_error *ls_dump(const struct ls_capture *capture, struct ls_text *text, ls_drain_fn *drain,
                         void *context)
{
    if (ls_raw_is_pebs(capture->raw))
        return ls_pebs_dump(capture, text, drain, context);
    if (capture->raw)
        return ls_trace_dump(capture, capture->aux_buffers.items, text, drain, context);

    ls_auto_free struct dumped_event *events = calloc(capture->events.count, sizeof(*events));
    LS_NEED(events);
    struct dump dump = {capture, text, drain, context, events};
    for (size_t i = 0; i < capture->events.count; i++) {
        const struct ls_event *event = &capture->events.items[i];
        events[i] = (struct dumped_event){ls_sample_layout_of(&event->attr, capture->swap),
                                          ls_ibs_event_of(capture, event)};
        dump.sample_type |= event->attr.sample_type;
    }
    LS_FOR_EACH(stretch, &capture->stretches)
        LS_TRY(ls_raw_records_visit(capture, *stretch, put_record, &dump));
    return nullptr;
}
