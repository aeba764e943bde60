/*
 * Protocol buffers that follow one another read as one message, so the profile is streamed as many
 * small ones, each with one string, function, mapping, location or sample.
 */
#include "base/build_id.h"
#include "output/export/stacks.h"

#include <profile.pb-c.h>
#include <zlib.h>

enum {
    BLOCK_SIZE = 64 << 10,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    ZLIB_MEMORY_LEVEL = 8,
};

typedef Perftools__Profiles__Profile profile_message;

struct function_key {
    int64_t name;
    int64_t path;
};

struct known_string {
    uint64_t address;
    int64_t index; /* plus 1 */
};

struct writer {
    const struct ls_stacks *stacks;
    struct ls_sink *sink;
    z_stream gzip;
    struct ls_text packed; /* not yet compressed; `failed` stands for any lack of memory */
    struct ls_interner strings;
    struct ls_hash known_strings;
    struct ls_hash functions;
    struct ls_text scratch;
    LS_VECTOR(uint64_t) ids;
    LS_VECTOR(Perftools__Profiles__Line) lines;
    LS_VECTOR(Perftools__Profiles__Line *) line_pointers;
};

static const struct {
    const char *type;
    const char *unit;
} measures[LS_STACK_MEASURES] = {
    [LS_STACK_SAMPLES] = {"samples", "count"},
    [LS_STACK_TIME] = {"time", "nanoseconds"},
    [LS_STACK_LATENCY] = {"latency", "cycles"},
};

static void free_writer(struct writer *writer)
{
    deflateEnd(&writer->gzip);
    ls_text_free(&writer->packed);
    ls_interner_free(&writer->strings);
    ls_hash_free(&writer->known_strings);
    ls_hash_free(&writer->functions);
    ls_text_free(&writer->scratch);
    ls_vector_free(&writer->ids);
    ls_vector_free(&writer->lines);
    ls_vector_free(&writer->line_pointers);
}

static struct ls_error *drain(struct writer *writer, bool last)
{
    LS_NEED(!writer->packed.failed);
    if (!last && writer->packed.length < BLOCK_SIZE)
        return nullptr;
    z_stream *gzip = &writer->gzip;
    gzip->next_in = (Bytef *)writer->packed.bytes;
    gzip->avail_in = (uInt)writer->packed.length;
    do {
        gzip->next_out = (Bytef *)ls_text_extend(&writer->sink->text, BLOCK_SIZE);
        LS_NEED(gzip->next_out);
        gzip->avail_out = BLOCK_SIZE;
        deflate(gzip, last ? Z_FINISH : Z_NO_FLUSH);
        writer->sink->text.length -= gzip->avail_out;
    } while (!gzip->avail_out);
    writer->packed.length = 0;
    return ls_sink_drain(writer->sink);
}

static void put_part(struct writer *writer, profile_message part)
{
    part.base =
        (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&perftools__profiles__profile__descriptor);
    char *room = ls_text_extend(&writer->packed, protobuf_c_message_get_packed_size(&part.base));
    if (room)
        protobuf_c_message_pack(&part.base, (uint8_t *)room);
}

