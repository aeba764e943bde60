/*
 * Code with no type for its operand, or with only a member's as in pthread_mutex_lock, touches the
 * object that other code shows to lie there.
 */
#include "analysis/data/value.h"
#include "analysis/explain/sharing/stages.h"

enum {
    REACH = 512,         /* bytes between lines that tell of each other */
    MOST_INSTANCES = 64, /* on one line */
};

/* An object whose type and start an access gave. */
struct instance {
    struct ls_place line; /* of that access */
    uint64_t start;
    const struct ls_datum *datum;
};

typedef LS_VECTOR(struct instance) instance_list;

/* Each namer takes one stretch of the lines. */
struct adoption {
    struct ls_sharing *sharing;
    instance_list found[LS_MOST_NAMERS];
    instance_list instances; /* all, in the lines' order */
};

static void free_adoption(struct adoption *adoption)
{
    for (size_t i = 0; i < LS_MOST_NAMERS; i++)
        ls_vector_free(&adoption->found[i]);
    ls_vector_free(&adoption->instances);
}

static struct ls_line *start_of_stretch(const struct ls_sharing *sharing, size_t namer)
{
    return sharing->lines.items + sharing->lines.count * namer / sharing->describer->namer_count;
}

static struct ls_error *list_instances(const struct ls_line *line, instance_list *instances)
{
    size_t first = instances->count;
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_datum *datum = &use->tally.label->datum;
        if (!ls_gives_instance(datum))
            continue;
        uint64_t start = line->place.offset + use->offset - datum->offset;
        size_t at = first;
        while (at < instances->count && (instances->items[at].start != start ||
                                         instances->items[at].datum->type != datum->type))
            at++;
        if (at == instances->count && at - first < MOST_INSTANCES)
            LS_NEED(LS_PUSH(instances, (struct instance){line->place, start, datum}));
    }
    return nullptr;
}

static bool covers(const struct instance *instance, uint64_t position)
{
    return position - instance->start < instance->datum->size;
}

/* A hash function or a copy sees any bytes as numbers. */
static bool is_part_of(const struct instance *part, const struct instance *whole)
{
    const struct ls_type *type = part->datum->type;
    return type->kind == LS_TYPE_SCALAR ||
           ls_type_holds(whole->datum->type, part->start - whole->start, type);
}

/* nullptr also if objects disagree, as they do where memory was freed and used again. */
static const struct instance *outermost_at(const struct instance *from, const struct instance *to,
                                           uint64_t position)
{
    const struct instance *whole = nullptr;
    for (const struct instance *each = from; each < to; each++)
        if (covers(each, position) && (!whole || each->datum->size > whole->datum->size))
            whole = each;
    for (const struct instance *each = from; whole && each < to; each++)
        if (each != whole && covers(each, position) && !is_part_of(each, whole))
            return nullptr;
    return whole;
}

static struct ls_error *adopt_line(struct ls_namer *namer, struct ls_line *line,
                                   const struct instance *from, const struct instance *to)
{
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_label *label = use->tally.label;
        if (label->datum.variable)
            continue;
        uint64_t position = line->place.offset + use->offset;
        const struct instance *whole = outermost_at(from, to, position);
        if (!whole || (label->is_named && label->datum.size >= whole->datum->size))
            continue;
        struct ls_datum datum = *whole->datum;
        datum.offset = position - whole->start;
        datum.width = use->tally.touch.width;
        LS_NEED(use->tally.label = ls_label_of(namer, &datum));
    }
    return nullptr;
}

static bool lies_far_before(struct ls_place a, struct ls_place b)
{
    return a.memory != b.memory ? a.memory < b.memory
                                : a.offset < b.offset && b.offset - a.offset > REACH;
}

static struct ls_error *label_uses(void *context, unsigned, size_t namer)
{
    const struct ls_sharing *sharing = context;
    LS_FOR_EACH(line, &sharing->lines) {
        LS_FOR_EACH_USE(use, line)
        {
            const struct ls_touch *touch = &use->tally.touch;
            if (ls_namer_of(sharing->describer, touch->code_map, touch->ip) == namer)
                LS_TRY(ls_label_tally(sharing->describer, &use->tally));
        }
    }
    return nullptr;
}

static struct ls_error *search_stretch(void *context, unsigned, size_t namer)
{
    struct adoption *adoption = context;
    const struct ls_line *end = start_of_stretch(adoption->sharing, namer + 1);
    for (const struct ls_line *line = start_of_stretch(adoption->sharing, namer); line < end;
         line++)
        LS_TRY(list_instances(line, &adoption->found[namer]));
    return nullptr;
}

static struct ls_error *adopt_stretch(void *context, unsigned, size_t namer)
{
    const struct adoption *adoption = context;
    const struct ls_sharing *sharing = adoption->sharing;
    const struct instance *all = adoption->instances.items;
    size_t count = adoption->instances.count, from = 0, to = 0;
    const struct ls_line *end = start_of_stretch(sharing, namer + 1);
    for (struct ls_line *line = start_of_stretch(sharing, namer); line < end; line++) {
        while (from < count && lies_far_before(all[from].line, line->place))
            from++;
        while (to < count && !lies_far_before(line->place, all[to].line))
            to++;
        if (from < to)
            LS_TRY(adopt_line(&sharing->describer->namers[namer], line, all + from, all + to));
    }
    return nullptr;
}

struct ls_error *ls_sharing_label(struct ls_sharing *sharing)
{
    LS_TRY(ls_run_namers(sharing->describer, label_uses, sharing));
    LS_AUTO(free_adoption) struct adoption adoption = {sharing};
    LS_TRY(ls_run_namers(sharing->describer, search_stretch, &adoption));
    for (size_t i = 0; i < LS_MOST_NAMERS; i++)
        LS_NEED(LS_APPEND(&adoption.instances, &adoption.found[i]));
    return ls_run_namers(sharing->describer, adopt_stretch, &adoption);
}
