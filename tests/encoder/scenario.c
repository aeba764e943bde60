#include "scenario.h"

#include "binary.h"
#include "container.h"
#include "events.h"
#include "forms.h"
#include "machine.h"
#include "samples.h"
#include "server.h"
#include "sideband.h"
#include "spe.h"
#include "spe_random.h"

#include <stdarg.h>

static const struct {
    const char *name;
    directive_fn *run;
} directives[] = {
    {"machine", machine_directive},
    {"node", node_directive},
    {"cpu", cpu_directive},
    {"event", event_directive},
    {"comm", comm_directive},
    {"exec", exec_directive},
    {"fork", fork_directive},
    {"exit", exit_directive},
    {"mmap", mmap_directive},
    {"mmap2", mmap2_directive},
    {"kernel", kernel_directive},
    {"switch", switch_directive},
    {"ksymbol", ksymbol_directive},
    {"build-id", build_id_directive},
    {"binary", binary_directive},
    {"form", form_directive},
    {"round", round_directive},
    {"record", record_directive},
    {"sample", sample_directive},
    {"spe", spe_directive},
    {"spe-record", spe_record_directive},
    {"spe-bytes", spe_bytes_directive},
    {"spe-flush", spe_flush_directive},
    {"spe-random", spe_random_directive},
    {"server", server_directive},
};

static void dispatch(struct encoder *encoder, struct line *line)
{
    for (size_t i = 0; i < LS_COUNT(directives); i++) {
        if (strcmp(directives[i].name, line->directive) == 0) {
            directives[i].run(encoder, line);
            line_check_all_used(line);
            return;
        }
    }
    fail(line, "unknown directive '%s'", line->directive);
}

void run(struct encoder *encoder, const struct line *parent, const char *format, ...)
{
    ls_auto_free char *text = nullptr;
    va_list arguments;
    va_start(arguments, format);
    NEED(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);

    struct line line = {.number = parent ? parent->number : 0, .arena = &encoder->arena};
    line_parse(&line, text);
    dispatch(encoder, &line);
    ls_vector_free(&line.arguments);
}

static void add_defaults(struct encoder *encoder, const struct line *line)
{
    LS_FOR_EACH(argument, &line->arguments) {
        struct argument kept = {keep(encoder, argument->key), keep(encoder, argument->value)};
        NEED(LS_PUSH(&line->defaults->arguments, kept));
    }
}

void run_scenario(struct encoder *encoder, FILE *file)
{
    run(encoder, nullptr, "machine");
    struct line defaults = {};
    struct line line = {.defaults = &defaults, .arena = &encoder->arena};
    ls_auto_free char *text = nullptr;
    for (size_t size = 0; getline(&text, &size, file) >= 0;) {
        line.number++;
        line_parse(&line, text);
        if (line.directive && strcmp(line.directive, "default") == 0)
            add_defaults(encoder, &line);
        else if (line.directive)
            dispatch(encoder, &line);
    }
    first_event(encoder);
    spe_flush_all(encoder);
    ls_vector_free(&line.arguments);
    ls_vector_free(&defaults.arguments);
}
