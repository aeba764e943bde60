#include "analysis/export/facets.h"

#include "analysis/c2c/traits.h"
#include "decode/data_src_text.h"
#include "symbols/elf_file.h"

const struct ls_export_column ls_export_columns[LS_OUT_COLUMNS] = {
#define X(NAME, name, type, facet, null) {#name, LS_EXPORT_##type, LS_FACET_##facet, null},
    LS_EXPORT_COLUMNS(X)
#undef X
};

/* Each byte of invalid UTF-8 becomes U+FFFD. */
static void put_valid(struct ls_text *text, const char *string)
{
    for (const char *end = string + strlen(string); string < end;) {
        size_t length = ls_utf8_length(string, (size_t)(end - string));
        if (length)
            ls_text_bytes(text, string, length);
        else
            ls_text_put(text, "\xef\xbf\xbd");
        string += LS_MAX(length, 1);
    }
}

uint64_t ls_text_cell(struct ls_facets *facets, const char *string)
{
    if (!string || !*string)
        return 0;
    struct ls_text *text = &facets->scratch;
    text->length = 0;
    if (facets->is_printable)
        ls_text_printable(text, string, strlen(string));
    else
        put_valid(text, string);
    uint32_t id = 0;
    if (!text->failed && !ls_intern(&facets->texts, text->bytes, text->length, &id))
        text->failed = true;
    return (uint64_t)id + 1;
}

static uint64_t built_cell(struct ls_facets *facets, struct ls_text *text)
{
    const char *string = ls_text_string(text);
    facets->scratch.failed |= text->failed;
    return ls_text_cell(facets, string);
}

/* A report's words for a value, without perf's stray spaces, and null in place of "N/A". */
static uint64_t words_cell(struct ls_facets *facets, ls_put_fact_fn *put, uint64_t value)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    put(&text, value);
    ls_text_trim(&text);
    const char *words = ls_text_string(&text);
    facets->scratch.failed |= text.failed;
    words += strspn(words, " ");
    return ls_text_cell(facets, strcmp(words, "N/A") == 0 ? nullptr : words);
}

static uint64_t flag_cell(bool known, bool value)
{
    return known ? value : LS_ABSENT;
}

static void describe_file(struct ls_facets *facets, uint32_t id, uint64_t *name, uint64_t *build_id)
{
    const struct ls_file *file = &facets->session->timeline->files.items[id];
    char hex[LS_BUILD_ID_TEXT_SIZE];
    ls_build_id_text(&file->build_id, hex);
    *name = ls_text_cell(facets, id ? file->short_name : nullptr);
    *build_id = ls_text_cell(facets, hex);
}

static void describe_task(struct ls_facets *facets, const void *key, uint64_t *cells)
{
    const struct ls_task_facet *task = key;
    const struct ls_session *session = facets->session;
    cells[LS_OUT_HOST] = ls_text_cell(facets, facets->host);
    cells[LS_OUT_EVENT] = ls_text_cell(facets, session->capture->events.items[task->event].name);
    /* -1, for unknown, widens to LS_ABSENT. */
    cells[LS_OUT_CPU] = (uint64_t)(int64_t)task->cpu;
    cells[LS_OUT_PID] = (uint64_t)(int64_t)task->pid;
    cells[LS_OUT_TID] = (uint64_t)(int64_t)task->tid;
    cells[LS_OUT_COMM] =
        ls_text_cell(facets, task->comm ? session->timeline->comms.items[task->comm] : nullptr);
}

static void describe_code(struct ls_facets *facets, const void *key, uint64_t *cells)
{
    const struct ls_code_facet *code = key;
    const struct ls_session *session = facets->session;
    struct ls_name name =
        ls_names_find(session->names, facets->worker, (uint32_t)code->mapping, code->ip);
    cells[LS_OUT_IP] = code->ip;
    cells[LS_OUT_FUNCTION] =
        ls_text_cell(facets, name.id ? ls_names_text(session->names, name.id) : nullptr);
    describe_file(facets, session->timeline->mappings.items[code->mapping].file, &cells[LS_OUT_DSO],
                  &cells[LS_OUT_BUILD_ID]);
}

struct ls_data_facet ls_data_facet_of(const struct ls_facets *facets, struct ls_touch touch,
                                      uint64_t *data_offset)
{
    const struct ls_session *session = facets->session;
    struct ls_datum datum = ls_data_find(session->data, facets->worker, touch);
    struct ls_data_facet data = {
        datum.type, datum.variable, 0, datum.file, datum.width, (uint16_t)datum.storage,
    };
    if (datum.type)
        data.offset = ls_type_in_first_elements(datum.type, datum.offset, datum.width);
    if (datum.type && !datum.variable)
        data.file = session->timeline->mappings.items[touch.code_map].file;
    if ((datum.type || datum.variable) && !datum.index_unknown)
        *data_offset = datum.offset;
    return data;
}

