#include "analysis/explain/advice.h"

#include "analysis/explain/advice/adviser.h"

static enum ls_dialect dialect_of(const struct ls_finding *finding)
{
    LS_FOR_EACH(object, &finding->objects) {
        if (object->storage == LS_STORAGE_KERNEL ||
            (object->file && !strncmp(object->file, "[kernel", strlen("[kernel"))))
            return LS_DIALECT_KERNEL;
        if (object->type && object->type->language == LS_LANGUAGE_CPP)
            return LS_DIALECT_CPP;
        if (object->type && object->type->language == LS_LANGUAGE_RUST)
            return LS_DIALECT_RUST;
    }
    return LS_DIALECT_C;
}

static const char *specifier_of(const struct ls_adviser *adviser)
{
    unsigned alignment = adviser->alignment;
    if (adviser->dialect == LS_DIALECT_RUST)
        return ls_arena_printf(adviser->arena, "#[repr(align(%u))]", alignment);
    if (adviser->dialect != LS_DIALECT_KERNEL)
        return ls_arena_printf(adviser->arena, "alignas(%u)", alignment);
    return alignment == adviser->line_size ? "____cacheline_aligned_in_smp"
                                           : "__aligned(2 * SMP_CACHE_BYTES)";
}

static struct ls_error *compose(struct ls_adviser *adviser)
{
    enum ls_finding_kind kind = adviser->finding->kind;
    bool is_false =
        kind == LS_FALSE_SHARING || kind == LS_MIXED_SHARING || kind == LS_ADJACENT_LINE_SHARING;
    if (is_false)
        LS_TRY(ls_advise_false_sharing(adviser));
    if (kind == LS_TRUE_SHARING || kind == LS_MIXED_SHARING)
        ls_advise_true_sharing(adviser);
    else if (!is_false)
        ls_advise_stalls(adviser);

    LS_NEED(!adviser->text.failed);
    adviser->finding->advice.text =
        ls_arena_copy(adviser->arena, adviser->text.bytes, adviser->text.length - 1);
    LS_NEED(adviser->finding->advice.text);
    return nullptr;
}

struct ls_error *ls_advise(const struct ls_session *session, struct ls_findings *findings,
                           struct ls_finding *finding)
{
    unsigned line = finding->line_size ? finding->line_size : session->capture->machine.line_size;
    struct ls_adviser adviser = {
        .finding = finding,
        .arena = &findings->arena,
        .dialect = dialect_of(finding),
        .line_size = line,
        .alignment = finding->kind == LS_ADJACENT_LINE_SHARING ? 2 * line : line,
    };
    adviser.specifier = specifier_of(&adviser);
    LS_NEED(adviser.specifier);
    struct ls_error *error = compose(&adviser);
    ls_text_free(&adviser.text);
    return error;
}
