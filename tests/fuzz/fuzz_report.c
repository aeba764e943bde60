/* A byte that picks a command line, then a capture. */
#include "harness.h"

#include "cli/cli.h"

enum {
    MAX_WORDS = 8,
};

/* The fields that both PEBS and SPE have. */
#define FIELDS "-F+pid,+addr,+data_src,+weight,+symoff,+srcline,+data"

static const struct {
    const struct ls_command *command;
    const char *words[MAX_WORDS];
} lines[] = {
    {&ls_c2c_report_command, {"--stdio", "-NN", "--show-all", "-g"}},
    {&ls_c2c_report_command, {"--format=json", "--double-cl", "-ctid,iaddr,dso"}},
    {&ls_mem_report_command, {"--stdio", "-p", "--data-page-size"}},
    {&ls_mem_report_command, {"--stdio", "-H", "-ssocket,time,data,dcacheline,srcline"}},
    {&ls_mem_report_command, {"--format=csv", "-T", "--time=10%-90%"}},
    {&ls_mem_report_command, {"-D"}},
    {&ls_report_command, {"--stdio", "--itrace=fmtbMl", "--group"}},
    {&ls_report_command, {"--format=json", "-Flatency,overhead,comm,cpu,sym", "--cpu=0-2"}},
    {&ls_report_command, {"--stats"}},
    {&ls_script_command, {"--itrace=bMl"}},
    {&ls_script_command, {FIELDS}},
    {&ls_script_command, {"--format=json", "--comms=app"}},
    {&ls_explain_command, {"--all"}},
    {&ls_explain_command, {"--format=json"}},
    {&ls_export_command, {"-o-", "--format=parquet"}},
    {&ls_export_command, {"-o-", "--format=jsonl"}},
    {&ls_export_command, {"-o-", "--format=pprof"}},
    {&ls_export_command, {"-o-", "--format=folded"}},
    {&ls_html_command, {"-o-"}},
    {&ls_info_command, {"--format=text"}},
};

struct ls_error *fuzz(struct ls_cursor input)
{
    size_t choice = ls_cursor_u8(&input) % LS_COUNT(lines);
    char *words[1 + MAX_WORDS] = {(char *)lines[choice].command->name};
    int count = 1;
    for (const char *const *word = lines[choice].words; *word; word++)
        words[count++] = (char *)*word;

    LS_AUTO(ls_cli_free) struct ls_cli cli;
    ls_cli_init(&cli);
    cli.command = lines[choice].command;
    cli.arguments = (struct ls_arguments){words, count};
    cli.session.path = fuzz_file(input);
    cli.session.threads = 1;
    cli.session.symbols.symfs = EMPTY_FOLDER;
    LS_TRY(cli.command->run(&cli));
    return ls_sink_flush(&cli.output);
}
