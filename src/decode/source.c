#include "decode/source.h"

#include "decode/ibs/registers.h"

static ls_decoder_open_fn *const openers[] = {
    ls_sample_decoder_open,
    ls_spe_decoder_open,
    ls_pebs_decoder_open,
};

struct ls_reader {
    const struct ls_source *source;
    size_t current; /* the decoder of the chunk being read */
    void *cursors[LS_COUNT(openers)];
    struct ls_batch batch;
    struct ls_locator locator;
};

static struct ls_error *add_decoder(struct ls_source *source, ls_decoder_open_fn *opener,
                                    const struct ls_decode_options *options)
{
    LS_NEED(LS_RESERVE(&source->decoders, 1));
    struct ls_decoder decoder = {};
    LS_TRY(opener(source->capture, source->timeline, options, &decoder));
    if (!decoder.ops)
        return nullptr;

    source->decoders.items[source->decoders.count++] = decoder;
    source->chunk_count += decoder.chunk_count;
    for (size_t i = 0; i < decoder.channel_count; i++) {
        LS_NEED(LS_PUSH(&source->channels, decoder.channels[i]));
        source->has_timers |= decoder.channels[i].weight_unit == LS_WEIGHT_NANOSECONDS;
    }
    return nullptr;
}

struct ls_error *ls_source_open(const struct ls_capture *capture,
                                const struct ls_timeline *timeline,
                                const struct ls_decode_options *options, struct ls_source **source)
{
    LS_AUTO(ls_source_cleanup) struct ls_source *opened = calloc(1, sizeof(*opened));
    LS_NEED(opened);
    opened->capture = capture;
    opened->timeline = timeline;
    for (size_t i = 0; i < LS_COUNT(openers); i++)
        LS_TRY(add_decoder(opened, openers[i], options));
    *source = LS_STEAL(opened);
    return nullptr;
}

void ls_source_destroy(struct ls_source *source)
{
    if (!source)
        return;
    LS_FOR_EACH(decoder, &source->decoders)
        decoder->ops->destroy(decoder->state);
    ls_vector_free(&source->decoders);
    ls_vector_free(&source->channels);
    free(source);
}

struct ls_losses ls_source_losses(const struct ls_source *source)
{
    struct ls_losses losses = ls_losses_recorded(source->capture);
    LS_FOR_EACH(decoder, &source->decoders)
        if (decoder->ops->count_losses)
            decoder->ops->count_losses(decoder->state, &losses);
    return losses;
}

void ls_source_warn_of_losses(const struct ls_source *source, const struct ls_log *log)
{
    struct ls_losses losses = ls_source_losses(source);
    ls_losses_warn(&losses, log);
}

struct ls_reader *ls_reader_create(const struct ls_source *source)
{
    struct ls_reader *reader = calloc(1, sizeof(*reader));
    if (!reader)
        return nullptr;
    reader->source = source;
    reader->batch.locator = &reader->locator;
    ls_locator_init(&reader->locator, source->timeline);
    return reader;
}

void ls_reader_destroy(struct ls_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < LS_COUNT(reader->cursors); i++)
        if (reader->cursors[i])
            reader->source->decoders.items[i].ops->destroy_cursor(reader->cursors[i]);
    free(reader);
}

struct ls_error *ls_reader_seek(struct ls_reader *reader, size_t chunk)
{
    const struct ls_decoder *decoder = reader->source->decoders.items;
    for (reader->current = 0; chunk >= decoder->chunk_count; reader->current++, decoder++)
        chunk -= decoder->chunk_count;

    void **cursor = &reader->cursors[reader->current];
    if (!*cursor)
        *cursor = decoder->ops->create_cursor(decoder->state);
    LS_NEED(*cursor);
    return decoder->ops->seek(*cursor, chunk);
}

struct ls_error *ls_reader_next(struct ls_reader *reader, uint64_t columns, struct ls_batch **batch)
{
    const struct ls_decoder *decoder = &reader->source->decoders.items[reader->current];
    uint64_t wanted = ls_columns_to_decode(columns);
    reader->batch.columns = wanted & decoder->columns;
    LS_TRY(decoder->ops->fill(reader->cursors[reader->current], &reader->batch));
    ls_batch_clear(&reader->batch, wanted & ~decoder->columns);
    ls_batch_locate(&reader->batch, columns);
    *batch = reader->batch.count ? &reader->batch : nullptr;
    return nullptr;
}

const char *ls_source_name(const struct ls_source *source, bool has_accesses)
{
    const struct ls_capture *capture = source->capture;
    const struct ls_machine *machine = &capture->machine;
    if (capture->auxtrace_type == LS_AUXTRACE_ARM_SPE)
        return "Arm SPE";
    if (source->has_timers)
        return "timer, with addresses from registers";
    if (capture->raw || (has_accesses && strstr(machine->cpuid, "GenuineIntel")))
        return "Intel PEBS";
    if (has_accesses && strstr(machine->cpuid, "AuthenticAMD"))
        return "AMD IBS";
    LS_FOR_EACH(event, &capture->events)
        if (ls_ibs_event_of(capture, event).unit)
            return "AMD IBS";
    if (has_accesses)
        return strstr(machine->arch, "ppc") ? "POWER marked events" : "memory samples";
    return "ordinary samples, with no data source";
}
