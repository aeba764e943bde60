/*
 * What linesight.h promises. The arguments are an SPE and a PEBS capture of a program that has
 * `shards`, each of several chunks, and a copy of one that may be ruined.
 */
#include "../unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <linesight.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ALL_COLUMNS (2 * LINESIGHT_COLUMN_REF - 1)
#define ALL_NAMES (2 * LINESIGHT_NAME_DATA - 1)

/* Programs that were built against the first version rely on these. */
_Static_assert(offsetof(struct linesight_error, message) == 8 &&
                   offsetof(struct linesight_options, kallsyms) == 64 &&
                   offsetof(struct linesight_info, event_names) == 40 &&
                   offsetof(struct linesight_reader_options, parts) == 16 &&
                   offsetof(struct linesight_batch, ref) == 120 &&
                   offsetof(struct linesight_names, data_dso) == 88 &&
                   sizeof(struct linesight_place) == 16 && sizeof(struct linesight_ref) == 40,
               "a member has moved");

static const char *spe;
static const char *pebs;
static const char *spare;

static void succeeds(struct linesight_error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

static void fails(struct linesight_error *error, int code, const char *words)
{
    assert_non_null(error);
    assert_int_equal(error->code, code);
    if (!strstr(error->message, words))
        fail_msg("'%s' lacks '%s'", error->message, words);
    linesight_error_free(error);
}

static void refused(struct linesight_error *error, const char *words)
{
    fails(error, LINESIGHT_ERROR_USAGE, words);
}

static struct linesight_capture *open_with(const char *path, size_t threads)
{
    struct linesight_capture *capture;
    struct linesight_options options = {sizeof(options), threads};
    succeeds(linesight_open(path, &options, &capture));
    return capture;
}

static struct linesight_reader *reader_of(struct linesight_capture *capture, uint64_t columns,
                                          size_t part, size_t parts)
{
    struct linesight_reader *reader;
    struct linesight_reader_options options = {sizeof(options), part, parts};
    succeeds(linesight_reader_open(capture, columns, &options, &reader));
    return reader;
}

static const struct linesight_batch *next(struct linesight_reader *reader)
{
    const struct linesight_batch *batch;
    succeeds(linesight_next(reader, &batch));
    return batch;
}

static uint64_t fold(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest * 31 + ((const uint8_t *)bytes)[i];
    return digest;
}

static uint64_t fold_name(uint64_t digest, const char *name)
{
    return name ? fold(digest, name, strlen(name)) : digest;
}

struct job {
    const char *path; /* to open, if there is no capture */
    struct linesight_capture *capture;
    size_t part;
    size_t parts;
    uint64_t sum; /* of a digest of each access and its names */
};

static void *run(void *context)
{
    struct job *job = context;
    struct linesight_capture *capture = job->capture ? job->capture : open_with(job->path, 1);
    struct linesight_reader *reader = reader_of(capture, ALL_COLUMNS, job->part, job->parts);
    for (const struct linesight_batch *batch; (batch = next(reader));)
        for (size_t row = 0; row < batch->count; row++) {
            const struct linesight_names *names;
            succeeds(linesight_resolve(reader, &batch->ref[row], ALL_NAMES, &names));
            uint64_t digest = batch->time[row] ^ batch->addr[row] ^ names->line;
            job->sum += fold_name(fold_name(digest, names->function), names->data);
        }
    linesight_reader_close(reader);
    if (!job->capture)
        linesight_close(capture);
    return NULL;
}

static uint64_t sum_of(const char *path)
{
    struct job job = {path};
    run(&job);
    assert_int_not_equal(job.sum, 0);
    return job.sum;
}

static void threads_share_a_capture_or_have_their_own(void **state)
{
    (void)state;
    struct linesight_capture *shared = open_with(spe, 3);
    struct job jobs[] = {
        {NULL, shared, 0, 3}, {NULL, shared, 1, 3}, {NULL, shared, 2, 3}, {spe}, {pebs},
    };
    pthread_t threads[5];
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run, &jobs[i]), 0);
    for (size_t i = 0; i < 5; i++)
        pthread_join(threads[i], NULL);
    linesight_close(shared);
    assert_true(jobs[0].sum && jobs[1].sum && jobs[2].sum);
    assert_int_equal(jobs[0].sum + jobs[1].sum + jobs[2].sum, jobs[3].sum);
    assert_int_equal(jobs[4].sum, sum_of(pebs));
}

/* The columns stand in the order of their bits. */
static const void *column_of(const struct linesight_batch *batch, unsigned column, size_t *size)
{
#define COLUMN(member)                                                                             \
    {                                                                                              \
        batch->member, sizeof(*batch->member)                                                      \
    }
    const struct {
        const void *values;
        size_t size;
    } columns[] = {
        COLUMN(time),   COLUMN(event),    COLUMN(cpu),       COLUMN(pid),     COLUMN(tid),
        COLUMN(ip),     COLUMN(addr),     COLUMN(phys_addr), COLUMN(latency), COLUMN(timer_ns),
        COLUMN(period), COLUMN(data_src), COLUMN(flags),     COLUMN(place),   COLUMN(ref),
    };
    *size = columns[column].size * batch->count;
    return columns[column].values;
}