/* Writes a profile whose repeated `field` holds only `item`. */
#define PUT_ONE(writer, field, item)                                                               \
    put_part(writer, (profile_message){.n_##field = 1, .field = &(typeof(item)){item}})

/* The string's index, which is 0 for nullptr. pprof prints names as they are, and needs UTF-8. */
static int64_t put_string(struct writer *writer, const char *raw)
{
    struct ls_text *text = &writer->scratch;
    text->length = 0;
    if (raw)
        ls_text_printable(text, raw, strlen(raw));
    char *string = (char *)ls_text_string(text);
    size_t known = writer->strings.table.count;
    uint32_t id = 0;
    if (text->failed || !ls_intern(&writer->strings, string, text->length, &id))
        writer->packed.failed = true;
    else if (id == known)
        PUT_ONE(writer, string_table, string);
    return id;
}

/* The same, but faster, for a string that outlasts the writer. */
static int64_t put_lasting_string(struct writer *writer, const char *raw)
{
    struct known_string *known = ls_hash_put(&writer->known_strings, &(uint64_t){(uintptr_t)raw});
    writer->packed.failed |= !known;
    if (known && !known->index)
        known->index = put_string(writer, raw) + 1;
    return known ? known->index - 1 : 0;
}

static void put_measures(struct writer *writer)
{
    for (unsigned i = 0; i < LS_STACK_MEASURES; i++) {
        if (!writer->stacks->measured[i])
            continue;
        Perftools__Profiles__ValueType type = PERFTOOLS__PROFILES__VALUE_TYPE__INIT;
        type.type = put_string(writer, measures[i].type);
        type.unit = put_string(writer, measures[i].unit);
        PUT_ONE(writer, sample_type, &type);
    }
    int64_t weight = put_string(writer, measures[writer->stacks->weight].type);
    put_part(writer, (profile_message){.default_sample_type = weight});
}

/* pprof looks for the binary of a mapping that has no functions, and names its addresses itself. */
static void put_mapping(struct writer *writer, uint32_t id, bool has_functions, bool has_lines)
{
    const struct ls_timeline *timeline = writer->stacks->timeline;
    const struct ls_mapping *mapping = &timeline->mappings.items[id];
    const struct ls_file *file = &timeline->files.items[mapping->file];
    char build_id[LS_BUILD_ID_TEXT_SIZE];
    ls_build_id_text(&file->build_id, build_id);

    Perftools__Profiles__Mapping message = PERFTOOLS__PROFILES__MAPPING__INIT;
    message.id = id;
    message.memory_start = mapping->start;
    message.memory_limit = mapping->end;
    message.file_offset = mapping->file_offset;
    message.filename = put_string(writer, file->path);
    message.build_id = put_string(writer, build_id);
    message.has_functions = has_functions;
    message.has_filenames = message.has_line_numbers = message.has_inline_frames = has_lines;
    PUT_ONE(writer, mapping, &message);
}

static void put_mappings(struct writer *writer, bool of_kernel)
{
    const struct ls_stacks *stacks = writer->stacks;
    bool has_functions = false, has_lines = false;
    LS_FOR_EACH(site, &stacks->sites) {
        const struct ls_activation *outermost = site->activations;
        has_functions |= outermost->function != nullptr;
        has_lines |= outermost->line.path != nullptr;
        if (site + 1 < stacks->sites.items + stacks->sites.count &&
            site[1].mapping == site->mapping)
            continue;
        if (site->mapping && stacks->timeline->mappings.items[site->mapping].kernel == of_kernel)
            put_mapping(writer, site->mapping, has_functions, has_lines);
        has_functions = has_lines = false;
    }
}

static uint64_t put_function(struct writer *writer, const struct ls_activation *activation)
{
    Perftools__Profiles__Function function = PERFTOOLS__PROFILES__FUNCTION__INIT;
    function.name = put_lasting_string(writer, activation->function);
    function.filename = put_lasting_string(writer, activation->line.path);
    size_t known = writer->functions.count;
    const void *entry =
        ls_hash_put(&writer->functions, &(struct function_key){function.name, function.filename});
    writer->packed.failed |= !entry;
    function.id = entry ? ls_hash_index(&writer->functions, entry) + 1 : 0;
    if (function.id > known)
        PUT_ONE(writer, function, &function);
    return function.id;
}

static struct ls_error *put_location(struct writer *writer, size_t index)
{
    const struct ls_stack_site *site = &writer->stacks->sites.items[index];
    const struct ls_activation *running = site->activations;
    size_t count = running->function ? site->activation_count : 0;
    LS_NEED(LS_RESERVE(&writer->lines, count) && LS_RESERVE(&writer->line_pointers, count));
    for (size_t i = 0; i < count; i++) {
        Perftools__Profiles__Line *line = &writer->lines.items[i];
        perftools__profiles__line__init(line);
        line->function_id = put_function(writer, &running[i]);
        line->line = running[i].line.line;
        writer->line_pointers.items[count - 1 - i] = line;
    }

    Perftools__Profiles__Location location = PERFTOOLS__PROFILES__LOCATION__INIT;
    location.id = index + 1;
    location.mapping_id = site->mapping;
    location.address = site->address;
    location.n_line = count;
    location.line = writer->line_pointers.items;
    PUT_ONE(writer, location, &location);
    return drain(writer, false);
}

static struct ls_error *put_sample(struct writer *writer, const struct ls_stack *stack)
{
    Perftools__Profiles__Sample sample = PERFTOOLS__PROFILES__SAMPLE__INIT;
    LS_NEED(LS_RESERVE(&writer->ids, stack->depth));
    sample.location_id = writer->ids.items;
    for (size_t i = 0; i < stack->depth; i++)
        sample.location_id[sample.n_location_id++] = stack->sites[i] + 1;

    int64_t values[LS_STACK_MEASURES];
    sample.value = values;
    for (unsigned i = 0; i < LS_STACK_MEASURES; i++)
        if (writer->stacks->measured[i])
            values[sample.n_value++] = (int64_t)stack->values[i];

    Perftools__Profiles__Label labels[LS_STACK_LABELS], *pointers[LS_STACK_LABELS];
    sample.label = pointers;
    for (unsigned i = 0; i < LS_STACK_LABELS; i++) {
        if (!stack->labels[i])
            continue;
        perftools__profiles__label__init(&labels[i]);
        labels[i].key = put_lasting_string(writer, ls_stack_label_name(i));
        labels[i].str = put_lasting_string(writer, stack->labels[i]);
        pointers[sample.n_label++] = &labels[i];
    }
    PUT_ONE(writer, sample, &sample);
    return drain(writer, false);
}

struct ls_error *ls_pprof_write(const struct ls_stacks *stacks, struct ls_sink *sink)
{
    LS_AUTO(free_writer)
    struct writer writer = {
        .stacks = stacks,
        .sink = sink,
        .known_strings = ls_hash_of(sizeof(uint64_t), sizeof(struct known_string)),
        .functions = ls_hash_of(sizeof(struct function_key), sizeof(struct function_key)),
    };
    LS_NEED(deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
                         ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    put_string(&writer, ""); /* the format wants it first */
    put_measures(&writer);
    put_mappings(&writer, false); /* pprof takes the first for the main program */
    put_mappings(&writer, true);
    for (size_t i = 0; i < stacks->sites.count; i++)
        LS_TRY(put_location(&writer, i));
    LS_FOR_EACH(stack, &stacks->stacks)
        LS_TRY(put_sample(&writer, stack));
    return drain(&writer, true);
}
