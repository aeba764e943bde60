/* `linesight mem report`: loads and stores, grouped by sort keys and weighted by latency. */
#include "cli/report_options.h"
#include "output/mem_dump.h"

#define MEMBER(name) offsetof(struct mem_options, name)
#define STORE_KEYS "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define TYPE_KEYS "mem,snoop,tlb,type"

struct mem_options {
    bool stores_only;
    bool phys_addr;
    bool data_page_size;
    bool types;
    bool dump;
};

static struct ls_error *parse_type(void *stores_only, const char *value)
{
    bool loads = false;
    LS_TRY(ls_option_access_types(value, &loads, &(bool){false}));
    *(bool *)stores_only = !loads;
    return nullptr;
}

static const struct ls_option options[] = {
    {"type", 't', LS_OPTION_PARSED, MEMBER(stores_only), "LIST",
     "{load}, {store} or both: chooses the default keys, and filters nothing", parse_type},
    {"phys-data", 'p', LS_OPTION_FLAG, MEMBER(phys_addr), nullptr, "Add the physical address"},
    {"data-page-size", 0, LS_OPTION_FLAG, MEMBER(data_page_size), nullptr,
     "Add the data's page size"},
    {"type-profile", 'T', LS_OPTION_FLAG, MEMBER(types), nullptr, "Group by the data's type"},
    {"dump-raw-samples", 'D', LS_OPTION_FLAG, MEMBER(dump), nullptr,
     "Print each sample in place of the table"},
    {"field-separator", 'x', LS_OPTION_LETTER},
    {"mem-mode", 0, LS_OPTION_IGNORED},
    {},
};

/* Writes the keys that the options come to, and returns false if they are the default. */
static bool choose_keys(const struct mem_options *mem, const char *given, struct ls_text *keys)
{
    if (!given && !mem->stores_only && !mem->phys_addr && !mem->data_page_size && !mem->types)
        return false;
    const char *implied = mem->stores_only ? STORE_KEYS : LS_LOAD_KEYS;
    if (mem->types)
        implied = TYPE_KEYS;
    ls_text_printf(keys, "%s%s%s", given ? given : implied, mem->phys_addr ? ",phys_daddr" : "",
                   mem->data_page_size ? ",data_page_size" : "");
    if (mem->types && !strstr(ls_text_string(keys), "type"))
        ls_text_put(keys, ",type");
    return true;
}

static struct ls_error *dump(const struct mem_options *mem, const struct ls_report_request *request,
                             struct ls_cli *cli)
{
    struct ls_mem_dump_options wanted = {
        .separator = request->format.separator,
        .phys_addr = mem->phys_addr,
        .data_page_size = mem->data_page_size,
        .hide_unresolved = request->report.hide_unresolved,
    };
    cli->session.small_chunks = true;
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    LS_TRY(ls_mem_dump_write(session, &wanted, ls_cli_output(cli)));
    ls_source_warn_of_losses(session->source, &session->log);
    return nullptr;
}

static struct ls_error *run(struct ls_cli *cli)
{
    struct mem_options mem = {};
    struct ls_report_request request;
    ls_report_request_init(&request, LS_REPORT_BY_LATENCY, cli);
    request.report.default_keys = LS_DEFAULT_MEMORY_KEYS;
    request.report.show_samples = true;
    LS_TRY(ls_cli_parse(cli, options, &mem));
    if (ls_cli_only_inspects(cli))
        return ls_cli_inspect(cli);
    if (mem.dump && cli->format.chosen != LS_FORMAT_TEXT)
        return ls_fail(LS_ERROR_USAGE, "-D prints only text: try `linesight export`");
    if (mem.dump)
        return dump(&mem, &request, cli);

    LS_AUTO(ls_text_free) struct ls_text keys = {};
    if (choose_keys(&mem, request.report.keys, &keys))
        request.report.keys = ls_text_string(&keys);
    LS_NEED(!keys.failed);
    return ls_report_request_run(&request, cli);
}

const struct ls_command ls_mem_report_command = {
    .name = "mem",
    .subcommand = "report",
    .summary = "Show where loads and stores were served from, weighted by latency",
    .examples = "  linesight mem report -s mem,sym\n"
                "  linesight mem report -s data,mem\n"
                "  linesight mem report -s sym,srcline -F overhead,cache,mem,snoop\n"
                "  linesight mem report -H -s comm,dso,sym --percent-limit 1\n",
    .description = "As `perf mem report`. On a terminal it opens a browser, in which ? lists the\n"
                   "keys.\n",
    .run = run,
};
