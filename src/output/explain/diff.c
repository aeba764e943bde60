#include "output/explain/diff.h"

#include "output/colour.h"
#include "output/explain/explain.h"
#include "output/explain/parts.h"
#include "output/explain/words.h"

enum {
    VERSION = 1,
    LINE_DEPTH = 5,
    INDENT = LS_FINDING_INDENT,
};

static const struct {
    const char *name;
    const char *title;
    enum ls_colour colour;
} statuses[LS_STATUSES] = {
    [LS_STATUS_NEW] = {"new", "New", LS_COLOUR_RED},
    [LS_STATUS_WORSE] = {"worse", "Worse", LS_COLOUR_RED},
    [LS_STATUS_FIXED] = {"fixed", "Fixed", LS_COLOUR_GREEN},
    [LS_STATUS_BETTER] = {"better", "Better", LS_COLOUR_GREEN},
    [LS_STATUS_UNCHANGED] = {"unchanged", "Unchanged", LS_COLOUR_BOLD},
    [LS_STATUS_INCONCLUSIVE] = {"inconclusive", "Inconclusive", LS_COLOUR_BOLD},
};

static const char *const side_names[LS_SIDES] = {"before", "after"};
static const char *const side_titles[LS_SIDES] = {"Before: ", "After:  "};

static void put_side(struct ls_text *words, const struct ls_change *change, enum ls_side side)
{
    const struct ls_finding *finding = change->findings[side];
    ls_text_put(words, side_titles[side]);
    if (!finding) {
        ls_text_put(words, "not found");
        return;
    }
    ls_put_share(words, ls_change_share(change, side));
    ls_text_printf(words, " of %s; ", ls_total_name(finding->unit));
    if (finding->unit != LS_COST_SAMPLES) {
        ls_put_cost(words, change->costs[side], finding->unit);
        ls_text_put(words, " in ");
    }
    ls_put_counted(words, change->costs[side].samples, "sample");
    if (finding->measured.samples && ls_is_sharing(finding->kind)) {
        ls_text_put(words, ", ");
        ls_put_count(words, finding->measured.samples);
        ls_text_put(words, " from another core");
    }
}

static void put_remarks(struct ls_text *words, const struct ls_change *change)
{
    const struct ls_finding *before = change->findings[LS_BEFORE];
    const struct ls_finding *after = change->findings[LS_AFTER];
    if (change->status == LS_STATUS_WORSE || change->status == LS_STATUS_BETTER) {
        bool worse = change->status == LS_STATUS_WORSE;
        ls_text_printf(words, "Beside the rest of the run, it %s %.1f times as much. ",
                       worse ? "costs" : "used to cost",
                       worse ? change->factor : 1 / change->factor);
    }
    if (change->reason)
        ls_text_printf(words, "Why: %s. ", change->reason);
    if (before && after &&
        (before->kind != after->kind || strcmp(before->name, after->name) != 0)) {
        ls_text_put(words, "Was: ");
        ls_put_title(words, before, LS_SCREEN_WIDTH - 2 * INDENT - strlen("Was:"));
        ls_text_put(words, ". ");
    }
    if (change->matched_by_place)
        ls_text_put(words, "Matched by code and place, for want of names. ");
    words->length -= words->length > 0;
}

static void put_change(struct ls_text *text, const struct ls_change *change, bool colour)
{
    const struct ls_finding *subject = ls_change_subject(change);
    LS_AUTO(ls_text_free) struct ls_text words = {};
    ls_text_char(text, '\n');
    ls_text_printf(&words, "%s: ", statuses[change->status].title);
    ls_put_title(&words, subject, LS_SCREEN_WIDTH - words.length);
    size_t start = text->length;
    ls_put_paragraph(text, &words, 0, INDENT);
    ls_colour_since(text, start, colour ? statuses[change->status].colour : LS_COLOUR_NONE);
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        put_side(&words, change, side);
        ls_put_paragraph(text, &words, INDENT, 2 * INDENT);
    }
    put_remarks(&words, change);
    ls_put_paragraph(text, &words, INDENT, INDENT);
    if (change->status != LS_STATUS_NEW && change->status != LS_STATUS_WORSE)
        return;
    ls_put_parts(text, subject, false);
    ls_put_fix(text, subject, colour);
}

