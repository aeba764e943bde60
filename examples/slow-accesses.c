/*
 * Lists the accesses that took at least so many cycles, with the names of their code and data.
 *
 *     cc slow-accesses.c -o slow-accesses $(pkg-config --cflags --libs linesight)
 *     ./slow-accesses perf.data 300
 */
#include <err.h>
#include <inttypes.h>
#include <linesight.h>
#include <stdio.h>
#include <stdlib.h>

static void check(const struct linesight_error *error)
{
    if (error)
        errx(1, "%s", error->message);
}

static void print_warning(void *context, const char *message)
{
    fprintf(context, "warning: %s\n", message);
}

static const char *known(const char *name)
{
    return name ? name : "?";
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "give a capture and a number of cycles");
    uint64_t least = strtoull(argv[2], NULL, 10);
    struct linesight_options options = {
        .size = sizeof(options), .warn = print_warning, .warn_context = stderr};
    struct linesight_capture *capture;
    check(linesight_open(argv[1], &options, &capture));

    struct linesight_reader *reader;
    check(linesight_reader_open(capture, LINESIGHT_COLUMN_LATENCY | LINESIGHT_COLUMN_REF, NULL,
                                &reader));
    uint64_t wanted =
        LINESIGHT_NAME_COMM | LINESIGHT_NAME_CODE | LINESIGHT_NAME_SOURCE | LINESIGHT_NAME_DATA;
    const struct linesight_batch *batch;
    for (check(linesight_next(reader, &batch)); batch; check(linesight_next(reader, &batch)))
        for (size_t row = 0; row < batch->count; row++) {
            if (batch->latency[row] < least)
                continue;
            const struct linesight_names *names;
            check(linesight_resolve(reader, &batch->ref[row], wanted, &names));
            printf("%" PRIu64 "\t%s\t%s\t%s:%" PRIu64 "\t%s\n", batch->latency[row],
                   known(names->comm), known(names->function), known(names->file), names->line,
                   known(names->data));
        }
    linesight_close(capture);
}
