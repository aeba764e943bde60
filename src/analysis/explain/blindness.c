/* Tells "there is none" from "this capture cannot tell", for each kind of finding. */
#include "analysis/explain/explain.h"

#define RECORD "record with `linesight record`"

enum {
    FEWEST_SAMPLES = 100,
    FEWEST_LOADS = 20, /* for their snoop results to count */
    /* Above one load in this many, snoops that made no finding still are no sign of calm. */
    CALM_SNOOPS = 10,
    /* Threads took turns if their samples could have had company so many times more often. */
    RARE_COMPANY = 4,
};

static const char *timer_blindness(const struct ls_survey *survey)
{
    const uint64_t *counts = survey->timer_samples;
    uint64_t total = ls_survey_timer_samples(survey);
    if (total < FEWEST_SAMPLES)
        return "it has too few samples; record for longer, or at a higher rate with -F";
    if (counts[LS_UNRESOLVED_NO_FILE] * 2 > total)
        return "most timer samples are unresolved, for want of the binary that ran; give the "
               "recorded build with --binaries DIR";
    if (counts[LS_UNRESOLVED_REGISTERS] * 2 > total)
        return "most timer samples are unresolved, for want of 64-bit registers; " RECORD;
    if (counts[LS_UNRESOLVED_KERNEL] * 2 > total)
        return "most timer samples are unresolved, being in the kernel; record while the program "
               "is busy, or on a machine with SPE, PEBS or IBS";
    if ((counts[LS_RESOLVED] + counts[LS_UNRESOLVED_NO_ACCESS]) * 4 < total)
        return "most timer samples are unresolved, and `linesight info` says why; record on a "
               "machine with SPE, PEBS or IBS";
    return nullptr;
}

static const char *sample_blindness(const struct ls_survey *survey)
{
    uint64_t addresses = survey->supports[LS_ABILITY_ADDRESSES].samples;
    if (!survey->traits[LS_TRAIT_ANY])
        return survey->session->filter ? "no sample passes the filters; widen them"
                                       : "it has no memory samples; " RECORD
                                         " while the program is busy";
    if (ls_survey_timer_samples(survey) > addresses / 2)
        return timer_blindness(survey);
    if (!addresses)
        return "no sample has a data address; " RECORD;
    if (!survey->traits[LS_TRAIT_LOAD] && !survey->traits[LS_TRAIT_STORE])
        return "no sample is a load or a store; " RECORD;
    if (addresses < FEWEST_SAMPLES)
        return "it has too few samples with a data address; record for longer, or at a higher rate";
    return nullptr;
}

static const char *sharing_blindness(const struct ls_survey *survey)
{
    const uint64_t *traits = survey->traits;
    if (survey->busy_threads == 1)
        return "only one thread has more than a few samples; record all of the program's threads "
               "and processes while they are busy";
    if (survey->busy_cpus == 1)
        return "only one CPU has more than a few samples; record while the threads run on several";
    if (survey->session->source->has_timers)
        return nullptr;
    uint64_t snoops = ls_traits_sum(traits, LS_TRAITS_HITM | LS_TRAITS_PEER);
    if (snoops * CALM_SNOOPS > traits[LS_TRAIT_LOAD])
        return "many loads took their line from another core, but too few fall on any one piece "
               "of data; record for longer, with both loads and stores";
    if (traits[LS_TRAIT_LOAD_SNOOP_KNOWN] >= FEWEST_LOADS)
        return nullptr;
    if (!traits[LS_TRAIT_STORE])
        return "it has no stores, and no load says whether another core had its line; " RECORD
               ", which takes both loads and stores";
    if (!traits[LS_TRAIT_LOAD])
        return "it has stores but no loads, and loads show the cost; " RECORD;
    if (!survey->busy_threads && !survey->busy_cpus)
        return "its samples name neither threads nor CPUs; " RECORD;
    return nullptr;
}

static bool records_aborts(const struct ls_survey *survey)
{
    LS_FOR_EACH(channel, &survey->session->source->channels)
        if (channel->weighs_aborts)
            return true;
    return false;
}

/* One thread may well work alone for long, so the measure is the samples of the others. */
static bool took_turns(const struct ls_survey *survey)
{
    return survey->busy_threads > 1 && survey->last_time &&
           ls_survey_timer_samples(survey) >= FEWEST_SAMPLES &&
           !survey->traits[LS_TRAIT_LOAD_SNOOP_KNOWN] &&
           survey->concurrency.together * RARE_COMPANY < survey->concurrency.besides_busiest;
}

const char *ls_blindness(const struct ls_explanation *explanation, enum ls_finding_kind kind)
{
    const struct ls_survey *survey = &explanation->survey;
    if (ls_is_sharing(kind) && took_turns(survey) && !sample_blindness(survey))
        return "its threads hardly ever ran at the same time; record with a free CPU for each, on "
               "a machine that is otherwise idle";
    LS_FOR_EACH(finding, &explanation->findings.list)
        if (finding->kind == kind || (ls_is_sharing(finding->kind) && ls_is_sharing(kind)))
            return nullptr;
    const struct ls_support *supports = survey->supports;
    if (kind == LS_TSX_ABORTS)
        return records_aborts(survey) ? nullptr : supports[LS_ABILITY_ABORTS].lack;
    const char *blindness = sample_blindness(survey);
    if (blindness)
        return blindness;
    switch (kind) {
    case LS_DRAM_STALLS:
        return supports[LS_ABILITY_LEVELS].lack;
    case LS_NUMA_STALLS:
        return supports[LS_ABILITY_NUMA].lack;
    case LS_TLB_STALLS:
        return supports[LS_ABILITY_TLB].lack;
    case LS_SPLIT_ACCESSES:
        return nullptr;
    default:
        return sharing_blindness(survey);
    }
}
