/* Names the data and the function of each origin, and ranks both. */
#include "analysis/overview/stages.h"
#include "base/join.h"

/* Data or a function. Its text is its name, its detail and a global's binary, with NULs between. */
struct subject {
    uint64_t id; /* of its text */
    const char *text;
    size_t length;
    struct ls_usage usage;
    uint64_t findings;
    uint32_t row;
};

/* The findings that have an instruction, or a name. */
struct mention {
    uint64_t key;
    uint64_t findings;
};

struct work {
    struct ls_session *session;
    struct ls_overview *overview;
    struct ls_hash subjects[LS_SUBJECT_LINE];
    struct ls_hash instructions;
    struct ls_hash parts;
    struct ls_hash objects;
    struct ls_text text;
};

static void work_free(struct work *work)
{
    for (int i = 0; i < LS_SUBJECT_LINE; i++)
        ls_hash_free(&work->subjects[i]);
    ls_hash_free(&work->instructions);
    ls_hash_free(&work->parts);
    ls_hash_free(&work->objects);
    ls_text_free(&work->text);
}

static uint64_t digest(uint64_t hash, const char *string)
{
    for (; string && *string; string++)
        hash = ls_hash_mix(hash, (uint8_t)*string);
    return hash;
}

/* A finding on one line of a file adds "+0x" and an offset to the name that the file's row has. */
static uint64_t digest_object(const struct ls_object *object)
{
    const char *offset = object->is_named ? nullptr : strstr(object->name, "+0x");
    uint64_t hash = 0;
    for (const char *at = object->name; *at && at != offset; at++)
        hash = ls_hash_mix(hash, (uint8_t)*at);
    return hash;
}

static bool mention(struct ls_hash *mentions, uint64_t key, size_t finding)
{
    struct mention *entry = ls_hash_put(mentions, &key);
    if (entry)
        entry->findings |= LS_BIT(finding);
    return entry;
}

static uint64_t mentions_of(const struct ls_hash *mentions, uint64_t key)
{
    const struct mention *entry = ls_hash_find(mentions, &key);
    return entry ? entry->findings : 0;
}

static struct ls_error *index_findings(struct work *work)
{
    const struct ls_findings *findings = &work->overview->explanation->findings;
    for (size_t i = 0; i < findings->list.count && i < LS_LINKED_FINDINGS; i++) {
        const struct ls_finding *finding = &findings->list.items[i];
        LS_FOR_EACH(object, &finding->objects)
            LS_NEED(mention(&work->objects, digest_object(object), i));
        LS_FOR_EACH(part, &finding->parts) {
            LS_NEED(!part->full_name || mention(&work->parts, digest(0, part->full_name), i));
            LS_FOR_EACH(accessor, &part->accessors)
                LS_NEED(mention(&work->instructions,
                                digest(accessor->site.offset, accessor->site.file), i));
        }
    }
    return nullptr;
}

/* Adds the origin to the subject that the work's text and `detail` name. nullptr without memory. */
static struct subject *add_to(struct work *work, enum ls_subject kind, struct ls_origin *origin,
                              const char *detail, const char *binary)
{
    struct ls_text *text = &work->text;
    ls_text_char(text, '\0');
    ls_text_bytes(text, detail, strlen(detail) + 1);
    ls_text_put(text, binary);
    uint32_t id;
    if (text->failed || !ls_intern(&work->overview->names, text->bytes, text->length, &id))
        return nullptr;
    struct subject *subject = ls_hash_put(&work->subjects[kind], &(uint64_t){id});
    if (!subject)
        return nullptr;
    subject->text = ls_interned(&work->overview->names, id)->bytes;
    subject->length = text->length;
    text->length = 0;
    ls_usage_add(&subject->usage, &origin->usage);
    origin->rows[kind] = (uint32_t)ls_hash_index(&work->subjects[kind], subject);
    return subject;
}

static struct ls_error *name_data(struct work *work, struct ls_origin *origin, uint64_t by_code)
{
    const struct ls_session *session = work->session;
    const struct ls_origin_key *key = &origin->key;
    struct ls_datum datum = {
        .storage = key->storage,
        .file = key->file,
        .variable = key->variable,
        .type = key->type,
        .offset = key->offset,
        .index_unknown = key->index_unknown,
        .width = (uint16_t)key->width,
    };
    ls_datum_put(session->data, &datum, false, &work->text);
    const char *binary =
        datum.variable ? session->timeline->files.items[datum.file].short_name : "";
    struct subject *data =
        add_to(work, LS_SUBJECT_DATA, origin, ls_storage_name(datum.storage), binary);
    LS_NEED(data);
    uint64_t name = digest(0, data->text);
    uint64_t by_part = mentions_of(&work->parts, name);
    origin->findings = by_code & (by_part | mentions_of(&work->objects, name));
    data->findings |= by_part | origin->findings;
    return nullptr;
}

