/* `info` and --stats: facts in sections, which are a row each in CSV. */
#include "output/data/cells.h"
#include "output/data/data.h"

enum {
    LINE_DEPTH = 2,
};

struct facts {
    enum ls_syntax syntax;
    struct ls_json json;
    struct ls_csv csv;
    const char *section;
    const char *name; /* of the item, in a section that is a list */
};

static bool in_json(const struct facts *facts)
{
    return facts->syntax == LS_SYNTAX_JSON;
}

static void put_row(struct facts *facts, const char *key, struct ls_cell value)
{
    ls_csv_string(&facts->csv, facts->section);
    ls_csv_string(&facts->csv, facts->name);
    ls_csv_string(&facts->csv, key);
    ls_csv_cell(&facts->csv, value);
    ls_csv_end_row(&facts->csv);
}

static struct facts begin(enum ls_syntax syntax, struct ls_text *text)
{
    struct facts facts = {syntax, {text, LINE_DEPTH}, {text}, "section", "name"};
    if (in_json(&facts)) {
        ls_json_object(&facts.json, nullptr);
        ls_json_unsigned(&facts.json, "version", LS_DATA_VERSION);
    } else {
        put_row(&facts, "key", ls_string_cell("value"));
    }
    return facts;
}

static void begin_section(struct facts *facts, const char *section)
{
    facts->section = section;
    facts->name = nullptr;
    if (in_json(facts))
        ls_json_object(&facts->json, section);
}

static void begin_list(struct facts *facts, const char *section)
{
    facts->section = section;
    if (in_json(facts))
        ls_json_array(&facts->json, section);
}

static void begin_item(struct facts *facts, const char *name)
{
    facts->name = name;
    if (!in_json(facts))
        return;
    ls_json_object(&facts->json, nullptr);
    ls_json_string(&facts->json, "name", name);
}

/* Ends an item, a section, or the whole. */
static void end(struct facts *facts)
{
    if (in_json(facts))
        ls_json_end_object(&facts->json);
}

static void end_list(struct facts *facts)
{
    if (in_json(facts))
        ls_json_end_array(&facts->json);
}

static void put(struct facts *facts, const char *key, struct ls_cell value)
{
    if (in_json(facts))
        ls_json_cell(&facts->json, key, value);
    else
        put_row(facts, key, value);
}

static void put_count(struct facts *facts, const char *key, uint64_t count)
{
    put(facts, key, ls_count_cell(count));
}

static void put_if_known(struct facts *facts, const char *key, uint64_t value)
{
    put(facts, key, value ? ls_count_cell(value) : (struct ls_cell){LS_CELL_EMPTY});
}

static void put_text(struct facts *facts, const char *key, const char *text)
{
    put(facts, key, ls_string_cell(text && *text ? text : nullptr));
}

static void put_events(struct facts *facts, const struct ls_survey *survey)
{
    const struct ls_capture *capture = survey->session->capture;
    begin_list(facts, "events");
    for (size_t i = 0; i < capture->events.count; i++) {
        const struct ls_event_counts *counts = &survey->events[i];
        begin_item(facts, capture->events.items[i].name);
        put_count(facts, "samples", counts->samples);
        put_count(facts, "lost", counts->lost);
        put_count(facts, "filtered", counts->filtered);
        end(facts);
    }
    end_list(facts);
}

static void put_machine(struct facts *facts, const struct ls_machine *machine)
{
    begin_section(facts, "machine");
    put_text(facts, "host", machine->hostname);
    put_text(facts, "arch", machine->arch);
    put_text(facts, "cpu", machine->cpu_description);
    put_text(facts, "cpuid", machine->cpuid);
    put_if_known(facts, "cpus", machine->cpus.count);
    put_if_known(facts, "nodes", ls_machine_recorded_nodes(machine));
    put_text(facts, "kernel", machine->os_release);
    put_text(facts, "perf", machine->perf_version);
    end(facts);
}

static void put_samples(struct facts *facts, const struct ls_survey *survey)
{
    const uint64_t *traits = survey->traits;
    begin_section(facts, "samples");
    put_text(facts, "source", survey->source);
    put_count(facts, "total", traits[LS_TRAIT_ANY]);
    put_count(facts, "loads", traits[LS_TRAIT_LOAD]);
    put_count(facts, "stores", traits[LS_TRAIT_STORE]);
    put_count(facts, "other", traits[LS_TRAIT_NOT_MEMORY]);
    put_if_known(facts, "first_ns", survey->first_time);
    put_if_known(facts, "last_ns", survey->last_time);
    end(facts);
}

