/* The screen of `linesight info`: a label, and at most a few lines for each topic. */
#include "base/inert.h"
#include "output/inspect/inspect.h"

#include <inttypes.h>

enum {
    LABEL_WIDTH = 16,
    VALUE_WIDTH = 100 - LABEL_WIDTH,
    EVENT_LINES = 3,
    NAME_WIDTH = 48,
    MORE_WIDTH = 16, /* of ", and 1234 more" */
};

struct screen {
    const struct ls_survey *survey;
    const struct ls_capture *capture;
    struct ls_text *text;
    struct ls_text value; /* of the next line; printable */
};

/* Writes the value out, on as many as `lines` lines. */
static void end_topic(struct screen *screen, const char *label, int lines)
{
    const char *rest = ls_text_string(&screen->value);
    for (; lines && *rest; lines--, label = "") {
        int length = (int)strnlen(rest, VALUE_WIDTH);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : nullptr;
        length = space ? (int)(space - rest) : length;
        ls_text_printf(screen->text, "%-*s", LABEL_WIDTH, label);
        ls_text_printable(screen->text, rest, length);
        ls_text_char(screen->text, '\n');
        rest += length + !!space;
    }
    screen->text->failed |= screen->value.failed;
    screen->value.length = 0;
}

static struct ls_text *next_item(struct screen *screen)
{
    ls_text_put(&screen->value, screen->value.length ? ", " : "");
    return &screen->value;
}

static void add_count(struct screen *screen, uint64_t count, const char *what)
{
    if (count)
        ls_text_printf(next_item(screen), "%" PRIu64 " %s", count, what);
}

static void add_name(struct screen *screen, const char *prefix, const char *name)
{
    if (*name)
        ls_put_inert(next_item(screen), "%s%.*s", prefix, NAME_WIDTH, name);
}

static void put_machine(struct screen *screen)
{
    const struct ls_machine *machine = &screen->capture->machine;
    add_name(screen, "", *machine->cpu_description ? machine->cpu_description : machine->cpuid);
    add_count(screen, machine->cpus.count, machine->cpus.count == 1 ? "CPU" : "CPUs");
    add_count(screen, ls_machine_recorded_nodes(machine),
              machine->nodes.count == 1 ? "node" : "nodes");
    ls_text_put(&screen->value, screen->value.length ? "" : "not recorded");
    end_topic(screen, "Machine", 1);
    add_name(screen, "", machine->hostname);
    add_name(screen, "", machine->arch);
    add_name(screen, "Linux ", machine->os_release);
    add_name(screen, "perf ", machine->perf_version);
    end_topic(screen, "System", 1);
}

/* The event with the most samples, among those that are not yet shown. */
static size_t next_event(const struct screen *screen, const size_t *shown, size_t shown_count)
{
    const struct ls_event_counts *events = screen->survey->events;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < screen->capture->events.count; i++) {
        bool seen = false;
        for (size_t j = 0; j < shown_count; j++)
            seen |= shown[j] == i;
        if (!seen && (best == SIZE_MAX || events[i].samples > events[best].samples))
            best = i;
    }
    return best;
}

static void put_events(struct screen *screen)
{
    size_t count = screen->capture->events.count;
    size_t shown[EVENT_LINES];
    for (size_t line = 0; line < LS_MIN(count, EVENT_LINES); line++) {
        size_t event = shown[line] = next_event(screen, shown, line);
        add_name(screen, "", screen->capture->events.items[event].name);
        ls_text_printf(&screen->value, " (%" PRIu64 ")", screen->survey->events[event].samples);
        if (line == EVENT_LINES - 1 && count > EVENT_LINES)
            ls_text_printf(next_item(screen), "and %zu more", count - EVENT_LINES);
        end_topic(screen, line ? "" : "Events", 1);
    }
}

static void put_samples(struct screen *screen)
{
    const struct ls_survey *survey = screen->survey;
    const uint64_t *traits = survey->traits;
    ls_text_put(&screen->value, survey->source);
    end_topic(screen, "Source", 1);
    ls_text_printf(&screen->value,
                   "%" PRIu64 " (loads %" PRIu64 ", stores %" PRIu64 ", other %" PRIu64 ")",
                   traits[LS_TRAIT_ANY], traits[LS_TRAIT_LOAD], traits[LS_TRAIT_STORE],
                   traits[LS_TRAIT_NOT_MEMORY]);
    end_topic(screen, "Samples", 1);
    if (survey->last_time)
        ls_text_printf(&screen->value, "%.6f s, from %.6f to %.6f",
                       (double)(survey->last_time - survey->first_time) / 1e9,
                       (double)survey->first_time / 1e9, (double)survey->last_time / 1e9);
    else
        ls_text_put(&screen->value, "not recorded");
    end_topic(screen, "Time", 1);
}

