#include "container.h"
#include "scenario.h"

#include <errno.h>

static void encoder_free(struct encoder *encoder)
{
    LS_FOR_EACH(stream, &encoder->spe.streams)
        ls_text_free(&stream->pending);
    ls_vector_free(&encoder->spe.streams);
    ls_vector_free(&encoder->spe.index);
    ls_vector_free(&encoder->machine.nodes);
    ls_vector_free(&encoder->events);
    ls_vector_free(&encoder->symbols);
    ls_text_free(&encoder->data);
    ls_text_free(&encoder->build_ids);
    ls_arena_free(&encoder->arena);
}

static FILE *open_file(const char *path, const char *mode, FILE *standard)
{
    FILE *file = strcmp(path, "-") == 0 ? standard : fopen(path, mode);
    if (!file)
        fail(nullptr, "cannot open %s: %s", path, strerror(errno));
    return file;
}

int main(int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[2], "-o") != 0)
        fail(nullptr, "usage: linesight-encode SCENARIO|- -o FILE");

    struct encoder encoder = {.clock = 1000000000};
    FILE *scenario = open_file(argv[1], "r", stdin);
    run_scenario(&encoder, scenario);
    fclose(scenario);

    FILE *output = open_file(argv[3], "w", stdout);
    write_capture(&encoder, output);
    if (ferror(output) || fclose(output) != 0)
        fail(nullptr, "cannot write %s: %s", argv[3], strerror(errno));
    encoder_free(&encoder);
    return 0;
}