static void put_resolution(struct facts *facts, const struct ls_survey *survey)
{
    static const char *const keys[LS_UNRESOLVED_COUNT] = {
        [LS_RESOLVED] = "resolved",
        [LS_UNRESOLVED_NO_ACCESS] = "no_access",
        [LS_UNRESOLVED_KERNEL] = "kernel",
        [LS_UNRESOLVED_ENTRY] = "entry",
        [LS_UNRESOLVED_AMBIGUOUS] = "ambiguous",
        [LS_UNRESOLVED_OVERWRITTEN] = "overwritten",
        [LS_UNRESOLVED_OPAQUE] = "opaque",
        [LS_UNRESOLVED_REGISTERS] = "no_registers",
        [LS_UNRESOLVED_NO_FILE] = "no_binary",
        [LS_UNRESOLVED_NO_FUNCTION] = "no_function",
    };
    begin_section(facts, "timer");
    put_count(facts, "total", ls_survey_timer_samples(survey));
    for (int i = LS_RESOLVED; i < LS_UNRESOLVED_COUNT; i++)
        put_count(facts, keys[i], survey->timer_samples[i]);
    end(facts);
}

static void put_losses(struct facts *facts, const struct ls_losses *losses)
{
    begin_section(facts, "lost");
    put_count(facts, "records", losses->lost_records);
    put_count(facts, "samples", losses->lost_samples);
    put_count(facts, "truncated", losses->truncated);
    put_count(facts, "partial", losses->partial);
    put_count(facts, "collided", losses->collided);
    put_count(facts, "malformed", losses->malformed);
    put_count(facts, "cut_off", losses->cut_off);
    end(facts);
}

static void put_binaries(struct facts *facts, const struct ls_survey *survey)
{
    static const char *const statuses[] = {
        [LS_VERDICT_FINE] = "found",
        [LS_VERDICT_UNVERIFIED] = "unverified",
        [LS_VERDICT_MISSING] = "missing",
        [LS_VERDICT_DIFFERENT] = "refused",
    };
    begin_list(facts, "binaries");
    LS_FOR_EACH(binary, &survey->binaries) {
        begin_item(facts, survey->session->timeline->files.items[binary->file].path);
        put_text(facts, "status", statuses[binary->verdict]);
        put_count(facts, "samples", binary->samples);
        end(facts);
    }
    end_list(facts);
}

static void put_abilities(struct facts *facts, const struct ls_survey *survey)
{
    static const char *const names[LS_ABILITIES] = {
        [LS_ABILITY_ADDRESSES] = "addresses",
        [LS_ABILITY_LATENCY] = "latency",
        [LS_ABILITY_LEVELS] = "levels",
        [LS_ABILITY_CONTENTION] = "contention",
        [LS_ABILITY_NUMA] = "numa",
        [LS_ABILITY_TLB] = "tlb",
        [LS_ABILITY_CALL_CHAINS] = "call-chains",
        [LS_ABILITY_ABORTS] = "tsx-aborts",
    };
    begin_list(facts, "analyses");
    for (int i = 0; i < LS_ABILITIES; i++) {
        begin_item(facts, names[i]);
        put_count(facts, "samples", survey->supports[i].samples);
        put_text(facts, "lack", survey->supports[i].lack);
        end(facts);
    }
    end_list(facts);
}

void ls_info_put_data(const struct ls_survey *survey, enum ls_syntax syntax, struct ls_text *text)
{
    struct facts facts = begin(syntax, text);
    put_machine(&facts, &survey->session->capture->machine);
    put_events(&facts, survey);
    put_samples(&facts, survey);
    put_resolution(&facts, survey);
    put_losses(&facts, &survey->losses);
    put_binaries(&facts, survey);
    put_abilities(&facts, survey);
    end(&facts);
}

void ls_record_stats_put_data(const struct ls_survey *survey, enum ls_syntax syntax,
                              struct ls_text *text)
{
    struct facts facts = begin(syntax, text);
    begin_section(&facts, "records");
    put_count(&facts, "TOTAL", survey->record_total);
    LS_FOR_EACH(records, &survey->records)
        put_count(&facts, records->name, records->count);
    end(&facts);
    put_events(&facts, survey);
    end(&facts);
}
