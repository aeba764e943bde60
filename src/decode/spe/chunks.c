#include "decode/spe/chunks.h"

#include "base/pool.h"
#include "decode/spe/metadata.h"

enum {
    SMALL_CHUNK_RECORDS = 512,
    SMALL_BUFFER_SIZE = 64 << 10, /* about a small chunk */
    LARGE_CHUNK_RECORDS = 32768,
    LARGE_BUFFER_SIZE = 8 << 20,
};

/* What a pass over one buffer finds. */
struct survey {
    uint64_t records;
    LS_VECTOR(struct ls_spe_chunk) chunks;
};

struct survey_job {
    struct ls_spe_plan *plan;
    uint64_t least_size; /* smaller buffers need no pass */
    uint64_t chunk_records;
    struct survey *surveys;
    struct ls_spe_reader *readers[LS_MAX_THREADS];
};

/* Makes the reader if there is none yet. False when memory runs out. */
static bool seek_buffer(const struct ls_spe_plan *plan, const struct ls_spe_buffer *buffer,
                        struct ls_spe_reader **reader)
{
    if (!*reader)
        *reader = ls_spe_reader_create(plan->input, ls_spe_best_path());
    if (!*reader)
        return false;
    ls_spe_reader_seek(*reader, buffer->aux.data, buffer->origin, buffer->aux.stream,
                       (struct ls_spe_carry){});
    return true;
}

/* Reads on until `*records` reaches `limit`, or to the end. */
static struct ls_error *skim(struct ls_spe_reader *reader, uint64_t limit, uint64_t *records,
                             struct ls_spe_carry *carry)
{
    const struct ls_spe_tally *tally = &reader->block.tally;
    do {
        LS_TRY(ls_spe_reader_next(reader, limit - *records));
        *records += tally->records;
    } while (tally->records && *records < limit);
    *carry = ls_spe_block_carry(&reader->block);
    return nullptr;
}

static struct ls_error *survey_buffer(void *context, unsigned worker, size_t index)
{
    struct survey_job *job = context;
    struct ls_spe_buffer *buffer = &job->plan->buffers.items[index];
    struct survey *survey = &job->surveys[index];
    struct ls_spe_chunk chunk = {.extent = buffer->aux.data, .buffer = index};
    if (chunk.extent.size < job->least_size) {
        LS_NEED(LS_PUSH(&survey->chunks, chunk));
        return nullptr;
    }

    LS_NEED(seek_buffer(job->plan, buffer, &job->readers[worker]));
    struct ls_spe_reader *reader = job->readers[worker];
    while (chunk.extent.position < ls_extent_end(buffer->aux.data)) {
        chunk.records_before = survey->records;
        chunk.carry = buffer->own;
        LS_TRY(skim(reader, survey->records + job->chunk_records, &survey->records, &buffer->own));
        chunk.extent.size = ls_spe_reader_position(reader) - chunk.extent.position;
        LS_NEED(LS_PUSH(&survey->chunks, chunk));
        chunk.extent.position += chunk.extent.size;
    }
    buffer->summarised = true;
    return nullptr;
}

static struct ls_error *run_surveys(struct survey_job *job, unsigned threads)
{
    struct ls_spe_plan *plan = job->plan;
    LS_TRY(ls_parallel_for(threads, plan->buffers.count, survey_buffer, job));
    for (size_t i = 0; i < plan->buffers.count; i++) {
        struct ls_spe_buffer *buffer = &plan->buffers.items[i];
        if (!buffer->starts_stream)
            buffer->records_before = buffer[-1].records_before + job->surveys[i - 1].records;
        LS_FOR_EACH(chunk, &job->surveys[i].chunks)
            LS_NEED(LS_PUSH(&plan->chunks, *chunk));
    }
    return nullptr;
}

/* The size from which a buffer must be read ahead of time, to count or to split it. */
static uint64_t least_survey_size(const struct ls_decode_options *options, uint64_t total_size)
{
    if (options->itrace.period > 1)
        return 0;
    if (options->small_chunks)
        return SMALL_BUFFER_SIZE;
    if (options->threads <= 1)
        return UINT64_MAX;
    /* Splitting pays only for a buffer that is well over one thread's share. */
    return LS_MAX(total_size / options->threads / 2 * 3, LARGE_BUFFER_SIZE);
}

static int compare_buffers(const void *left, const void *right)
{
    const struct ls_aux_buffer *a = &((const struct ls_spe_buffer *)left)->aux;
    const struct ls_aux_buffer *b = &((const struct ls_spe_buffer *)right)->aux;
    return a->stream != b->stream ? LS_COMPARE(a->stream, b->stream)
                                  : LS_COMPARE(a->data.position, b->data.position);
}

