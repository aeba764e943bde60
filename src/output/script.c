#include "output/script.h"

#include "analysis/merge.h"
#include "output/script_line.h"

/* An item of the merge is one of these before the text of each sample that an access makes. */
struct sample_header {
    uint32_t length;
    uint32_t gap_offset;
    uint32_t gap_width;
};

struct script {
    struct ls_session *session;
    LS_VECTOR(struct ls_script_layout) layouts; /* of the channels that print anything */
    struct ls_script_printer *printers;         /* by worker */
    struct ls_sink *sink;
    size_t gap_width;
};

static void free_script(struct script *script)
{
    LS_FOR_EACH(layout, &script->layouts)
        ls_script_layout_free(layout);
    ls_vector_free(&script->layouts);
    for (unsigned i = 0; script->printers && i < script->session->threads; i++)
        ls_script_printer_free(&script->printers[i]);
    free(script->printers);
}

static void encode(void *context, unsigned worker, const struct ls_batch *batch, size_t row,
                   struct ls_text *items)
{
    const struct script *script = context;
    LS_FOR_EACH(layout, &script->layouts) {
        if (!ls_channel_holds(layout->channel, batch, row) ||
            !ls_text_extend(items, sizeof(struct sample_header)))
            continue;
        size_t start = items->length;
        struct ls_script_gap gap =
            ls_script_put_sample(&script->printers[worker], layout, batch, row, items);
        struct sample_header header = {
            (uint32_t)(items->length - start),
            (uint32_t)(gap.offset - start),
            (uint32_t)gap.width,
        };
        memcpy(items->bytes + start - sizeof(header), &header, sizeof(header));
    }
}

static struct ls_error *emit(void *context, const char *item, size_t length)
{
    struct script *script = context;
    struct ls_text *text = &script->sink->text;
    for (const char *end = item + length; item < end;) {
        struct sample_header header;
        memcpy(&header, item, sizeof(header));
        item += sizeof(header);
        if (header.gap_width) {
            if (header.gap_width > script->gap_width)
                script->gap_width = header.gap_width;
            ls_text_bytes(text, item, header.gap_offset);
            ls_text_repeat(text, ' ', (ptrdiff_t)(script->gap_width - header.gap_width));
        }
        ls_text_bytes(text, item + header.gap_offset, header.length - header.gap_offset);
        item += header.length;
    }
    return ls_sink_drain(script->sink);
}

static int widest_event_name(const struct ls_source *source)
{
    size_t width = 0;
    LS_FOR_EACH(channel, &source->channels)
        width = LS_MAX(width, strlen(channel->name));
    return (int)width;
}

static struct ls_error *make_layouts(struct script *script, const struct ls_script_options *options)
{
    const struct ls_source *source = script->session->source;
    ls_auto_free uint64_t *fields = calloc(source->channels.count + 1, sizeof(*fields));
    LS_NEED(fields);
    LS_TRY(ls_script_choose_fields(&options->fields, source, !options->hide_call_chains,
                                   &script->session->log, fields));

    struct ls_script_layout layout = {
        .event_width = widest_event_name(source),
        .nanoseconds = options->nanoseconds,
        .call_chains = !options->hide_call_chains,
        .inlines = options->inlines,
        .max_stack = options->max_stack,
    };
    for (size_t i = 0; i < source->channels.count; i++) {
        layout.channel = &source->channels.items[i];
        layout.fields = fields[i];
        if (layout.fields)
            LS_NEED(LS_PUSH(&script->layouts, layout));
    }
    bool call_chains = false;
    LS_FOR_EACH(each, &script->layouts) {
        LS_NEED(ls_script_layout_finish(each, source->capture));
        call_chains |= each->call_chains;
    }
    if (call_chains)
        ls_warn_of_partial_chains(source->capture, &script->session->log);
    return NULL;
}

struct ls_error *ls_script_write(struct ls_session *session,
                                 const struct ls_script_options *options, struct ls_sink *sink)
{
    LS_AUTO(free_script) struct script script = {.session = session, .sink = sink};
    LS_TRY(make_layouts(&script, options));
    LS_NEED(script.printers = calloc(session->threads, sizeof(*script.printers)));
    for (unsigned i = 0; i < session->threads; i++)
        ls_phrases_init(&script.printers[i].phrases, session, i);

    struct ls_ordered_pass pass = {
        .stage = "Writing samples",
        .columns = LS_COLUMN(EVENT) | LS_COLUMN(GROUPS),
        .encode = encode,
        .emit = emit,
        .context = &script,
    };
    LS_FOR_EACH(layout, &script.layouts)
        pass.columns |= layout->columns;
    return ls_session_scan_in_order(session, &pass);
}
