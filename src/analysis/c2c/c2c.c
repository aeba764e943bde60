#include "analysis/c2c/stages.h"
#include "base/align.h"

enum {
    CPUS_WHEN_UNKNOWN = 1024,
};

static const struct {
    const char *name;
    uint64_t traits;
} displays[] = {
    [LS_C2C_TOTAL] = {"tot", LS_TRAITS_HITM},
    [LS_C2C_LOCAL] = {"lcl", LS_TRAIT(LOCAL_HITM)},
    [LS_C2C_REMOTE] = {"rmt", LS_TRAIT(REMOTE_HITM)},
    [LS_C2C_PEER] = {"peer", LS_TRAITS_PEER},
};

struct ls_error *ls_c2c_parse_display(const char *text, enum ls_c2c_display *display)
{
    for (size_t i = LS_C2C_TOTAL; i < LS_COUNT(displays); i++) {
        if (!strcmp(text, displays[i].name)) {
            *display = (enum ls_c2c_display)i;
            return nullptr;
        }
    }
    return ls_fail(LS_ERROR_USAGE, "unknown display type '%s': use tot, lcl, rmt or peer", text);
}

struct ls_error *ls_c2c_parse_keys(const char *text, unsigned *keys)
{
    static const struct {
        const char *name;
        unsigned key;
    } known[] = {
        {"pid", LS_C2C_BY_PID}, {"tid", LS_C2C_BY_TID}, {"iaddr", LS_C2C_BY_IP},
        {"dso", LS_C2C_BY_DSO}, {"offset", 0},
    };
    *keys = 0;
    while (*(text += strspn(text, ","))) {
        size_t length = strcspn(text, ",");
        size_t i = 0;
        while (i < LS_COUNT(known) &&
               (strlen(known[i].name) != length || memcmp(known[i].name, text, length) != 0))
            i++;
        if (i == LS_COUNT(known))
            return ls_fail(LS_ERROR_USAGE,
                           "unknown coalescing key '%.*s': use pid, tid, iaddr or dso", (int)length,
                           text);
        *keys |= known[i].key;
        text += length;
    }
    return nullptr;
}

static void fill_defaults(struct ls_c2c_options *options, const struct ls_capture *capture)
{
    const struct ls_machine *machine = &capture->machine;
    bool arm = !strcmp(machine->arch, "aarch64") || !strcmp(machine->arch, "arm64");
    if (options->display == LS_C2C_BY_ARCHITECTURE)
        options->display = arm ? LS_C2C_PEER : LS_C2C_TOTAL;
    if (!options->coalesce)
        options->coalesce = "iaddr";
    if (!options->line_size)
        options->line_size = LS_MIN(machine->line_size, LS_C2C_MAX_LINE_SIZE);
    options->node_detail = LS_MIN(options->node_detail, LS_C2C_NODE_CPUS);
}

static struct ls_error *prepare(struct ls_c2c *c2c)
{
    struct ls_session *session = c2c->session;
    struct ls_c2c_options *options = &c2c->options;
    fill_defaults(options, session->capture);
    LS_TRY(ls_c2c_parse_keys(options->coalesce, &c2c->keys));
    options->no_source |= !(c2c->keys & LS_C2C_BY_IP);
    c2c->line_bits = __builtin_ctz(options->line_size) + options->double_lines;
    c2c->contention = displays[options->display].traits;

    size_t cpus = session->capture->machine.cpus.count;
    c2c->cpu_words = ((cpus ? cpus : CPUS_WHEN_UNKNOWN) + 63) / 64;

    LS_NEED(c2c->workers = ls_calloc_apart(session->threads, sizeof(*c2c->workers)));

    if (options->calls.style != LS_CALLS_NONE && ls_capture_has_call_chains(session->capture))
        LS_TRY(ls_call_chains_create(session, &options->calls, &c2c->chains));
    return nullptr;
}

static struct ls_error *scan(struct ls_c2c *c2c)
{
    LS_AUTO(ls_hash_free) struct ls_hash found = {};
    LS_TRY(ls_c2c_find_lines(c2c, &found));
    return ls_c2c_gather(c2c, &found);
}

struct ls_error *ls_c2c_analyse(struct ls_session *session, const struct ls_c2c_options *options,
                                struct ls_c2c **c2c)
{
    LS_AUTO(ls_c2c_cleanup) struct ls_c2c *result = calloc(1, sizeof(*result));
    LS_NEED(result);
    result->session = session;
    result->options = *options;
    LS_TRY(prepare(result));
    LS_TRY(scan(result));
    LS_TRY(ls_c2c_build_rows(result));
    LS_TRY(ls_c2c_name_sites(result));
    if (options->names_data)
        LS_TRY(ls_c2c_name_data(result));
    LS_TRY(ls_c2c_sort_lines(result));
    *c2c = LS_STEAL(result);
    return nullptr;
}

void ls_c2c_destroy(struct ls_c2c *c2c)
{
    if (!c2c)
        return;
    for (unsigned i = 0; c2c->workers && i < c2c->session->threads; i++) {
        struct ls_c2c_worker *worker = &c2c->workers[i];
        ls_hash_free(&worker->words);
        ls_hash_free(&worker->tallies);
        ls_hash_free(&worker->physical);
        ls_hash_free(&worker->sites);
        ls_arena_free(&worker->arena);
        ls_vector_free(&worker->physical_lines);
        ls_text_free(&worker->text);
    }
    free(c2c->workers);
    free(c2c->by_row);
    free(c2c->tally_ends);
    ls_call_chains_destroy(c2c->chains);
    ls_hash_free(&c2c->sites);
    ls_vector_free(&c2c->lines);
    free(c2c);
}

struct ls_error *ls_c2c_call_tree(const struct ls_c2c *c2c, unsigned worker, size_t line,
                                  size_t row, struct ls_call_tree *tree)
{
    const struct ls_c2c_line *whole = &c2c->lines.items[line];
    const struct ls_c2c_row *part = &whole->rows[row];
    uint64_t period = 0;
    for (size_t i = 0; i < part->tally_count; i++)
        period += part->tallies[i]->period;
    return ls_call_tree_build(c2c->chains, worker, part->tallies[0]->row, period, whole->period,
                              tree);
}