static struct ls_error *name_origin(struct work *work, struct ls_origin *origin)
{
    const struct ls_session *session = work->session;
    const struct ls_timeline *timeline = session->timeline;
    const struct ls_origin_key *key = &origin->key;
    const char *binary = timeline->files.items[key->code_file].short_name;
    ls_text_put(&work->text,
                key->function ? ls_names_text(session->names, key->function) : "[unknown]");
    struct subject *function = add_to(work, LS_SUBJECT_FUNCTION, origin, binary, "");
    LS_NEED(function);
    uint64_t by_code = mentions_of(&work->instructions, digest(key->code_offset, binary));
    function->findings |= by_code;
    origin->rows[LS_SUBJECT_DATA] = LS_NO_ROW;
    return key->has_data ? name_data(work, origin, by_code) : nullptr;
}

static int compare_subjects(const void *left, const void *right)
{
    const struct subject *a = *(struct subject *const *)left;
    const struct subject *b = *(struct subject *const *)right;
    int order = ls_compare_costs(ls_usage_cost(&a->usage), ls_usage_cost(&b->usage));
    return order ? order : memcmp(a->text, b->text, LS_MIN(a->length, b->length) + 1);
}

static struct ls_error *rank(const struct ls_hash *subjects, struct ls_subject_table *table)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct subject *) ranked = {};
    for (size_t i = 0; i < subjects->count; i++)
        LS_NEED(LS_PUSH(&ranked, ls_hash_at(subjects, i)));
    LS_SORT(&ranked, compare_subjects);
    for (uint32_t i = 0; i < ranked.count; i++) {
        struct subject *subject = ranked.items[i];
        subject->row = i < LS_MOST_SUBJECT_ROWS ? i : LS_NO_ROW;
        if (subject->row == LS_NO_ROW)
            continue;
        struct ls_subject_row row = {
            .name = subject->text,
            .detail = subject->text + strlen(subject->text) + 1,
            .usage = subject->usage,
            .findings = subject->findings,
        };
        LS_NEED(LS_PUSH(&table->rows, row));
    }
    table->left_out = ranked.count - table->rows.count;
    return nullptr;
}

static void absorb_origin(const void *, void *heir, void *entry)
{
    struct ls_origin *origin = heir, *part = entry;
    ls_usage_add(&origin->usage, &part->usage);
    part->usage = (struct ls_usage){};
    part->heir = origin;
}

struct ls_error *ls_overview_name_origins(struct ls_overview_counts *counts,
                                          struct ls_overview *overview)
{
    LS_TRY(
        ls_join_tables(&(struct ls_join){counts->session->threads, &counts->workers.items->origins,
                                         sizeof(*counts->workers.items), absorb_origin}));
    struct ls_hash subjects = ls_hash_of(sizeof(uint64_t), sizeof(struct subject));
    struct ls_hash mentions = ls_hash_of(sizeof(uint64_t), sizeof(struct mention));
    LS_AUTO(work_free)
    struct work work = {counts->session, overview, {subjects, subjects},
                        mentions,        mentions, mentions};
    LS_TRY(index_findings(&work));
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ls_origin *) distinct = {};
    LS_FOR_EACH(worker, &counts->workers) {
        for (size_t i = 0; i < worker->origins.count; i++) {
            struct ls_origin *origin = ls_hash_at(&worker->origins, i);
            if (origin->heir)
                continue;
            LS_NEED(LS_PUSH(&distinct, origin));
            LS_TRY(name_origin(&work, origin));
        }
    }

    for (int kind = 0; kind < LS_SUBJECT_LINE; kind++) {
        LS_TRY(rank(&work.subjects[kind], &overview->tables[kind]));
        LS_FOR_EACH(origin, &distinct) {
            uint32_t *row = &(*origin)->rows[kind];
            if (*row != LS_NO_ROW)
                *row = ((struct subject *)ls_hash_at(&work.subjects[kind], *row))->row;
        }
    }
    return nullptr;
}