static struct ls_error *list_buffers(const struct ls_capture *capture, struct ls_spe_plan *plan,
                                     uint64_t *total_size)
{
    LS_NEED(LS_RESERVE(&plan->buffers, capture->aux_buffers.count));
    LS_FOR_EACH(aux, &capture->aux_buffers)
        if (aux->data.size)
            plan->buffers.items[plan->buffers.count++] = (struct ls_spe_buffer){.aux = *aux};
    LS_SORT(&plan->buffers, compare_buffers);

    LS_FOR_EACH(buffer, &plan->buffers) {
        pthread_mutex_init(&buffer->lock, nullptr);
        buffer->starts_stream =
            buffer == plan->buffers.items || buffer[-1].aux.stream != buffer->aux.stream;
        if (!buffer->starts_stream) {
            buffer->aux.cpu = buffer[-1].aux.cpu;
            buffer->aux.tid = buffer[-1].aux.tid;
        }
        buffer->origin = ls_spe_origin(capture, buffer->aux.data);
        buffer->first_order = LS_BIT(63) | *total_size;
        *total_size += buffer->aux.data.size;
    }
    return nullptr;
}

struct ls_error *ls_spe_plan_build(const struct ls_capture *capture,
                                   const struct ls_decode_options *options,
                                   struct ls_spe_plan *plan)
{
    plan->input = &capture->input;
    uint64_t total_size = 0;
    LS_TRY(list_buffers(capture, plan, &total_size));
    if (!plan->buffers.count)
        return nullptr;

    ls_auto_free struct survey *surveys = calloc(plan->buffers.count, sizeof(*surveys));
    LS_NEED(surveys);
    struct survey_job job = {
        .plan = plan,
        .least_size = least_survey_size(options, total_size),
        .chunk_records = options->small_chunks ? SMALL_CHUNK_RECORDS : LARGE_CHUNK_RECORDS,
        .surveys = surveys,
    };
    struct ls_error *error = run_surveys(&job, options->threads);
    for (size_t i = 0; i < plan->buffers.count; i++)
        ls_vector_free(&surveys[i].chunks);
    for (size_t i = 0; i < LS_COUNT(job.readers); i++)
        ls_spe_reader_destroy(job.readers[i]);
    return error;
}

void ls_spe_plan_free(struct ls_spe_plan *plan)
{
    LS_FOR_EACH(buffer, &plan->buffers)
        pthread_mutex_destroy(&buffer->lock);
    ls_vector_free(&plan->buffers);
    ls_vector_free(&plan->chunks);
}

void ls_spe_plan_finish(const struct ls_spe_plan *plan, struct ls_spe_chunk *chunk,
                        struct ls_spe_carry carry, struct ls_spe_losses losses)
{
    chunk->malformed = losses.malformed;
    struct ls_spe_buffer *buffer = &plan->buffers.items[chunk->buffer];
    /* The warning that the file is cut short covers its last record. */
    chunk->cut_off = buffer->aux.cut_short ? 0 : losses.cut_off;
    if (ls_extent_end(chunk->extent) != ls_extent_end(buffer->aux.data))
        return;
    pthread_mutex_lock(&buffer->lock);
    buffer->own = carry;
    buffer->summarised = true;
    pthread_mutex_unlock(&buffer->lock);
}

/* The caller holds the buffer's lock. */
static struct ls_error *summarise(const struct ls_spe_plan *plan, struct ls_spe_buffer *buffer,
                                  struct ls_spe_reader **scout)
{
    if (buffer->summarised)
        return nullptr;
    LS_NEED(seek_buffer(plan, buffer, scout));
    LS_TRY(skim(*scout, UINT64_MAX, &(uint64_t){}, &buffer->own));
    buffer->summarised = true;
    return nullptr;
}

struct ls_error *ls_spe_plan_look_back(const struct ls_spe_plan *plan, size_t buffer,
                                       enum ls_spe_carried what, struct ls_spe_reader **scout,
                                       uint64_t *value)
{
    struct ls_spe_buffer *asker = &plan->buffers.items[buffer];
    struct ls_spe_buffer *earlier = asker;
    *value = 0;
    for (bool found = false; !found && !earlier->starts_stream;) {
        earlier--;
        pthread_mutex_lock(&earlier->lock);
        struct ls_error *error = summarise(plan, earlier, scout);
        uint64_t own = earlier->own.values[what];
        *value = own ? own : earlier->inherited.values[what];
        found = own || earlier->inherits[what];
        pthread_mutex_unlock(&earlier->lock);
        LS_TRY(error);
    }
    /* Later walks stop at any buffer that this one passed. */
    while (earlier++ != asker) {
        pthread_mutex_lock(&earlier->lock);
        earlier->inherits[what] = true;
        earlier->inherited.values[what] = *value;
        pthread_mutex_unlock(&earlier->lock);
    }
    return nullptr;
}