static void put_resolution(struct screen *screen)
{
    static const char *const causes[LS_UNRESOLVED_COUNT] = {
        [LS_UNRESOLVED_NO_ACCESS] = "after no access",
        [LS_UNRESOLVED_KERNEL] = "in the kernel",
        [LS_UNRESOLVED_ENTRY] = "entered from elsewhere",
        [LS_UNRESOLVED_AMBIGUOUS] = "where paths join",
        [LS_UNRESOLVED_OVERWRITTEN] = "with the address overwritten",
        [LS_UNRESOLVED_OPAQUE] = "thread-local or masked",
        [LS_UNRESOLVED_REGISTERS] = "lacking registers",
        [LS_UNRESOLVED_NO_FILE] = "lacking the binary",
        [LS_UNRESOLVED_NO_FUNCTION] = "in unknown code",
    };
    const uint64_t *counts = screen->survey->timer_samples;
    uint64_t total = ls_survey_timer_samples(screen->survey);
    if (!total)
        return;
    ls_text_printf(&screen->value, "%" PRIu64 " of %" PRIu64 " timer samples (%.1f%%)",
                   counts[LS_RESOLVED], total, 100 * (double)counts[LS_RESOLVED] / (double)total);
    end_topic(screen, "Resolved", 1);
    for (int i = LS_RESOLVED + 1; i < LS_UNRESOLVED_COUNT; i++)
        add_count(screen, counts[i], causes[i]);
    end_topic(screen, "Unresolved", 4);
}

static void put_losses(struct screen *screen)
{
    const struct ls_losses *losses = &screen->survey->losses;
    add_count(screen, losses->lost_records, "records");
    add_count(screen, losses->lost_samples, "samples");
    add_count(screen, losses->truncated, "truncated writes");
    add_count(screen, losses->partial, "partial writes");
    add_count(screen, losses->collided, "writes with collisions");
    add_count(screen, losses->malformed, "malformed records");
    add_count(screen, losses->cut_off, "cut-off records");
    ls_text_put(&screen->value, screen->value.length ? "" : "nothing");
    end_topic(screen, "Lost", 2);
}

static void put_binaries(struct screen *screen, enum ls_verdict verdict, const char *label)
{
    const struct ls_file *files = screen->survey->session->timeline->files.items;
    size_t more = 0;
    LS_FOR_EACH(binary, &screen->survey->binaries) {
        if (binary->verdict != verdict)
            continue;
        size_t start = screen->value.length;
        add_name(screen, "", files[binary->file].short_name);
        ls_text_printf(&screen->value, " (%" PRIu64 ")", binary->samples);
        if (more || screen->value.length > VALUE_WIDTH - MORE_WIDTH) {
            screen->value.length = start;
            more++;
        }
    }
    if (more)
        ls_text_printf(next_item(screen), "and %zu more", more);
    end_topic(screen, label, 1);
}

static void put_abilities(struct screen *screen)
{
    static const struct {
        const char *label;
        const char *command;
    } abilities[LS_ABILITIES] = {
        [LS_ABILITY_ADDRESSES] = {"Data addresses", "mem report -s symbol_daddr"},
        [LS_ABILITY_LATENCY] = {"Latency", "mem report -s sym"},
        [LS_ABILITY_LEVELS] = {"Cache levels", "mem report -s mem"},
        [LS_ABILITY_CONTENTION] = {"HITM or peer", "c2c report"},
        [LS_ABILITY_NUMA] = {"NUMA", "c2c report --stats"},
        [LS_ABILITY_TLB] = {"TLB", "mem report -s tlb"},
        [LS_ABILITY_CALL_CHAINS] = {"Call chains", "report"},
        [LS_ABILITY_ABORTS] = {"TSX aborts", "report -s transaction"},
    };
    for (int i = 0; i < LS_ABILITIES; i++) {
        const struct ls_support *support = &screen->survey->supports[i];
        if (support->lack)
            ls_text_printf(&screen->value, "no: %s", support->lack);
        else
            ls_text_printf(&screen->value, "yes, in %" PRIu64 " of the samples: linesight %s",
                           support->samples, abilities[i].command);
        end_topic(screen, abilities[i].label, 2);
    }
}

void ls_info_put(const struct ls_survey *survey, struct ls_text *text)
{
    struct screen screen = {survey, survey->session->capture, text};
    put_machine(&screen);
    put_events(&screen);
    put_samples(&screen);
    put_resolution(&screen);
    put_losses(&screen);
    put_binaries(&screen, LS_VERDICT_FINE, "Found");
    put_binaries(&screen, LS_VERDICT_UNVERIFIED, "Unverified");
    put_binaries(&screen, LS_VERDICT_DIFFERENT, "Refused");
    put_binaries(&screen, LS_VERDICT_MISSING, "Missing");
    ls_text_char(text, '\n');
    put_abilities(&screen);
    ls_text_free(&screen.value);
}
