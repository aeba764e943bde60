#include "output/script_fields.h"

#define HEADING (LS_SHOW(COMM) | LS_SHOW(TID) | LS_SHOW(CPU) | LS_SHOW(TIME) | LS_SHOW(EVENT))
#define CODE (LS_SHOW(IP) | LS_SHOW(SYM) | LS_SHOW(SYMOFF) | LS_SHOW(DSO))
#define USUAL (HEADING | CODE | LS_SHOW(PERIOD))
#define MEMORY                                                                                     \
    (LS_SHOW(ADDR) | LS_SHOW(DATA_SRC) | LS_SHOW(WEIGHT) | LS_SHOW(PHYS_ADDR) |                    \
     LS_SHOW(DATA_PAGE_SIZE) | LS_SHOW(CODE_PAGE_SIZE) | LS_SHOW(INS_LAT) | LS_SHOW(RETIRE_LAT))

static const struct field {
    const char *name;
    uint64_t needs;
    bool trace_excuses;
} known_fields[] = {
#define X(NAME, name, needs, excused) {name, needs, excused},
    LS_SCRIPT_FIELDS(X)
#undef X
};

/* perf's other fields. */
static const char *const lacking_fields[] = {
    "bpf-output", "brcntr",     "brstackdisasm", "brstackinsn", "brstackinsnlen", "brstackoff",
    "brstacksym", "callindent", "cgroup",        "disasm",      "dsoff",          "insn",
    "insnlen",    "ipc",        "iregs",         "machine_pid", "metric",         "misc",
    "srccode",    "synth",      "tod",           "trace",       "uregs",          "vcpu",
};

static const struct {
    const char *prefix;
    uint64_t defaults;
} kinds[LS_SCRIPT_KINDS] = {
    [LS_EVENT_HARDWARE] = {"hw", USUAL},
    [LS_EVENT_SOFTWARE] = {"sw", USUAL},
    [LS_EVENT_TRACEPOINT] = {"trace", HEADING},
    [LS_EVENT_HW_CACHE] = {nullptr, USUAL},
    [LS_EVENT_RAW] = {"raw", USUAL | MEMORY},
    [LS_EVENT_BREAKPOINT] = {"break", USUAL},
    [LS_SCRIPT_KIND_SYNTH] = {"synth", HEADING | CODE},
    [LS_SCRIPT_KIND_OTHER] = {nullptr, USUAL},
};

static bool spells(const char *text, size_t length, const char *name)
{
    return name && strlen(name) == length && !memcmp(text, name, length);
}

/* Yields no bit for a field that we lack, which may only be removed. */
static struct ls_error *find_field(const char *name, size_t length, bool removing, uint64_t *bit)
{
    *bit = 0;
    for (size_t i = 0; i < LS_COUNT(known_fields); i++) {
        if (spells(name, length, known_fields[i].name)) {
            *bit = LS_BIT(i);
            return nullptr;
        }
    }
    for (size_t i = 0; i < LS_COUNT(lacking_fields); i++)
        if (spells(name, length, lacking_fields[i]))
            return removing ? nullptr
                            : ls_fail(LS_ERROR_USAGE, "-F: perf's field '%s' is not supported",
                                      lacking_fields[i]);
    return ls_fail(LS_ERROR_USAGE, "-F: unknown field '%.*s'", (int)length, name);
}

static struct ls_error *parse_list(const char *list, struct ls_script_choice *change)
{
    bool signed_seen = false, plain_seen = false;
    for (list += strspn(list, ","); *list; list += strspn(list, ",")) {
        bool removing = *list == '-';
        bool has_sign = removing || *list == '+';
        signed_seen |= has_sign;
        plain_seen |= !has_sign;
        if (signed_seen && plain_seen)
            return ls_fail(LS_ERROR_USAGE, "-F: cannot mix +field or -field with plain fields");

        list += has_sign;
        size_t length = strcspn(list, ",");
        uint64_t bit;
        LS_TRY(find_field(list, length, removing, &bit));
        change->added = removing ? change->added & ~bit : change->added | bit;
        change->removed = removing ? change->removed | bit : change->removed & ~bit;
        list += length;
    }
    change->replaced = !signed_seen;
    return nullptr;
}

static void apply(struct ls_script_choice *choice, const struct ls_script_choice *change)
{
    if (change->replaced)
        *choice = (struct ls_script_choice){.replaced = true};
    choice->named = change->named;
    choice->added = (choice->added & ~change->removed) | change->added;
    choice->removed = (choice->removed & ~change->added) | change->removed;
    choice->demanded = (choice->demanded | change->demanded) & choice->added;
}

struct ls_error *ls_script_request_parse(struct ls_script_request *request, const char *text)
{
    const char *colon = strchr(text, ':');
    if (!*text)
        return ls_fail(LS_ERROR_USAGE, "-F needs at least one field");
    struct ls_script_choice change = {};
    LS_TRY(parse_list(colon ? colon + 1 : text, &change));
    request->given = true;