static void a_column_is_the_same_alone_and_others_are_null(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        struct linesight_capture *capture = open_with(i ? spe : pebs, 2);
        for (unsigned column = 0; column < 15; column++) {
            struct linesight_reader *readers[] = {reader_of(capture, ALL_COLUMNS, 0, 1),
                                                  reader_of(capture, 1U << column, 0, 1)};
            const struct linesight_batch *all = next(readers[0]);
            const struct linesight_batch *one = next(readers[1]);
            size_t size;
            for (unsigned other = 0; other < 15; other++)
                assert_int_equal(column_of(one, other, &size) != NULL, other == column);
            const void *values = column_of(one, column, &size);
            assert_int_equal(one->count, all->count);
            assert_memory_equal(values, column_of(all, column, &size), size);
            next(readers[1]); /* so that no value is left over for the next round */
            linesight_reader_close(readers[0]);
            linesight_reader_close(readers[1]);
        }
        linesight_close(capture);
    }
}

static uint64_t digest_in_parts(struct linesight_capture *capture, size_t parts)
{
    uint64_t digest = 0;
    for (size_t part = 0; part < parts; part++) {
        struct linesight_reader *reader = reader_of(capture, LINESIGHT_COLUMN_ADDR, part, parts);
        for (const struct linesight_batch *batch; (batch = next(reader));)
            digest = fold(digest, batch->addr, batch->count * sizeof(*batch->addr));
        assert_null(next(reader));
        linesight_reader_close(reader);
    }
    return digest;
}

static void parts_in_turn_are_the_whole(void **state)
{
    (void)state;
    struct linesight_capture *captures[] = {open_with(spe, 1), open_with(pebs, 1)};
    for (size_t i = 0; i < 2; i++) {
        uint64_t whole = digest_in_parts(captures[i], 1);
        assert_int_not_equal(whole, 0);
        assert_int_equal(digest_in_parts(captures[i], 3), whole);
        assert_int_equal(digest_in_parts(captures[i], 1000), whole);
        assert_non_null(next(reader_of(captures[i], 0, SIZE_MAX - 1, SIZE_MAX)));
        linesight_close(captures[i]);
    }
}

static void refs_and_names_outlive_their_reader(void **state)
{
    (void)state;
    struct linesight_capture *capture = open_with(pebs, 2);
    struct linesight_reader *first = reader_of(capture, LINESIGHT_COLUMN_REF, 0, 1);
    struct linesight_reader *second = reader_of(capture, 0, 0, 1);
    const struct linesight_batch *batch = next(first);
    const struct linesight_names *names;
    struct linesight_ref ref;
    size_t row = 0;
    do {
        assert_true(row < batch->count);
        ref = batch->ref[row++];
        succeeds(linesight_resolve(first, &ref, LINESIGHT_NAME_CODE, &names));
    } while (!names->function);
    assert_true(!names->comm && !names->file && !names->data && names->data_offset == -1);
    const char *function = names->function;
    linesight_reader_close(first);
    run(&(struct job){NULL, capture});

    succeeds(linesight_resolve(second, &ref, ALL_NAMES, &names));
    assert_string_equal(names->function, function);
    assert_non_null(names->comm);
    linesight_close(capture);
}

static void bad_files_give_errors(void **state)
{
    (void)state;
    struct linesight_capture *capture = (void *)&capture;
    struct linesight_error *error = linesight_open("missing\033[2J\n", NULL, &capture);
    assert_int_equal(error->errnum, ENOENT);
    fails(error, LINESIGHT_ERROR_SYSTEM, "missing?[2J?: No such file");
    assert_null(capture);
    fails(linesight_open("/proc/self/exe", NULL, &capture), LINESIGHT_ERROR_INPUT, "exe");
    struct linesight_options options[] = {
        {sizeof(*options), .symfs = "missing"},
        {sizeof(*options), .vmlinux = "missing"},
        {sizeof(*options), .kallsyms = "missing"},
        {sizeof(*options), .binaries = (const char *[]){".", "missing", NULL}},
    };
    const char *words[] = {"symfs", "vmlinux", "kallsyms", "binaries"};
    for (size_t i = 0; i < 4; i++)
        fails(linesight_open(spe, &options[i], &capture), LINESIGHT_ERROR_SYSTEM, words[i]);
}

