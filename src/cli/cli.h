/*
 * What every command is given. A command sets its defaults, calls ls_cli_parse and ls_cli_open,
 * runs one analysis, and writes to ls_cli_output. Errors are returned, and main prints them.
 * To add a command: define its ls_command, declare it below, and list it in main.c.
 */
#pragma once

#include "analysis/session.h"
#include "cli/console.h"
#include "cli/format.h"
#include "cli/options.h"
#include "output/file.h"

#define LS_DEFAULT_INPUT "perf.data"

struct ls_cli;

struct ls_exit_status {
    const char *number;
    const char *meaning;
};

struct ls_command {
    const char *name;
    const char *subcommand;                /* "report" in `c2c report`, or nullptr */
    const char *summary;                   /* one line, with no full stop */
    const char *examples;                  /* whole lines, indented by two spaces */
    const char *description;               /* whole lines, of up to 80 characters */
    const struct ls_exit_status *statuses; /* those beyond 0, 1 and 2, up to a row of zeros */
    const char *operands;                  /* for the usage line; nullptr if it takes none */
    struct ls_error *(*run)(struct ls_cli *cli);
};

extern const struct ls_command ls_c2c_record_command;
extern const struct ls_command ls_c2c_report_command;
extern const struct ls_command ls_diff_command;
extern const struct ls_command ls_explain_command;
extern const struct ls_command ls_export_command;
extern const struct ls_command ls_html_command;
extern const struct ls_command ls_info_command;
extern const struct ls_command ls_mem_record_command;
extern const struct ls_command ls_mem_report_command;
extern const struct ls_command ls_record_command;
extern const struct ls_command ls_report_command;
extern const struct ls_command ls_script_command;

/* What is wanted of a command. For all but the first, it gets no further than its options. */
enum ls_purpose {
    LS_PURPOSE_RUN,
    LS_PURPOSE_MANUAL,
    LS_PURPOSE_COMPLETION,
};

struct ls_cli {
    enum ls_purpose purpose;
    const struct ls_command *command;
    struct ls_arguments arguments; /* after parsing, the operands */
    /* What the shared options fill. Without --itrace, it selects the memory group. */
    struct ls_session_options session;
    struct ls_option_group family; /* options that this command shares with some others */
    struct ls_inspection {
        bool offered; /* a command sets this before parsing, to take the options below */
        bool header;
        bool header_only;
        bool full;
        bool stats;
        bool dump;
    } inspection;
    struct ls_format_choice format;
    bool itrace_given;
    LS_VECTOR(const char *) binaries;
    struct ls_console console;
    struct ls_sink output;
    int exit_status; /* if not 0, it stands in place of the usual one */
};

void ls_cli_init(struct ls_cli *cli);
void ls_cli_free(struct ls_cli *cli);

/*
 * Parses the command's own options, which fill `target`, and those that all readers of a capture
 * share. Only -i, -f, -k, -j and -v have letters of their own: give others with LS_OPTION_LETTER.
 * Like ls_cli_parse_groups, it may exit.
 */
[[nodiscard]] struct ls_error *ls_cli_parse(struct ls_cli *cli, const struct ls_option *options,
                                            void *target);
/*
 * For a command that reads no capture. One of its options must be --help, which sets
 * `*help`. For that, the manual or completion, it prints and exits.
 */
[[nodiscard]] struct ls_error *
ls_cli_parse_groups(struct ls_cli *cli, const struct ls_option_group *groups, const bool *help);
/* After parsing: takes the one operand, if there is one, as the capture. */
[[nodiscard]] struct ls_error *ls_cli_take_capture(struct ls_cli *cli);
/* Opens an output file that is not the capture. Call it first, so that a bad path fails at once. */
[[nodiscard]] struct ls_error *ls_cli_create(struct ls_cli *cli, const char *path,
                                             struct ls_output_file *file);
/* Opens the capture that the options name, and prints its header if they ask for that. */
[[nodiscard]] struct ls_error *ls_cli_open(struct ls_cli *cli, struct ls_session **session);
/* Standard output, with the progress bar out of its way. It is flushed when the command succeeds.
 */
struct ls_sink *ls_cli_output(struct ls_cli *cli);

extern const struct ls_option ls_inspection_options[];
/* Whether --header-only, --stats or -D was given. The command then only calls ls_cli_inspect. */
bool ls_cli_only_inspects(const struct ls_cli *cli);
[[nodiscard]] struct ls_error *ls_cli_inspect(struct ls_cli *cli);
[[nodiscard]] struct ls_error *ls_cli_print_header(struct ls_cli *cli,
                                                   const struct ls_capture *capture);
