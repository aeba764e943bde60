#include "analysis/activations.h"

#include "symbols/demangle.h"
#include "symbols/module.h"

/* nullptr when memory runs out. */
static const char *shown_name(struct ls_activations *activations, const struct ls_module *module,
                              const char *name)
{
    struct ls_text *text = &activations->scratch;
    text->length = 0;
    if (ls_finder_options(module->finder)->no_demangle || !ls_demangle(name, text))
        return name;
    uint32_t id;
    if (text->failed || !ls_intern(&activations->functions, text->bytes, text->length, &id))
        return nullptr;
    return ls_interned(&activations->functions, id)->bytes;
}

bool ls_activations_find(struct ls_activations *activations, struct ls_names *names,
                         unsigned worker, const struct ls_frame *frame, bool inlines)
{
    struct ls_name name = ls_names_find(names, worker, frame->mapping, frame->address);
    const char *symbol = name.id ? ls_names_text(names, name.id) : nullptr;
    uint64_t address = 0;
    struct ls_module *module =
        symbol && inlines ? ls_names_module(names, frame->mapping, frame->address, &address)
                          : nullptr;
    struct ls_activation activation = {.function = symbol};
    activations->list.count = 0;
    if (!module)
        return LS_PUSH(&activations->list, activation);

    if (!ls_inlines_find(&activations->inlines, ls_module_debug_info(module), worker, address))
        return false;
    LS_FOR_EACH(call, &activations->inlines.calls) {
        activation.line = call->site;
        const char *function = shown_name(activations, module, call->function);
        if (!function || !LS_PUSH(&activations->list, activation))
            return false;
        activation = (struct ls_activation){function, .inlined = strcmp(function, symbol) != 0};
    }
    return LS_PUSH(&activations->list, activation);
}

void ls_activations_free(struct ls_activations *activations)
{
    ls_vector_free(&activations->list);
    ls_inlines_free(&activations->inlines);
    ls_interner_free(&activations->functions);
    ls_text_free(&activations->scratch);
}
