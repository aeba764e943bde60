#include "output/colour.h"
#include "output/explain/explain.h"
#include "output/explain/parts.h"
#include "output/explain/words.h"

enum {
    SCREEN_LINES = 40,
};

static void put_heading(struct ls_text *text, const struct ls_finding *finding, size_t number)
{
    LS_AUTO(ls_text_free) struct ls_text cost = {};
    ls_put_share(&cost, ls_finding_share(finding));
    ls_text_printf(&cost, " of %s", ls_total_name(finding->unit));
    LS_AUTO(ls_text_free) struct ls_text line = {};
    ls_text_printf(&line, "%zu. ", number);
    size_t width = LS_SCREEN_WIDTH - 2 - cost.length;
    ls_put_title(&line, finding, width - line.length);
    ls_text_align(&line, 0, -(int)width);
    ls_text_printf(&line, "  %s", ls_text_string(&cost));
    line.failed |= cost.failed;
    ls_put_paragraph(text, &line, 0, LS_FINDING_INDENT);
}

static void put_measured(struct ls_text *words, const struct ls_finding *finding)
{
    static const char *const troubles[] = {
        [LS_DRAM_STALLS] = "went to DRAM",       [LS_NUMA_STALLS] = "went to another NUMA node",
        [LS_TLB_STALLS] = "missed the TLB",      [LS_SPLIT_ACCESSES] = "crossed a line boundary",
        [LS_TSX_ABORTS] = "ended a transaction",
    };
    struct ls_cost measured = finding->measured;
    bool shares = ls_is_sharing(finding->kind);
    ls_text_put(words, "Measured: ");
    ls_put_counted(words, measured.samples, shares ? "load" : "sample");
    ls_text_printf(words, " %s",
                   shares ? "took the line from another core" : troubles[finding->kind]);
    if (measured.weight && finding->unit != LS_COST_SAMPLES) {
        ls_text_put(words, ", ");
        uint64_t mean = (measured.weight + measured.samples / 2) / measured.samples;
        ls_put_cost(words, (struct ls_cost){1, mean}, finding->unit);
        ls_text_put(words, " each");
    }
    if (finding->cost.samples > measured.samples) {
        ls_text_put(words, "; ");
        ls_put_counted(words, finding->cost.samples, "sample");
        ls_text_put(words, " in all");
    }
}

static void put_inferred(struct ls_text *words, const struct ls_finding *finding)
{
    ls_text_put(words, ls_is_sharing(finding->kind) ? "Inferred from threads, bytes and times: "
                                                    : "Inferred from addresses: ");
    ls_put_counted(words, finding->cost.samples, "sample");
    if (finding->unit == LS_COST_SAMPLES)
        return;
    ls_text_put(words, ", ");
    ls_put_cost(words, finding->cost, finding->unit);
    ls_text_put(words, " in all");
}

static void put_finding(struct ls_text *text, const struct ls_finding *finding, size_t number,
                        bool all, bool colour)
{
    ls_text_char(text, '\n');
    size_t start = text->length;
    put_heading(text, finding, number);
    ls_colour_since(text, start, colour ? LS_COLOUR_BOLD : LS_COLOUR_NONE);
    ls_put_parts(text, finding, all);
    LS_AUTO(ls_text_free) struct ls_text words = {};
    if (finding->measured.samples)
        put_measured(&words, finding);
    else
        put_inferred(&words, finding);
    ls_text_char(&words, '.');
    ls_put_paragraph(text, &words, LS_FINDING_INDENT, LS_HANGING_INDENT);
    ls_put_fix(text, finding, colour);
}

static size_t count_lines(const struct ls_text *text, size_t start)
{
    size_t lines = 0;
    for (size_t i = start; i < text->length; i++)
        lines += text->bytes[i] == '\n';
    return lines;
}

/* Returns how many fit on the screen. The first always does. */
static size_t put_findings(struct ls_text *text, const struct ls_findings *findings, bool all,
                           bool colour)
{
    size_t top = text->length;
    for (size_t i = 0; i < findings->list.count; i++) {
        size_t start = text->length;
        put_finding(text, &findings->list.items[i], i + 1, all, colour);
        if (i && !all && count_lines(text, top) > SCREEN_LINES) {
            text->length = start;
            return i;
        }
    }
    return findings->list.count;
}

void ls_explanation_put_text(const struct ls_explanation *explanation, const char *path, bool all,
                             bool colour, struct ls_text *text)
{
    LS_AUTO(ls_text_free) struct ls_text words = {};
    ls_put_capture(&words, explanation, path);
    ls_put_paragraph(text, &words, 0, 2);
    size_t more =
        explanation->findings.list.count - put_findings(text, &explanation->findings, all, colour);
    if (more || explanation->reason || explanation->needed.count)
        ls_text_char(text, '\n');
    if (more) {
        ls_put_counted(&words, more, "more finding");
        ls_text_put(&words, ", which --all shows.");
    } else if (explanation->reason) {
        ls_put_absence(&words, explanation);
    }
    ls_put_paragraph(text, &words, 0, 0);
    ls_put_needs(text, explanation, 0);
}
