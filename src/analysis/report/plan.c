#include "analysis/report/plan.h"

#include "analysis/report/parallelism.h"

#include <strings.h>

enum {
    MAX_WIDTH = 4096,
};

struct planner {
    const struct ls_capture *capture;
    const struct ls_report_options *options;
    struct ls_plan *plan;
    unsigned shown_count;
};

struct word {
    const char *start;
    size_t length;
};

static bool abbreviates(struct word word, const char *name)
{
    return strncasecmp(word.start, name, word.length) == 0;
}

static struct word word_of(const char *text)
{
    return (struct word){text, strlen(text)};
}

/* A second name for a key or a field, or a short one that the order of the lists would misread. */
static struct word unalias(struct word word, bool among_fields)
{
    static const struct {
        const char *alias;
        const char *name;
        bool among_fields;
    } aliases[] = {
        {"tid", "pid"},
        {"s", "symbol"},
        {"sym_size", "symbol_size"},
        {"ins_lat", "weight2", true},
        {"retire_lat", "weight3", true},
        {"p_stage_cyc", "weight3", true},
    };
    for (size_t i = 0; i < LS_COUNT(aliases); i++)
        if (aliases[i].among_fields == among_fields && strlen(aliases[i].alias) == word.length &&
            abbreviates(word, aliases[i].alias))
            return word_of(aliases[i].name);
    return word;
}

static const struct ls_key *find_key(const struct planner *planner, struct word word)
{
    bool has_sources = planner->options->mode == LS_REPORT_BY_LATENCY;
    word = unalias(word, false);
    for (const struct ls_key *const *list = ls_key_lists; *list; list++)
        for (const struct ls_key *key = *list; key->name; key++)
            if (abbreviates(word, key->name) && (has_sources || *list != ls_memory_keys))
                return key;
    return nullptr;
}

static const struct ls_field *find_field(const struct planner *planner, struct word word)
{
    bool has_sources = planner->options->mode == LS_REPORT_BY_LATENCY;
    word = unalias(word, true);
    for (const struct ls_field *field = ls_fields; field->name; field++)
        if (abbreviates(word, field->name) && (has_sources || field->kind != LS_FIELD_BREAKDOWN))
            return field;
    return nullptr;
}

/* Some keys have two names. */
static bool is_same_key(const struct ls_key *known, const struct ls_key *key)
{
    return known && strcmp(known->title, key->title) == 0;
}

/* The term for a key or a field, which is added if it is new. */
static struct ls_term *term_for(struct ls_plan *plan, const struct ls_key *key,
                                const struct ls_field *field)
{
    for (unsigned i = 0; i < plan->count; i++)
        if (key ? is_same_key(plan->terms[i].key, key) : plan->terms[i].field == field)
            return &plan->terms[i];
    struct ls_term *term = &plan->terms[plan->count++];
    *term = (struct ls_term){.key = key, .field = field, .title = key ? key->title : field->title};
    if (key)
        term->level = plan->levels++;
    return term;
}

static struct ls_term *field_term(struct planner *planner, const char *name)
{
    return term_for(planner->plan, nullptr, find_field(planner, word_of(name)));
}

static void show(struct planner *planner, const struct ls_term *term)
{
    uint8_t index = (uint8_t)(term - planner->plan->terms);
    if (!memchr(planner->plan->shown, index, planner->shown_count))
        planner->plan->shown[planner->shown_count++] = index;
}

static bool machine_is(const struct planner *planner, const char *prefix)
{
    return strncmp(planner->capture->machine.arch, prefix, strlen(prefix)) == 0;
}

/* `joins` puts the key on the level of the one before it. */
static void sort_by_key(struct planner *planner, const struct ls_key *key, bool joins)
{
    bool x86 = machine_is(planner, "x86") || machine_is(planner, "i386") ||
               machine_is(planner, "i686") || !*planner->capture->machine.arch;
    bool power = machine_is(planner, "ppc") || machine_is(planner, "powerpc");
    if (key->needs_x86_or_power && !x86 && !power)
        return;
    struct ls_plan *plan = planner->plan;
    unsigned levels = plan->levels;
    struct ls_term *term = term_for(plan, key, nullptr);
    if (joins && plan->levels > levels) {
        plan->levels = levels;
        term->level = levels - 1;
    }
    if (term->key != key) /* it was first given by its other name, and keeps that title */
        return;
    if (x86 && key->x86_title)
        term->title = key->x86_title;
    if (power && key->power_title)
        term->title = key->power_title;
}

static struct ls_error *unknown(const char *what, struct word word)
{
    return ls_fail(LS_ERROR_USAGE, "unknown or unsupported %s '%.*s'", what, (int)word.length,
                   word.start);
}