static void describe_data(struct ls_facets *facets, const void *key, uint64_t *cells)
{
    const struct ls_data_facet *data = key;
    struct ls_datum datum = {
        .storage = data->storage,
        .file = data->file,
        .variable = data->variable,
        .type = data->type,
        .offset = data->offset,
        .width = data->width,
    };
    bool is_named = data->variable || data->type;
    LS_AUTO(ls_text_free) struct ls_text name = {};
    if (is_named || data->storage)
        ls_datum_put(facets->session->data, &datum, false, &name);
    cells[LS_OUT_DATA] = built_cell(facets, &name);
    cells[LS_OUT_VARIABLE] = ls_text_cell(facets, data->variable);
    cells[LS_OUT_TYPE] = ls_text_cell(facets, data->type ? data->type->name : nullptr);
    cells[LS_OUT_STORAGE] =
        ls_text_cell(facets, data->storage ? ls_storage_name(datum.storage) : nullptr);
    cells[LS_OUT_WIDTH] = data->width;
    describe_file(facets, is_named ? data->file : 0, &cells[LS_OUT_DATA_DSO],
                  &cells[LS_OUT_DATA_BUILD_ID]);
}

static void describe_source(struct ls_facets *facets, const struct ls_operation_facet *operation,
                            uint64_t *cells)
{
    uint64_t word = operation->data_src == LS_SRC_NONE ? 0 : operation->data_src;
    cells[LS_OUT_DATA_SRC] = word;
    cells[LS_OUT_OP] = words_cell(facets, ls_src_put_direction, word);
    cells[LS_OUT_LEVEL] = words_cell(facets, ls_src_put_level, word);
    cells[LS_OUT_SNOOP] = words_cell(facets, ls_src_put_snoop, word);
    cells[LS_OUT_TLB] = words_cell(facets, ls_src_put_tlb, word);
    cells[LS_OUT_BLOCKED] = words_cell(facets, ls_src_put_blocked, word);
    unsigned lock = LS_SRC_GET(word, LOCK);
    cells[LS_OUT_LOCKED] =
        flag_cell(cells[LS_OUT_OP] && !(lock & LS_LOCK_NA), lock & LS_LOCK_LOCKED);
    uint64_t traits = ls_traits_of(word, operation->has_address);
    bool snoop_known = traits & LS_TRAIT(LOAD_SNOOP_KNOWN);
    cells[LS_OUT_HITM] = flag_cell(snoop_known, traits & LS_TRAITS_HITM);
    cells[LS_OUT_PEER] = flag_cell(snoop_known, traits & LS_TRAITS_PEER);
}

static void describe_operation(struct ls_facets *facets, const void *key, uint64_t *cells)
{
    const struct ls_operation_facet *operation = key;
    describe_source(facets, operation, cells);
    cells[LS_OUT_PAGE_SIZE] = operation->page_size;
    cells[LS_OUT_EXCEPTION_LEVEL] = ls_measured_cell(operation->privilege);
    cells[LS_OUT_ATOMICITY] = words_cell(facets, ls_put_atomicity, operation->traits);
    cells[LS_OUT_MISALIGNED] = flag_cell(operation->traits & LS_ACCESS_ALIGNMENT_KNOWN,
                                         operation->traits & LS_ACCESS_MISALIGNED);
    cells[LS_OUT_SIMD] = words_cell(facets, ls_put_simd, operation->simd);
    cells[LS_OUT_VECTOR_BITS] = operation->vector_bits;
}

static const struct {
    size_t key_size;
    void (*describe)(struct ls_facets *facets, const void *key, uint64_t *cells);
} kinds[LS_FACETS] = {
    [LS_FACET_TASK] = {sizeof(struct ls_task_facet), describe_task},
    [LS_FACET_CODE] = {sizeof(struct ls_code_facet), describe_code},
    [LS_FACET_DATA] = {sizeof(struct ls_data_facet), describe_data},
    [LS_FACET_OPERATION] = {sizeof(struct ls_operation_facet), describe_operation},
};

void ls_facets_init(struct ls_facets *facets, struct ls_session *session, const char *host,
                    unsigned worker)
{
    *facets = (struct ls_facets){.session = session, .host = host, .worker = worker};
    for (size_t i = 0; i < LS_FACETS; i++)
        facets->keys[i] = ls_hash_of(kinds[i].key_size, kinds[i].key_size);
}

void ls_facets_free(struct ls_facets *facets)
{
    for (size_t i = 0; i < LS_FACETS; i++)
        ls_hash_free(&facets->keys[i]);
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++)
        ls_vector_free(&facets->cells[i]);
    ls_interner_free(&facets->texts);
    ls_text_free(&facets->scratch);
    ls_facets_init(facets, facets->session, facets->host, facets->worker);
}

bool ls_facets_describe(struct ls_facets *facets)
{
    for (enum ls_facet facet = 0; facet < LS_FACETS; facet++) {
        const struct ls_hash *keys = &facets->keys[facet];
        for (size_t *id = &facets->described[facet]; *id < keys->count; ++*id) {
            uint64_t cells[LS_OUT_COLUMNS] = {};
            kinds[facet].describe(facets, ls_hash_at(keys, *id), cells);
            for (size_t i = 0; i < LS_OUT_COLUMNS; i++)
                if (ls_export_columns[i].facet == facet && !LS_PUSH(&facets->cells[i], cells[i]))
                    facets->scratch.failed = true;
        }
    }
    return !facets->scratch.failed;
}
