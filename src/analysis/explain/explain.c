#include "analysis/explain/explain.h"

#include "analysis/explain/advice.h"
#include "analysis/explain/sharing/sharing.h"
#include "analysis/explain/stalls.h"

#include <inttypes.h>

struct first_riders {
    struct ls_stalls *stalls;
    struct ls_pass survey; /* these two may have no visitor */
    struct ls_pass guest;
};

static struct ls_error *let_visit(const struct ls_pass *pass, unsigned worker,
                                  struct ls_batch *batch)
{
    return pass->visit ? pass->visit(pass->context, worker, batch) : nullptr;
}

static struct ls_error *visit_riders(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct first_riders *riders = context;
    LS_TRY(ls_stalls_add(riders->stalls, worker, batch));
    LS_TRY(let_visit(&riders->survey, worker, batch));
    return let_visit(&riders->guest, worker, batch);
}

static struct ls_error *find(struct ls_explanation *explanation, struct ls_riders riders)
{
    struct ls_session *session = explanation->session;
    LS_AUTO(ls_stalls_cleanup) struct ls_stalls *stalls = ls_stalls_create(session);
    LS_NEED(stalls);
    struct first_riders first = {.stalls = stalls, .guest = riders.first};
    /* A survey counts auxiliary events too, which riders do not get. */
    if (explanation->will_survey && !session->auxiliary)
        LS_TRY(ls_survey_start(session, &explanation->survey, &first.survey));
    riders.first = (struct ls_pass){
        .columns = ls_stalls_columns(stalls) | first.survey.columns | first.guest.columns,
        .visit = visit_riders,
        .context = &first,
    };
    LS_AUTO(ls_describer_free)
    struct ls_describer describer = ls_describer_of(session, &explanation->findings);
    LS_TRY(ls_find_sharing(&describer, &riders));
    LS_TRY(ls_find_stalls(stalls, &describer));
    return first.survey.visit ? ls_survey_finish(&explanation->survey) : nullptr;
}

/* Costs in different units can be compared only as shares. */
static bool ranks_before(const struct ls_finding *a, const struct ls_finding *b)
{
    return ls_finding_share(a) > ls_finding_share(b);
}

/* Ties keep the finders' order. The thresholds keep the list short. */
static void rank(struct ls_findings *findings)
{
    struct ls_finding *list = findings->list.items;
    for (size_t i = 1; i < findings->list.count; i++) {
        struct ls_finding finding = list[i];
        size_t at = i;
        for (; at && ranks_before(&finding, &list[at - 1]); at--)
            list[at] = list[at - 1];
        list[at] = finding;
    }
}

/* Sites name their binary by its short name, which several files may have. */
static struct ls_error *need_binary(struct ls_explanation *explanation, const char *short_name)
{
    LS_FOR_EACH(needed, &explanation->needed)
        if (!strcmp(needed->file->short_name, short_name))
            return nullptr;
    const struct ls_timeline *timeline = explanation->session->timeline;
    struct ls_needed_binary needed = {.is_at_hand = true};
    for (uint32_t id = 1; id < timeline->files.count && needed.is_at_hand; id++) {
        const struct ls_file *file = &timeline->files.items[id];
        bool has_names = file->kind == LS_FILE_REGULAR || file->kind == LS_FILE_KERNEL ||
                         file->kind == LS_FILE_MODULE;
        if (has_names && !strcmp(file->short_name, short_name))
            needed = (struct ls_needed_binary){
                file, ls_names_verdict(explanation->session->names, id) < LS_VERDICT_MISSING};
    }
    LS_NEED(!needed.file || LS_PUSH(&explanation->needed, needed));
    return nullptr;
}

static struct ls_error *note_needs(struct ls_explanation *explanation,
                                   const struct ls_finding *finding)
{
    LS_FOR_EACH(part, &finding->parts) {
        const struct ls_object *object = &finding->objects.items[part->object];
        if (object->type || !part->accessors.count)
            continue;
        const struct ls_code_site *site = &part->accessors.items[0].site;
        if (object->file && object->storage == LS_STORAGE_GLOBAL)
            LS_TRY(need_binary(explanation, object->file));
        else if (site->file && !site->line.path)
            LS_TRY(need_binary(explanation, site->file));
    }
    return nullptr;
}

static const char *describe_calm(const struct ls_survey *survey, struct ls_arena *arena)
{
    uint64_t snooped = ls_traits_sum(survey->traits, LS_TRAITS_HITM | LS_TRAITS_PEER);
    if (survey->supports[LS_ABILITY_CONTENTION].lack)
        return "no line was both costly and written by one thread while another used it. This is "
               "inferred from addresses and times. To catch rarer contention, record for longer";
    if (!snooped)
        return "no sampled load took its line from another core. To catch rarer contention, "
               "record for longer";
    return ls_arena_printf(arena,
                           "%" PRIu64 " of %" PRIu64 " sampled loads took their line from another "
                           "core, which makes no finding. To catch rarer contention, record for "
                           "longer",
                           snooped, survey->traits[LS_TRAIT_LOAD]);
}

static struct ls_error *explain_absence(struct ls_explanation *explanation)
{
    LS_TRY(ls_explanation_survey(explanation));
    const struct ls_survey *survey = &explanation->survey;
    explanation->samples = survey->traits[LS_TRAIT_ANY];
    explanation->source = survey->source;
    const char *blindness = ls_blindness(explanation, LS_FALSE_SHARING);
    explanation->outcome = blindness ? LS_OUTCOME_CANNOT_TELL : LS_OUTCOME_NO_CONTENTION;
    explanation->reason =
        blindness ? blindness : describe_calm(survey, &explanation->findings.arena);
    LS_NEED(explanation->reason);
    return nullptr;
}

struct ls_error *ls_explain_with(struct ls_session *session, const struct ls_riders *guests,
                                 struct ls_explanation *explanation)
{
    explanation->session = session;
    struct ls_findings *findings = &explanation->findings;
    LS_TRY(find(explanation, *guests));
    if (!findings->list.count)
        return explain_absence(explanation);
    rank(findings);
    explanation->source = ls_source_name(session->source, true);
    LS_FOR_EACH(finding, &findings->list) {
        explanation->samples = LS_MAX(explanation->samples, finding->total.samples);
        LS_TRY(ls_advise(session, findings, finding));
        LS_TRY(note_needs(explanation, finding));
    }
    return nullptr;
}

struct ls_error *ls_explain(struct ls_session *session, struct ls_explanation *explanation)
{
    return ls_explain_with(session, &(struct ls_riders){}, explanation);
}

struct ls_error *ls_explanation_survey(struct ls_explanation *explanation)
{
    struct ls_survey *survey = &explanation->survey;
    return survey->session ? nullptr : ls_survey_take(explanation->session, survey);
}

bool ls_explanation_lacks_binary(const struct ls_explanation *explanation)
{
    LS_FOR_EACH(needed, &explanation->needed)
        if (!needed->is_at_hand)
            return true;
    return false;
}

void ls_explanation_free(struct ls_explanation *explanation)
{
    ls_findings_free(&explanation->findings);
    ls_vector_free(&explanation->needed);
    ls_survey_free(&explanation->survey);
}