/* Keys in braces share a level of the hierarchy. */
static struct ls_error *read_keys(struct planner *planner, const char *text)
{
    unsigned levels_before_brace = UINT32_MAX;
    while (*text) {
        struct word word = {text, strcspn(text, "{}, ")};
        if (!word.length) {
            if (*text == '{' || *text == '}')
                levels_before_brace = *text == '{' ? planner->plan->levels : UINT32_MAX;
            text++;
            continue;
        }
        const struct ls_key *key = find_key(planner, word);
        const struct ls_field *field = find_field(planner, word);
        if (key)
            sort_by_key(planner, key, planner->plan->levels > levels_before_brace);
        else if (field)
            term_for(planner->plan, nullptr, field);
        else
            return unknown("sort key", word);
        text += word.length;
    }
    return nullptr;
}

static struct ls_error *read_fields(struct planner *planner, const char *text)
{
    text += *text == '+';
    if (!text[strspn(text, ", ")])
        return ls_fail(LS_ERROR_USAGE, "--fields names no field");
    while (*(text += strspn(text, ", "))) {
        struct word word = {text, strcspn(text, ", ")};
        const struct ls_field *field = find_field(planner, word);
        const struct ls_key *key = field ? nullptr : find_key(planner, word);
        if (!field && !key)
            return unknown("field", word);
        show(planner, term_for(planner->plan, key, field));
        text += word.length;
    }
    return nullptr;
}

static bool replaces_default(const char *list)
{
    return list && *list != '+';
}

static struct ls_error *spell_sort_order(const struct ls_report_options *options,
                                         struct ls_arena *arena, const char **order)
{
    const char *keys = options->keys;
    if (!keys) {
        *order = replaces_default(options->fields) ? nullptr : options->default_keys;
        return nullptr;
    }
    if (!keys[strspn(keys, "+{}, ")])
        return ls_fail(LS_ERROR_USAGE, "--sort names no key");
    const char *ipc = strstr(keys, "symbol") ? ",ipc_null" : "";
    *order = *keys == '+' ? ls_arena_printf(arena, "%s,%s%s", options->default_keys, keys + 1, ipc)
                          : ls_arena_printf(arena, "%s%s", keys, ipc);
    LS_NEED(*order);
    return nullptr;
}

static void show_if_sorted_by(struct planner *planner, const char *name)
{
    const struct ls_field *field = find_field(planner, word_of(name));
    for (unsigned i = 0; i < planner->plan->count; i++)
        if (planner->plan->terms[i].field == field)
            show(planner, &planner->plan->terms[i]);
}

static void show_default_fields(struct planner *planner)
{
    if (planner->plan->children) {
        show_if_sorted_by(planner, "overhead_children");
        show_if_sorted_by(planner, "latency_children");
    }
    show_if_sorted_by(planner, "overhead");
    show_if_sorted_by(planner, "latency");
    if (planner->options->show_modes) {
        show(planner, field_term(planner, "overhead_sys"));
        show(planner, field_term(planner, "overhead_us"));
    }
    if (planner->options->show_samples)
        show(planner, field_term(planner, "sample"));
    if (planner->options->show_period)
        show(planner, field_term(planner, "period"));
}

static void sort_by_cost(struct planner *planner, const char *overhead, const char *latency)
{
    const char *fields = planner->options->fields;
    field_term(planner, overhead);
    if (ls_parallelism_recorded(planner->capture))
        field_term(planner, latency)->if_parallel = !fields || !strstr(fields, "latency");
}

static bool names_types(const char *list)
{
    return list && strstr(list, "type");
}

/* As in perf, types and captures written to a pipe have none. Levels could not sum them. */
static bool has_children(const struct ls_capture *capture, const struct ls_report_options *options)
{
    bool traced = options->traces_have_children && capture->features[LS_FEATURE_AUXTRACE].at;
    return options->children && options->mode == LS_REPORT_BY_PERIOD && !capture->piped &&
           !options->hierarchy && !names_types(options->keys) && !names_types(options->fields) &&
           (traced || ls_capture_has_call_chains(capture));
}

static void call_overhead_self(struct ls_plan *plan)
{
    for (struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->field && strcmp(term->field->name, "overhead") == 0)
            term->title = "Self";
}

static struct ls_error *choose_terms(struct planner *planner, const char *order)
{
    const char *fields = planner->options->fields;
    if (!replaces_default(fields) && !strstr(order, "overhead") && !strstr(order, "latency")) {
        if (planner->plan->children)
            sort_by_cost(planner, "overhead_children", "latency_children");
        sort_by_cost(planner, "overhead", "latency");
    }
    if (order)
        LS_TRY(read_keys(planner, order));
    if (!replaces_default(fields))
        show_default_fields(planner);
    if (fields)
        LS_TRY(read_fields(planner, fields));
    for (unsigned i = 0; i < planner->plan->count; i++)
        show(planner, &planner->plan->terms[i]);
    if (planner->plan->children && !replaces_default(fields))
        call_overhead_self(planner->plan);
    if (!planner->plan->count)
        return ls_fail(LS_ERROR_USAGE, "none of the sort keys applies to this capture's machine");
    return nullptr;
}