static void put_summary(struct ls_text *words, const struct ls_diff *diff)
{
    ls_text_put(words, ls_diff_regressed(diff) ? "Regression" : "No regression found");
    const char *separator = ": ";
    for (enum ls_status status = 0; status < LS_STATUSES; status++) {
        if (!diff->counts[status])
            continue;
        ls_text_printf(words, "%s%zu %s", separator, diff->counts[status], statuses[status].name);
        separator = ", ";
    }
    ls_text_put(words, diff->changes.count ? "." : ": neither capture has a finding.");
    if (!diff->comparable)
        ls_text_put(words, " The captures have different cost units, so their costs are not "
                           "compared; record both in the same way.");
}

void ls_diff_put_text(const struct ls_diff *diff, const char *const *paths, bool colour,
                      struct ls_text *text)
{
    LS_AUTO(ls_text_free) struct ls_text words = {};
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        const struct ls_explanation *explanation = diff->sides[side];
        ls_text_put(&words, side_titles[side]);
        int indent = (int)words.length;
        ls_put_capture(&words, explanation, paths[side]);
        ls_put_paragraph(text, &words, 0, indent);
        if (explanation->outcome == LS_OUTCOME_CANNOT_TELL)
            ls_put_absence(&words, explanation);
        ls_put_paragraph(text, &words, indent, indent);
        ls_put_needs(text, explanation, indent);
    }
    LS_FOR_EACH(change, &diff->changes)
        put_change(text, change, colour);
    ls_text_char(text, '\n');
    put_summary(&words, diff);
    size_t start = text->length;
    ls_put_paragraph(text, &words, 0, 0);
    ls_colour_since(text, start, colour ? LS_COLOUR_BOLD : LS_COLOUR_NONE);
}

static void put_change_json(const struct ls_change *change, struct ls_json *json)
{
    const struct ls_finding *subject = ls_change_subject(change);
    ls_json_object(json, nullptr);
    ls_json_string(json, "status", statuses[change->status].name);
    ls_json_string(json, "kind", ls_finding_kind_name(subject->kind));
    ls_json_string(json, "name", subject->name);
    bool is_pair = change->findings[LS_BEFORE] && change->findings[LS_AFTER];
    ls_json_string(json, "matched_by",
                   !is_pair                   ? nullptr
                   : change->matched_by_place ? "place"
                                              : "name");
    if (change->factor > 0)
        ls_json_real(json, "factor", change->factor);
    else
        ls_json_null(json, "factor");
    ls_json_string(json, "reason", change->reason);
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        if (change->findings[side])
            ls_finding_put_json(change->findings[side], side_names[side], json);
        else
            ls_json_null(json, side_names[side]);
    }
    ls_json_end_object(json);
}

void ls_diff_put_object(const struct ls_diff *diff, const char *const *paths, const char *key,
                        struct ls_json *json)
{
    ls_json_object(json, key);
    ls_json_unsigned(json, "version", VERSION);
    ls_json_bool(json, "regression", ls_diff_regressed(diff));
    ls_json_bool(json, "comparable", diff->comparable);
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        ls_json_object(json, side_names[side]);
        ls_verdict_put_json(diff->sides[side], paths[side], json);
        ls_json_end_object(json);
    }
    ls_json_array(json, "changes");
    LS_FOR_EACH(change, &diff->changes)
        put_change_json(change, json);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

void ls_diff_put_json(const struct ls_diff *diff, const char *const *paths, struct ls_text *text)
{
    ls_diff_put_object(diff, paths, nullptr, &(struct ls_json){text, LINE_DEPTH});
}

void ls_diff_put_csv(const struct ls_diff *diff, struct ls_text *text)
{
    struct ls_csv csv = {text};
    ls_csv_string(&csv, "status");
    ls_finding_put_csv_header(&csv);
    ls_text_put(text, ",before_cost,before_samples,before_share,after_cost,after_samples,"
                      "after_share,factor,reason");
    ls_csv_end_row(&csv);
    LS_FOR_EACH(change, &diff->changes) {
        ls_csv_string(&csv, statuses[change->status].name);
        ls_finding_put_csv(ls_change_subject(change), &csv);
        for (enum ls_side side = 0; side < LS_SIDES; side++)
            ls_finding_put_csv_cost(change->findings[side], &csv);
        if (change->factor > 0)
            ls_csv_real(&csv, change->factor);
        else
            ls_csv_field(&csv);
        ls_csv_string(&csv, change->reason);
        ls_csv_end_row(&csv);
    }
}
