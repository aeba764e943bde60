#include "output/script.h"

#include "output/script_line.h"

struct script {
    struct ls_session *session;
    LS_VECTOR(struct ls_script_layout) layouts; /* of the channels that print anything */
    struct ls_script_printer *printers;         /* by worker */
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

static void format(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage)
{
    const struct script *script = context;
    ls_script_put_batch(&script->printers[worker], script->layouts.items, script->layouts.count,
                        batch, passage);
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
    LS_TRY(ls_script_choose_fields(&options->fields, script->session, !options->hide_call_chains,
                                   fields));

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
    return nullptr;
}

struct ls_error *ls_script_write(struct ls_session *session,
                                 const struct ls_script_options *options, struct ls_sink *sink)
{
    LS_AUTO(free_script) struct script script = {.session = session};
    LS_TRY(make_layouts(&script, options));
    LS_NEED(script.printers = calloc(session->threads, sizeof(*script.printers)));
    for (unsigned i = 0; i < session->threads; i++)
        ls_phrases_init(&script.printers[i].phrases, session, i);

    struct ls_time_order order = {
        .stage = "Writing samples",
        .columns = LS_COLUMN(EVENT) | LS_COLUMN(GROUPS),
        .format = format,
        .context = &script,
    };
    LS_FOR_EACH(layout, &script.layouts)
        order.columns |= layout->columns;
    return ls_time_order_write(session, &order, sink);
}
