#include "analysis/call_steps.h"

struct ls_call_steps ls_call_steps_of(struct ls_session *session,
                                      const struct ls_call_options *options, unsigned worker)
{
    return (struct ls_call_steps){
        .session = session,
        .options = options,
        .worker = worker,
        .steps = ls_hash_of(sizeof(struct ls_call_step_key), sizeof(struct ls_call_step)),
    };
}

void ls_call_steps_free(struct ls_call_steps *steps)
{
    ls_hash_free(&steps->steps);
    free(steps->runs);
    ls_vector_free(&steps->ids);
    ls_interner_free(&steps->labels);
    ls_activations_free(&steps->activations);
    ls_text_free(&steps->scratch);
}

static void put_label(struct ls_text *text, enum ls_call_key key, const struct ls_frame *frame,
                      const struct ls_name *name, const struct ls_activation *activation)
{
    if (!activation->function) {
        ls_text_put(text, frame->address ? "0x" : "");
        ls_text_hex(text, frame->address, 0, ' ');
        return;
    }
    ls_text_put(text, activation->function);
    if (activation->line.path) {
        ls_text_printf(text, " %s:%u", basename(activation->line.path), activation->line.line);
    } else if (key == LS_CALLS_BY_ADDRESS && !activation->inlined) {
        ls_text_put(text, " +");
        ls_text_unsigned(text, name->offset, 0, ' ');
    } else if (key != LS_CALLS_BY_FUNCTION) {
        ls_text_put(text, " ??:0");
    }
    if (activation->inlined)
        ls_text_put(text, " (inlined)");
}

static bool add_step(struct ls_call_steps *steps, const struct ls_frame *frame,
                     const struct ls_name *name, struct ls_activation activation)
{
    enum ls_call_key by = steps->options->key;
    if (by == LS_CALLS_BY_FUNCTION)
        activation.line.path = nullptr;
    struct ls_text *text = &steps->scratch;
    text->length = 0;
    put_label(text, by, frame, name, &activation);

    struct ls_call_step_key key = {};
    if (text->failed || !ls_intern(&steps->labels, text->bytes, text->length, &key.label_id))
        return false;
    bool by_address = by == LS_CALLS_BY_ADDRESS || !activation.function;
    bool by_text = !by_address && (by == LS_CALLS_BY_SRCLINE || activation.inlined);
    if (!by_text) {
        key.address = by_address ? frame->address : name->map_address - name->offset;
        key.file = steps->session->timeline->mappings.items[frame->mapping].file;
    }

    struct ls_call_step *step = ls_hash_put(&steps->steps, &key);
    if (!step)
        return false;
    step->label = step->rank_text = ls_interned(&steps->labels, key.label_id)->bytes;
    if (by == LS_CALLS_BY_SRCLINE && activation.function)
        step->rank_text += strlen(activation.function);
    step->ranks_by_text = by_text;
    return LS_PUSH(&steps->ids, (uint32_t)ls_hash_index(&steps->steps, step));
}

/* Adds a frame's steps to `ids`, in the graph's order. */
static bool name_frame(struct ls_call_steps *steps, const struct ls_frame *frame)
{
    struct ls_names *names = steps->session->names;
    struct ls_name name = ls_names_find(names, steps->worker, frame->mapping, frame->address);
    if (!name.id && steps->options->hide_unresolved)
        return true;

    struct ls_activations *running = &steps->activations;
    if (!ls_activations_find(running, names, steps->worker, frame, steps->options->inlines))
        return false;
    if (name.id && steps->options->key != LS_CALLS_BY_FUNCTION)
        running->list.items[running->list.count - 1].line =
            ls_names_line(names, steps->worker, frame->mapping, frame->address);
    for (size_t i = 0; i < running->list.count; i++)
        if (!add_step(steps, frame, &name,
                      *ls_activation_at(running, i, steps->options->order == LS_CALLS_CALLER)))
            return false;
    return true;
}

bool ls_call_steps_find(struct ls_call_steps *steps, const struct ls_hash *sites, uint32_t site,
                        struct ls_call_run *run)
{
    if (!steps->runs) {
        steps->runs = calloc(sites->count, sizeof(*steps->runs));
        if (!steps->runs || !LS_PUSH(&steps->ids, 0))
            return false;
    }
    if (!steps->runs[site].first) {
        uint32_t first = (uint32_t)steps->ids.count;
        if (!name_frame(steps, ls_hash_at(sites, site)))
            return false;
        steps->runs[site] = (struct ls_call_run){first, (uint32_t)steps->ids.count};
    }
    *run = steps->runs[site];
    return true;
}