    if (!colon) {
        change.demanded = change.added;
        for (size_t kind = 0; kind < LS_SCRIPT_KINDS; kind++)
            apply(&request->kinds[kind], &change);
        return nullptr;
    }
    for (size_t kind = 0; kind < LS_SCRIPT_KINDS; kind++) {
        if (spells(text, colon - text, kinds[kind].prefix)) {
            /* As in perf, only an empty list insists that there are such events. */
            change.named = change.replaced && !change.added && kind != LS_SCRIPT_KIND_SYNTH;
            apply(&request->kinds[kind], &change);
            return nullptr;
        }
    }
    return ls_fail(LS_ERROR_USAGE, "-F: unknown event type '%.*s': use hw, sw, trace, raw or break",
                   (int)(colon - text), text);
}

bool ls_script_request_names_accesses(const struct ls_script_request *request)
{
    return request->kinds[LS_EVENT_SOFTWARE].added &
           (LS_SHOW(ADDR) | LS_SHOW(DATA_SRC) | LS_SHOW(DIRECTION) | LS_SHOW(WIDTH) |
            LS_SHOW(ATOMIC) | LS_SHOW(DATA));
}

static size_t kind_of(const struct ls_source *source, const struct ls_channel *channel)
{
    if (channel->group)
        return LS_EVENT_HARDWARE;
    uint32_t type = source->capture->events.items[channel->event].attr.type;
    return type <= LS_EVENT_BREAKPOINT ? type : LS_SCRIPT_KIND_OTHER;
}

/* perf judges all the events of a kind by the first that can have samples. */
static const struct ls_channel *first_of_kind(const struct ls_source *source, size_t kind)
{
    LS_FOR_EACH(channel, &source->channels) {
        const struct ls_attr *attr = &source->capture->events.items[channel->event].attr;
        bool dummy = attr->type == LS_EVENT_SOFTWARE && attr->config == LS_SOFTWARE_DUMMY;
        if (!dummy && kind_of(source, channel) == kind)
            return channel;
    }
    return nullptr;
}

/* Drops the fields that the channel lacks, or fails if the user demanded one. */
static struct ls_error *fit_to_channel(const struct ls_capture *capture,
                                       const struct ls_channel *channel, uint64_t demanded,
                                       uint64_t *fields)
{
    bool has_trace = capture->features[LS_FEATURE_AUXTRACE].at || capture->auxtrace_type;
    if (*fields & LS_SHOW(SYMOFF) && !(*fields & LS_SHOW(SYM)))
        return ls_fail(LS_ERROR_USAGE, "-F: symoff needs sym");
    for (size_t i = 0; i < LS_COUNT(known_fields); i++) {
        const struct field *field = &known_fields[i];
        if (!(*fields & LS_BIT(i)) || !field->needs || channel->sample_type & field->needs)
            continue;
        if (!(demanded & LS_BIT(i)))
            *fields &= ~LS_BIT(i);
        else if (!has_trace || !field->trace_excuses)
            return ls_fail(LS_ERROR_INPUT, "cannot print '%s': event '%s' did not record it",
                           field->name, channel->name);
    }
    if (*fields & LS_SHOW(SRCLINE) && !(*fields & LS_SHOW(IP)))
        return ls_fail(LS_ERROR_USAGE, "-F: srcline needs ip");
    return nullptr;
}

/* The fields that perf adds unasked, so that there is somewhere to show call chains. */
static uint64_t fields_for_chains(const struct ls_script_choice *choice,
                                  const struct ls_capture *capture, size_t kind)
{
    uint64_t fields = 0;
    bool untouched = !choice->replaced && !choice->added && !choice->removed;
    LS_FOR_EACH(event, &capture->events) {
        if (!(event->attr.sample_type & LS_SAMPLE_CALLCHAIN))
            continue;
        if (capture->piped)
            fields |= (LS_SHOW(IP) | LS_SHOW(SYM)) & ~choice->removed;
        else if (untouched && kind == LS_EVENT_TRACEPOINT && event->attr.type == kind)
            fields |= CODE;
    }
    return fields;
}

struct ls_error *ls_script_choose_fields(const struct ls_script_request *request,
                                         const struct ls_session *session, bool call_chains,
                                         uint64_t *fields)
{
    const struct ls_source *source = session->source;
    uint64_t by_kind[LS_SCRIPT_KINDS];
    for (size_t kind = 0; kind < LS_SCRIPT_KINDS; kind++) {
        const struct ls_script_choice *choice = &request->kinds[kind];
        uint64_t defaults = choice->replaced ? 0 : kinds[kind].defaults;
        by_kind[kind] = (defaults & ~choice->removed) | choice->added;

        const struct ls_channel *first = first_of_kind(source, kind);
        if (!first && choice->named)
            return ls_fail(LS_ERROR_INPUT, "-F: the capture has no events of type '%s'",
                           kinds[kind].prefix);
        if (first)
            LS_TRY(fit_to_channel(source->capture, first, choice->demanded, &by_kind[kind]));
        if (call_chains)
            by_kind[kind] |= fields_for_chains(choice, source->capture, kind);
    }
    if (first_of_kind(source, LS_EVENT_TRACEPOINT) && !request->kinds[LS_EVENT_TRACEPOINT].replaced)
        ls_warn(&session->log, "tracepoints are printed without their arguments");
    for (size_t i = 0; i < source->channels.count; i++)
        fields[i] = by_kind[kind_of(source, &source->channels.items[i])];
    return nullptr;
}
