/* Prints all that liblinesight gives for each access, as a line of name=value cells. */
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
    fprintf(context, "%s\n", message);
}

static void text(const char *name, const char *value)
{
    if (value)
        printf("%s=%s\t", name, value);
}

#define NUMBER(member) printf(#member "=%" PRIu64 "\t", (uint64_t)batch->member[row])
#define ID(member) printf(#member "=%" PRId32 "\t", batch->member[row])
#define NAME(member) text(#member, names->member)

static void print_row(const struct linesight_info *info, const struct linesight_batch *batch,
                      size_t row, const struct linesight_names *names)
{
    text("host", info->host);
    text("arch", info->arch);
    text("event", info->event_names[batch->event[row]]);
    ID(cpu), ID(pid), ID(tid);
    NUMBER(time), NUMBER(ip), NUMBER(addr), NUMBER(phys_addr), NUMBER(latency), NUMBER(timer_ns);
    NUMBER(period), NUMBER(data_src), NUMBER(flags);
    NAME(comm), NAME(function), NAME(dso), NAME(build_id), NAME(file), NAME(data), NAME(variable);
    NAME(type), NAME(storage), NAME(data_dso);
    printf("line=%" PRIu64 "\tdata_offset=%" PRId64 "\tcache_line=%" PRIu64 ":%" PRIu64 "\n",
           names->line, names->data_offset, batch->place[row].memory,
           batch->place[row].offset / info->line_size);
}

/* Usage: dump CAPTURE [SYMFS [BINARIES]] */
int main(int argc, char **argv)
{
    struct linesight_options options = {
        .size = sizeof(options),
        .warn = print_warning,
        .warn_context = stderr,
        .symfs = argv[2],
        .binaries = argc > 3 ? (const char *const *)argv + 3 : NULL,
    };
    struct linesight_capture *capture;
    check(linesight_open(argv[1], &options, &capture));
    struct linesight_reader *reader;
    check(linesight_reader_open(capture, 2 * LINESIGHT_COLUMN_REF - 1, NULL, &reader));
    const struct linesight_batch *batch;
    for (check(linesight_next(reader, &batch)); batch; check(linesight_next(reader, &batch)))
        for (size_t row = 0; row < batch->count; row++) {
            const struct linesight_names *names;
            check(linesight_resolve(reader, &batch->ref[row], 2 * LINESIGHT_NAME_DATA - 1, &names));
            print_row(linesight_capture_info(capture), batch, row, names);
        }
    linesight_close(capture);
}
