#include "output/explain/explain.h"

enum {
    VERSION = 1,
    LINE_DEPTH = 4, /* a line for each part and accessor */
};

static void put_cost_members(struct ls_cost cost, enum ls_cost_unit unit, struct ls_json *json)
{
    ls_json_unsigned(json, "value", ls_cost_amount(cost, unit));
    ls_json_unsigned(json, "samples", cost.samples);
}

static void put_cost(struct ls_cost cost, enum ls_cost_unit unit, const char *key,
                     struct ls_json *json)
{
    ls_json_object(json, key);
    put_cost_members(cost, unit, json);
    ls_json_end_object(json);
}

static void put_source_line(struct ls_source_line line, struct ls_json *json)
{
    ls_json_string(json, "file", line.path);
    if (line.path)
        ls_json_unsigned(json, "line", line.line);
    else
        ls_json_null(json, "line");
}

static void put_site(const struct ls_code_site *site, struct ls_json *json)
{
    ls_json_string(json, "function", site->function);
    put_source_line(site->line, json);
    ls_json_string(json, "binary", site->file);
    ls_json_address(json, "ip", site->ip);
}

static void put_accessor(const struct ls_finding *finding, const struct ls_part *part,
                         const struct ls_accessor *accessor, struct ls_json *json)
{
    ls_json_object(json, nullptr);
    ls_json_unsigned(json, "part", part - finding->parts.items);
    ls_json_string(json, "data", part->full_name);
    ls_json_string(json, "member", part->name);
    ls_json_string(json, "thread", accessor->thread);
    ls_json_signed(json, "pid", accessor->pid);
    ls_json_signed(json, "tid", accessor->tid);
    ls_json_unsigned(json, "threads", LS_MAX(accessor->thread_count, 1));
    ls_json_unsigned(json, "reads", accessor->reads);
    ls_json_unsigned(json, "writes", accessor->writes);
    ls_json_bool(json, "atomic", accessor->atomic);
    ls_json_bool(json, "victim", accessor->is_victim);
    put_cost(accessor->cost, finding->unit, "cost", json);
    put_site(&accessor->site, json);
    ls_json_array(json, "callers");
    for (size_t i = 0; i < accessor->caller_count; i++) {
        ls_json_object(json, nullptr);
        put_site(&accessor->callers[i], json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void put_part(const struct ls_finding *finding, const struct ls_part *part,
                     struct ls_json *json)
{
    uint64_t reads = 0;
    uint64_t writes = 0;
    LS_FOR_EACH(accessor, &part->accessors) {
        reads += accessor->reads;
        writes += accessor->writes;
    }
    ls_json_object(json, nullptr);
    ls_json_string(json, "name", part->full_name);
    ls_json_string(json, "member", part->name);
    ls_json_string(json, "type", part->type ? part->type->name : nullptr);
    ls_json_unsigned(json, "object", part->object);
    ls_json_unsigned(json, "offset", part->offset);
    ls_json_unsigned(json, "size", part->size);
    ls_json_signed(json, "line_offset", part->line_offset);
    ls_json_bool(json, "truly_shared", part->truly_shared);
    ls_json_unsigned(json, "reads", reads);
    ls_json_unsigned(json, "writes", writes);
    put_cost(part->cost, finding->unit, "cost", json);
    ls_json_end_object(json);
}

static void put_object(const struct ls_object *object, struct ls_json *json)
{
    ls_json_object(json, nullptr);
    ls_json_string(json, "name", object->name);
    ls_json_bool(json, "named", object->is_named);
    ls_json_string(json, "storage", ls_storage_name(object->storage));
    ls_json_string(json, "type", object->type ? object->type->name : nullptr);
    ls_json_unsigned(json, "size", object->size);
    ls_json_unsigned(json, "instances", object->instances);
    ls_json_string(json, "binary", object->file);
    ls_json_string(json, "reached_by", object->reached_by);
    put_source_line(object->declared, json);
    ls_json_end_object(json);
}

static const char *name_of(const struct ls_finding *finding, size_t index, bool full)
{
    const struct ls_part *part = &finding->parts.items[index];
    if (!full)
        return part->name;
    return part->full_name ? part->full_name : finding->objects.items[part->object].name;
}

const char *ls_new_part_name(const struct ls_finding *finding, size_t part, bool full)
{
    const char *name = name_of(finding, part, full);
    bool is_new = name && *name;
    for (size_t j = part; is_new && j--;)
        is_new = !name_of(finding, j, full) || strcmp(name_of(finding, j, full), name) != 0;
    return is_new ? name : nullptr;
}

static void put_names(const struct ls_finding *finding, const char *key, bool full,
                      struct ls_json *json)
{
    ls_json_array(json, key);
    for (size_t i = 0; i < finding->parts.count; i++) {
        const char *name = ls_new_part_name(finding, i, full);
        if (name)
            ls_json_string(json, nullptr, name);
    }
    ls_json_end_array(json);
}

static void put_fix(const struct ls_advice *advice, const char *key, struct ls_json *json)
{
    static const char *const remedies[] = {
        [LS_REMEDY_NONE] = nullptr,
        [LS_REMEDY_ALIGN_MEMBERS] = "align-members",
        [LS_REMEDY_REORDER_MEMBERS] = "reorder-members",
        [LS_REMEDY_PAD_ELEMENTS] = "pad-elements",
        [LS_REMEDY_ALIGN_GLOBALS] = "align-globals",
        [LS_REMEDY_ALIGN_OBJECTS] = "align-objects",
    };
    if (!advice || advice->remedy == LS_REMEDY_NONE) {
        ls_json_null(json, key);
        return;
    }
    ls_json_object(json, key);
    ls_json_string(json, "remedy", remedies[advice->remedy]);
    ls_json_string(json, "subject", advice->subject);
    ls_json_unsigned(json, "alignment", advice->alignment);
    ls_json_unsigned(json, "old_size", advice->old_size);
    ls_json_unsigned(json, "new_size", advice->new_size);
    ls_json_array(json, "layout");
    LS_FOR_EACH(placement, &advice->layout) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "name", placement->name);
        ls_json_unsigned(json, "offset", placement->offset);
        ls_json_unsigned(json, "size", placement->size);
        ls_json_bool(json, "aligned", placement->starts_line);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    put_fix(advice->also, "also", json);
    ls_json_end_object(json);
}

static void put_aborts(const struct ls_finding *finding, struct ls_json *json)
{
    static const char *const causes[LS_ABORT_CAUSES] = {
        [LS_ABORT_CONFLICT] = "conflict", [LS_ABORT_CAPACITY] = "capacity",
        [LS_ABORT_EXPLICIT] = "explicit", [LS_ABORT_INSTRUCTION] = "instruction",
        [LS_ABORT_OTHER] = "other",
    };
    if (finding->kind != LS_TSX_ABORTS) {
        ls_json_null(json, "aborts");
        return;
    }
    ls_json_object(json, "aborts");
    for (size_t cause = 0; cause < LS_ABORT_CAUSES; cause++)
        put_cost(finding->aborts[cause], finding->unit, causes[cause], json);
    ls_json_end_object(json);
}

static void put_lines(const struct ls_finding *finding, struct ls_json *json)
{
    static const char *const neighbours[] = {
        [LS_NEIGHBOURS_UNKNOWN] = nullptr,     [LS_NEIGHBOURS_MEMBERS] = "members",
        [LS_NEIGHBOURS_ELEMENTS] = "elements", [LS_NEIGHBOURS_GLOBALS] = "globals",
        [LS_NEIGHBOURS_OBJECTS] = "objects",
    };
    if (!ls_is_sharing(finding->kind)) {
        ls_json_null(json, "lines");
        return;
    }
    ls_json_object(json, "lines");
    ls_json_unsigned(json, "count", finding->lines);
    ls_json_unsigned(json, "size", finding->line_size);
    ls_json_address(json, "example", finding->example_line);
    ls_json_string(json, "neighbours", neighbours[finding->neighbours]);
    ls_json_end_object(json);
}

const char *ls_cost_unit_name(enum ls_cost_unit unit)
{
    static const char *const units[] = {
        [LS_COST_CYCLES] = "cycles",
        [LS_COST_NANOSECONDS] = "nanoseconds",
        [LS_COST_ABORT_CYCLES] = "abort-cycles",
        [LS_COST_SAMPLES] = "samples",
    };
    return units[unit];
}

static void put_costs(const struct ls_finding *finding, struct ls_json *json)
{
    ls_json_object(json, "cost");
    ls_json_string(json, "unit", ls_cost_unit_name(finding->unit));
    put_cost_members(finding->cost, finding->unit, json);
    ls_json_real(json, "share", ls_finding_share(finding));
    put_cost(finding->measured, finding->unit, "measured", json);
    put_cost(finding->total, finding->unit, "total", json);
    ls_json_end_object(json);
}

void ls_finding_put_json(const struct ls_finding *finding, const char *key, struct ls_json *json)
{
    ls_json_object(json, key);
    ls_json_string(json, "kind", ls_finding_kind_name(finding->kind));
    ls_json_string(json, "evidence", finding->measured.samples ? "measured" : "inferred");
    ls_json_string(json, "name", finding->name);
    put_costs(finding, json);
    put_names(finding, "data", true, json);
    put_names(finding, "members", false, json);
    ls_json_array(json, "objects");
    LS_FOR_EACH(object, &finding->objects)
        put_object(object, json);
    ls_json_end_array(json);
    ls_json_array(json, "parts");
    LS_FOR_EACH(part, &finding->parts)
        put_part(finding, part, json);
    ls_json_end_array(json);
    ls_json_array(json, "accessors");
    LS_FOR_EACH(part, &finding->parts)
        LS_FOR_EACH(accessor, &part->accessors)
            put_accessor(finding, part, accessor, json);
    ls_json_end_array(json);
    put_lines(finding, json);
    put_aborts(finding, json);
    ls_json_string(json, "advice", finding->advice.text);
    put_fix(&finding->advice, "fix", json);
    ls_json_end_object(json);
}

void ls_verdict_put_json(const struct ls_explanation *explanation, const char *path,
                         struct ls_json *json)
{
    static const char *const verdicts[] = {
        [LS_OUTCOME_FINDINGS] = "findings",
        [LS_OUTCOME_NO_CONTENTION] = "no-contention",
        [LS_OUTCOME_CANNOT_TELL] = "cannot-tell",
    };
    ls_json_string(json, "capture", path);
    ls_json_string(json, "source", explanation->source);
    ls_json_unsigned(json, "samples", explanation->samples);
    ls_json_string(json, "verdict", verdicts[explanation->outcome]);
    ls_json_string(json, "reason", explanation->reason);
    ls_json_array(json, "needed_binaries");
    LS_FOR_EACH(needed, &explanation->needed) {
        ls_json_object(json, nullptr);
        ls_json_string(json, "path", needed->file->path);
        ls_json_string(json, "lacks", needed->is_at_hand ? "debug-info" : "file");
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_explanation_put_object(const struct ls_explanation *explanation, const char *path,
                               const char *key, struct ls_json *json)
{
    ls_json_object(json, key);
    ls_json_unsigned(json, "version", VERSION);
    ls_verdict_put_json(explanation, path, json);
    ls_json_array(json, "findings");
    LS_FOR_EACH(finding, &explanation->findings.list)
        if (!ls_json_overflows(json))
            ls_finding_put_json(finding, nullptr, json);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

void ls_explanation_put_json(const struct ls_explanation *explanation, const char *path,
                             struct ls_text *text)
{
    ls_explanation_put_object(explanation, path, nullptr, &(struct ls_json){text, LINE_DEPTH});
}
