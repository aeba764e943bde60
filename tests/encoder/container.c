#include "container.h"

#include "events.h"
#include "forms.h"
#include "sections.h"

enum {
    HEADER_BYTES = 104,
    SECTION_BYTES = 16,
};

size_t begin_record(struct ls_text *out, uint32_t type, unsigned misc)
{
    size_t start = out->length;
    put32(out, type);
    put16(out, misc);
    put16(out, 0);
    return start;
}

void end_record(struct ls_text *out, size_t start)
{
    if (out->length - start > UINT16_MAX)
        fail(nullptr, "a record is longer than %d bytes", UINT16_MAX);
    store(out->bytes + start + 6, out->length - start, 2);
}

void put_round(struct encoder *encoder)
{
    end_record(&encoder->data, begin_record(&encoder->data, LS_RECORD_FINISHED_ROUND, 0));
}

void round_directive(struct encoder *encoder, struct line *)
{
    put_round(encoder);
}

void record_directive(struct encoder *encoder, struct line *line)
{
    uint32_t type = (uint32_t)parse_number(line, line_required(line, "type"));
    size_t start = begin_record(&encoder->data, type, (unsigned)line_number(line, "misc", 0));
    line_hex(line, "hex", &encoder->data);
    if (type < LS_RECORD_ATTR && type != LS_RECORD_SAMPLE)
        put_sample_id(encoder, line_origin(encoder, line));
    end_record(&encoder->data, start);
}

static uint64_t attr_entry_size(const struct encoder *encoder)
{
    return encoder->events.items[0].attr_size + SECTION_BYTES;
}

static uint64_t attrs_offset(const struct encoder *encoder)
{
    return HEADER_BYTES + encoder->events.count * sizeof(uint64_t);
}

static uint64_t data_offset(const struct encoder *encoder)
{
    return attrs_offset(encoder) + encoder->events.count * attr_entry_size(encoder);
}

/* The header, each event's id, and the attributes. */
static void put_head(const struct encoder *encoder, uint64_t features, struct ls_text *out)
{
    put64(out, MAGIC);
    put64(out, HEADER_BYTES);
    put64(out, attr_entry_size(encoder));
    put64(out, attrs_offset(encoder));
    put64(out, data_offset(encoder) - attrs_offset(encoder));
    put64(out, data_offset(encoder));
    put64(out, encoder->data.length);
    put_zeros(out, SECTION_BYTES);
    if (encoder->machine.long_is_32_bits) {
        put32(out, features);
        put32(out, features >> 32);
    } else {
        put64(out, features);
    }
    put_zeros(out, HEADER_BYTES - out->length);

    LS_FOR_EACH(event, &encoder->events)
        put64(out, event->id);
    for (size_t i = 0; i < encoder->events.count; i++) {
        put_attr(out, &encoder->events.items[i]);
        put64(out, HEADER_BYTES + i * sizeof(uint64_t));
        put64(out, sizeof(uint64_t));
    }
}

/* The table of features, then their sections. */
static void put_tail(const struct encoder *encoder, uint64_t features, struct ls_text *out)
{
    uint64_t base = data_offset(encoder) + encoder->data.length;
    put_zeros(out, (size_t)__builtin_popcountll(features) * SECTION_BYTES);
    for (size_t entry = 0; features; features &= features - 1, entry += SECTION_BYTES) {
        size_t start = out->length;
        put_feature(encoder, __builtin_ctzll(features), out);
        store(out->bytes + entry, base + start, 8);
        store(out->bytes + entry + 8, out->length - start, 8);
    }
}

static void write_text(const struct ls_text *text, FILE *file)
{
    NEED(!text->failed);
    if (text->length)
        fwrite(text->bytes, 1, text->length, file);
}

void write_capture(struct encoder *encoder, FILE *file)
{
    LS_FOR_EACH(place, &encoder->spe.index)
        place->offset += data_offset(encoder);
    uint64_t features = present_features(encoder);
    LS_AUTO(ls_text_free) struct ls_text head = {};
    LS_AUTO(ls_text_free) struct ls_text tail = {};
    if (encoder->form == FORM_ZSTD)
        compress_data(encoder);
    if (encoder->form == FORM_PIPE) {
        put_pipe_head(encoder, features, &head);
    } else {
        put_head(encoder, features, &head);
        put_tail(encoder, features, &tail);
    }
    write_text(&head, file);
    write_text(&encoder->data, file);
    write_text(&tail, file);
}
