/* Sums over all of a capture's accesses through liblinesight, with a thread for each part. */
#include <inttypes.h>
#include <linesight.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct share {
    struct linesight_capture *capture;
    struct linesight_reader_options options;
    pthread_t thread;
    uint64_t accesses;
    uint64_t loads;
    uint64_t latency;
    uint64_t checksum; /* of the addresses */
};

static void fail(const char *message)
{
    fprintf(stderr, "linesight-iterate: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(const struct linesight_error *error)
{
    if (error)
        fail(error->message);
}

static void add_batch(struct share *share, const struct linesight_batch *batch)
{
    uint64_t loads = 0;
    uint64_t latency = 0;
    uint64_t checksum = 0;
    for (size_t row = 0; row < batch->count; row++) {
        loads += (batch->flags[row] & LINESIGHT_LOAD) != 0;
        latency += batch->latency[row];
        checksum += batch->ip[row] + batch->addr[row];
    }
    share->accesses += batch->count;
    share->loads += loads;
    share->latency += latency;
    share->checksum += checksum;
}

static void *add_part(void *context)
{
    struct share *share = context;
    uint64_t columns = LINESIGHT_COLUMN_IP | LINESIGHT_COLUMN_ADDR | LINESIGHT_COLUMN_LATENCY |
                       LINESIGHT_COLUMN_FLAGS;
    struct linesight_reader *reader;
    check(linesight_reader_open(share->capture, columns, &share->options, &reader));
    for (;;) {
        const struct linesight_batch *batch;
        check(linesight_next(reader, &batch));
        if (!batch)
            return nullptr;
        add_batch(share, batch);
    }
}

int main(int argc, char **argv)
{
    cpu_set_t cpus;
    size_t threads = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);
    const char *path = nullptr;
    int option;
    while ((option = getopt(argc, argv, "i:j:")) == 'i' || option == 'j')
        if (option == 'i')
            path = optarg;
        else
            threads = strtoul(optarg, nullptr, 10);
    if (option != -1 || optind < argc || !path || !threads)
        fail("usage: linesight-iterate -i FILE [-j THREADS]");

    struct linesight_options options = {.size = sizeof(options), .threads = threads};
    struct linesight_capture *capture;
    check(linesight_open(path, &options, &capture));
    struct share *shares = calloc(threads, sizeof(*shares));
    if (!shares)
        fail("out of memory");
    for (size_t i = 0; i < threads; i++) {
        shares[i] = (struct share){capture, {sizeof(shares[i].options), i, threads}};
        if (pthread_create(&shares[i].thread, nullptr, add_part, &shares[i]))
            fail("cannot start a thread");
    }
    struct share sum = {};
    for (size_t i = 0; i < threads; i++) {
        pthread_join(shares[i].thread, nullptr);
        sum.accesses += shares[i].accesses;
        sum.loads += shares[i].loads;
        sum.latency += shares[i].latency;
        sum.checksum += shares[i].checksum;
    }
    printf("%" PRIu64 " accesses, %" PRIu64 " loads, %" PRIu64 " cycles, checksum %#" PRIx64 "\n",
           sum.accesses, sum.loads, sum.latency, sum.checksum);
    free(shares);
    linesight_close(capture);
    return EXIT_SUCCESS;
}
