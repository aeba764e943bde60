/* Names one access, with the cells that an export has for it. */
#include "library/library.h"

static const char *text_of(const struct ls_facets *facets, uint64_t cell)
{
    return cell ? ls_facets_text(facets, cell)->bytes : nullptr;
}

static const char *text_in(const struct ls_facets *facets, size_t column, uint32_t id)
{
    return text_of(facets, facets->cells[column].items[id]);
}

static bool describe(struct ls_facets *facets, enum ls_facet facet, const void *key, uint32_t *id)
{
    return ls_facets_add(facets, facet, key, id) && ls_facets_describe(facets);
}

/* Each of these four gives false when memory runs out. */
static bool name_comm(struct linesight_reader *reader, const struct ls_ref *ref)
{
    uint32_t id;
    if (!describe(&reader->facets, LS_FACET_TASK, &(struct ls_task_facet){.comm = ref->comm}, &id))
        return false;
    reader->names.comm = text_in(&reader->facets, LS_OUT_COMM, id);
    return true;
}

static bool name_code(struct linesight_reader *reader, const struct ls_ref *ref)
{
    struct ls_facets *facets = &reader->facets;
    uint32_t id;
    if (!describe(facets, LS_FACET_CODE, &(struct ls_code_facet){ref->ip, ref->code_map}, &id))
        return false;
    reader->names.function = text_in(facets, LS_OUT_FUNCTION, id);
    reader->names.dso = text_in(facets, LS_OUT_DSO, id);
    reader->names.build_id = text_in(facets, LS_OUT_BUILD_ID, id);
    return true;
}

static bool name_source(struct linesight_reader *reader, const struct ls_ref *ref)
{
    struct ls_facets *facets = &reader->facets;
    struct ls_source_line source =
        ls_names_line(facets->session->names, facets->worker, ref->code_map, ref->ip);
    uint64_t cell = ls_text_cell(facets, source.path);
    if (facets->scratch.failed)
        return false;
    reader->names.file = text_of(facets, cell);
    reader->names.line = cell ? source.line : 0;
    return true;
}

static bool name_data(struct linesight_reader *reader, const struct ls_ref *ref)
{
    if (!ls_touches_memory(LS_SRC(OP, ref->operation), ref->addr))
        return true;
    struct ls_facets *facets = &reader->facets;
    struct ls_touch touch = {
        ref->ip, ref->addr, ref->code_map, ref->data_map, ref->width, ref->operation & LS_OP_STORE,
    };
    uint64_t offset = LS_ABSENT;
    struct ls_data_facet data = ls_data_facet_of(facets, touch, &offset);
    uint32_t id;
    if (!describe(facets, LS_FACET_DATA, &data, &id))
        return false;
    struct linesight_names *names = &reader->names;
    names->data = text_in(facets, LS_OUT_DATA, id);
    names->variable = text_in(facets, LS_OUT_VARIABLE, id);
    names->type = text_in(facets, LS_OUT_TYPE, id);
    names->data_offset = (int64_t)offset;
    names->storage = text_in(facets, LS_OUT_STORAGE, id);
    names->data_dso = text_in(facets, LS_OUT_DATA_DSO, id);
    return true;
}

static const struct {
    uint64_t bit;
    bool (*name)(struct linesight_reader *reader, const struct ls_ref *ref);
} namers[] = {
    {LINESIGHT_NAME_COMM, name_comm},
    {LINESIGHT_NAME_CODE, name_code},
    {LINESIGHT_NAME_SOURCE, name_source},
    {LINESIGHT_NAME_DATA, name_data},
};

static bool belongs(const struct ls_ref *ref, const struct linesight_capture *capture)
{
    const struct ls_timeline *timeline = capture->session->timeline;
    return ref->capture == ls_capture_tag(capture) && ref->comm < timeline->comms.count &&
           LS_MAX(ref->code_map, ref->data_map) < timeline->mappings.count;
}

static struct ls_error *resolve(struct linesight_reader *reader, const struct linesight_ref *ref,
                                uint64_t wanted, const struct linesight_names **names)
{
    LS_NEED_ARGUMENT(names);
    *names = nullptr;
    LS_NEED_ARGUMENT(reader);
    LS_NEED_ARGUMENT(ref);
    LS_TRY(ls_check_known("names", wanted, LS_BIT(LS_COUNT(namers)) - 1));
    struct ls_ref access = (union ls_ref_bytes){.opaque = *ref}.ref;
    if (!belongs(&access, reader->capture))
        return ls_fail(LS_ERROR_USAGE, "the ref is not of this reader's capture");

    const struct ls_timeline *timeline = reader->capture->session->timeline;
    LS_NEED(!reader->facets.scratch.failed &&
            ls_twins_find(&reader->twins, timeline, &access.code_map, &access.code_map, 1));
    reader->names = (struct linesight_names){.data_offset = -1};
    for (size_t i = 0; i < LS_COUNT(namers); i++)
        if (wanted & namers[i].bit)
            LS_NEED(namers[i].name(reader, &access));
    *names = &reader->names;
    return nullptr;
}

struct linesight_error *linesight_resolve(struct linesight_reader *reader,
                                          const struct linesight_ref *ref, uint64_t wanted,
                                          const struct linesight_names **names)
{
    return ls_publish_error(resolve(reader, ref, wanted, names));
}