static void a_reader_that_failed_stays_failed(void **state)
{
    (void)state;
    struct linesight_capture *capture = open_with(spare, 1);
    struct linesight_reader *reader = reader_of(capture, ALL_COLUMNS, 0, 1);
    assert_int_equal(truncate(spare, 0), 0);
    const struct linesight_batch *batch = (void *)&batch;
    fails(linesight_next(reader, &batch), LINESIGHT_ERROR_INPUT, "shrank");
    assert_null(batch);
    refused(linesight_next(reader, &batch), "has failed");
    linesight_close(capture);
}

static void options_may_be_older_or_newer(void **state)
{
    (void)state;
    struct linesight_capture *capture;
    struct {
        struct linesight_options known;
        size_t later;
    } options = {{.size = sizeof(options)}};
    succeeds(linesight_open(spe, &options.known, &capture));
    linesight_close(capture);
    options.later = 1;
    refused(linesight_open(spe, &options.known, &capture), "does not know the option");

    options.known = (struct linesight_options){.size = sizeof(size_t), .symfs = "missing"};
    succeeds(linesight_open(spe, &options.known, &capture));
    linesight_close(capture);
    const size_t sizes[] = {0, 12, SIZE_MAX - 7};
    for (size_t i = 0; i < 3; i++) {
        options.known.size = sizes[i];
        refused(linesight_open(spe, &options.known, &capture), "sizeof");
    }
    options.known = (struct linesight_options){sizeof(options.known), 1025};
    refused(linesight_open(spe, &options.known, &capture), "limit of 1024");
}

static void wrong_calls_are_refused(void **state)
{
    (void)state;
    struct linesight_capture *capture;
    refused(linesight_open(NULL, NULL, &capture), "'path'");
    refused(linesight_open(spe, NULL, NULL), "'capture'");
    succeeds(linesight_open(spe, NULL, &capture));

    struct linesight_reader *reader;
    refused(linesight_reader_open(NULL, 0, NULL, &reader), "'capture'");
    refused(linesight_reader_open(capture, 0, NULL, NULL), "'reader'");
    refused(linesight_reader_open(capture, ALL_COLUMNS + 2, NULL, &reader), "columns 0x8000");
    struct linesight_reader_options beyond = {sizeof(beyond), 2, 2};
    refused(linesight_reader_open(capture, 0, &beyond, &reader), "no part 2 of 2");
    succeeds(linesight_reader_open(capture, LINESIGHT_COLUMN_REF, NULL, &reader));
    struct linesight_reader *second = reader;
    refused(linesight_reader_open(capture, 0, NULL, &second), "too many readers");
    assert_null(second);

    const struct linesight_batch *batch;
    refused(linesight_next(NULL, &batch), "'reader'");
    refused(linesight_next(reader, NULL), "'batch'");
    batch = next(reader);

    const struct linesight_names *names;
    refused(linesight_resolve(NULL, batch->ref, ALL_NAMES, &names), "'reader'");
    refused(linesight_resolve(reader, NULL, ALL_NAMES, &names), "'ref'");
    refused(linesight_resolve(reader, batch->ref, ALL_NAMES, NULL), "'names'");
    refused(linesight_resolve(reader, batch->ref, ALL_NAMES + 1, &names), "names 0x10");
    refused(linesight_resolve(reader, &(struct linesight_ref){0}, ALL_NAMES, &names), "not of");
    struct linesight_capture *other = open_with(spe, 1);
    refused(linesight_resolve(reader_of(other, 0, 0, 1), batch->ref, ALL_NAMES, &names), "not of");
    assert_null(names);
    linesight_close(other);
    linesight_close(capture);

    assert_null(linesight_capture_info(NULL));
    linesight_reader_close(NULL);
    linesight_close(NULL);
    linesight_error_free(NULL);
}

static size_t count_files(bool only_inherited)
{
    size_t count = 0;
    for (int fd = 0; fd < 256; fd++) {
        int flags = fcntl(fd, F_GETFD);
        count += flags >= 0 && !(only_inherited && flags & FD_CLOEXEC);
    }
    return count;
}

static void files_reach_no_child_and_are_closed(void **state)
{
    (void)state;
    size_t all = count_files(false);
    size_t inherited = count_files(true);
    struct linesight_capture *capture = open_with(pebs, 2);
    run(&(struct job){NULL, capture});
    assert_true(count_files(false) > all);
    assert_int_equal(count_files(true), inherited);
    linesight_close(capture);
    assert_int_equal(count_files(false), all);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    spe = argv[1];
    pebs = argv[2];
    spare = argv[3];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_capture_or_have_their_own),
        cmocka_unit_test(a_column_is_the_same_alone_and_others_are_null),
        cmocka_unit_test(parts_in_turn_are_the_whole),
        cmocka_unit_test(refs_and_names_outlive_their_reader),
        cmocka_unit_test(bad_files_give_errors),
        cmocka_unit_test(a_reader_that_failed_stays_failed),
        cmocka_unit_test(options_may_be_older_or_newer),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(files_reach_no_child_and_are_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