/* Takes the first word of the key that has room. */
static struct ls_bit_field claim_bits(struct ls_plan *plan, unsigned bits, uint8_t *used_bits)
{
    unsigned word = 0;
    while (used_bits[word] + bits > 64)
        word++;
    struct ls_bit_field field = {word, used_bits[word], UINT64_MAX >> (64 - bits)};
    used_bits[word] = (uint8_t)(used_bits[word] + bits);
    plan->key_words = LS_MAX(plan->key_words, word + 1);
    return field;
}

static void pack_key(struct ls_plan *plan, struct ls_term *term, uint8_t *used_bits)
{
    for (; term->part_count < LS_KEY_PARTS && term->key->bits[term->part_count]; term->part_count++)
        term->parts[term->part_count] =
            claim_bits(plan, term->key->bits[term->part_count], used_bits);
}

static bool has_many_groups(const struct ls_source *source)
{
    unsigned groups = 0;
    LS_FOR_EACH(channel, &source->channels)
        groups += channel->group != 0;
    return groups > 1;
}

static void lay_out_rows(struct ls_plan *plan, const struct ls_source *source)
{
    uint8_t used_bits[LS_MAX_KEY_WORDS] = {};
    plan->key_words = 1;
    plan->sum_count = LS_COMMON_SUMS + plan->children;
    plan->rank_sum = plan->children ? LS_SUM_CHILDREN : LS_SUM_COST;
    for (struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (term->key) {
            plan->columns |= term->key->columns;
            pack_key(plan, term, used_bits);
            continue;
        }
        const struct ls_field *field = term->field;
        plan->columns |= field->columns;
        plan->needs_parallelism |= field->needs_parallelism;
        term->sum = field->add ? plan->sum_count : field->common;
        if (field->needs_children && !field->add)
            term->sum = plan->rank_sum;
        else if (field->needs_children)
            plan->children_latency = term;
        if (field->add)
            plan->sum_count += LS_MAX(1, ls_field_classes(field));
    }
    if (has_many_groups(source))
        plan->groups = claim_bits(plan, __builtin_popcount(LS_GROUP_ALL), used_bits);
}

static struct ls_error *read_widths(struct ls_plan *plan, const char *widths)
{
    const char *text = widths;
    for (unsigned i = 0; i < plan->count && *text; i++) {
        char *end;
        long width = strtol(text, &end, 10);
        if (width < 0 || width > MAX_WIDTH || (*end && *end != ','))
            return ls_fail(LS_ERROR_USAGE, "--column-widths takes numbers up to %d, not '%s'",
                           MAX_WIDTH, widths);
        plan->terms[plan->shown[i]].user_width = (int)width;
        text = end + (*end == ',');
    }
    return nullptr;
}

/* The one value that the filter allows a key, or nullptr. */
static const char *only_value(const struct ls_filter_options *filter, const struct ls_key *key)
{
    const char *list = nullptr;
    if (strcmp(key->name, "symbol") == 0)
        list = filter->symbols;
    else if (strcmp(key->name, "dso") == 0)
        list = filter->dsos;
    else if (strcmp(key->name, "comm") == 0)
        list = filter->comms;
    return list && !strchr(list, ',') && !strstr(list, "file://") ? list : nullptr;
}

static struct ls_error *elide_keys(struct ls_plan *plan, struct ls_report *report)
{
    bool any_left = false;
    for (unsigned i = 0; i < plan->count; i++) {
        struct ls_term *term = &plan->terms[plan->shown[i]];
        const char *value = term->key ? only_value(&report->options.filter, term->key) : nullptr;
        if (value)
            LS_NEED(LS_PUSH(&report->elided, (struct ls_elided_key){term->key->name, value}));
        term->elided = value;
        any_left |= term->key && !value;
    }
    for (unsigned i = 0; !any_left && i < plan->count; i++)
        plan->terms[i].elided = false;
    return nullptr;
}

struct ls_error *ls_plan_make(const struct ls_source *source, struct ls_report *report,
                              struct ls_arena *arena, struct ls_plan *plan)
{
    const struct ls_report_options *options = &report->options;
    const struct ls_capture *capture = source->capture;
    struct planner planner = {capture, options, plan};
    plan->children = has_children(capture, options);
    LS_TRY(spell_sort_order(options, arena, &report->sort_order));
    LS_TRY(choose_terms(&planner, report->sort_order));
    lay_out_rows(plan, source);
    if (plan->needs_parallelism && !ls_parallelism_recorded(capture))
        return ls_fail(LS_ERROR_INPUT, "the latency field needs context switches in the capture: "
                                       "record with --switch-events");
    if (options->hierarchy && !plan->levels)
        return ls_fail(LS_ERROR_USAGE, "--hierarchy needs a sort key");
    report->levels = options->hierarchy ? plan->levels : 0;
    report->symbol_first =
        !options->fields && options->keys && strncmp(options->keys, "sym", strlen("sym")) == 0;
    if (options->widths && !options->hierarchy)
        LS_TRY(read_widths(plan, options->widths));
    return elide_keys(plan, report);
}
