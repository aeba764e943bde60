/* --help, and the text that it shares with the manual pages and with completion. */
#pragma once

#include "cli/cli.h"

/* The program as a whole, described as a command is. It has no name. */
extern const struct ls_command ls_program;
/* The options that stand before a command. main.c reads them. */
extern const struct ls_option_group ls_program_options[];

/* The command's words, from "linesight" on, with `separator` between them. */
void ls_help_put_name(struct ls_text *text, const struct ls_command *command, char separator);
/* What follows the name on the usage line. */
void ls_help_put_usage(struct ls_text *text, const struct ls_command *command);
/* An option's help, with its braces. */
void ls_help_put_option(struct ls_text *text, const struct ls_option *option);
/* The command's exit status at `index`, or nullptr after the last. */
const struct ls_exit_status *ls_help_exit_status(const struct ls_command *command, size_t index);

/* Prints the help of a command. That of ls_program lists `commands`, a list that ends with nullptr.
 */
[[nodiscard]] struct ls_error *ls_help_print(const struct ls_command *command,
                                             const struct ls_option_group *groups,
                                             const struct ls_command *const *commands);
/* Flushes what was printed through stdio. */
[[nodiscard]] struct ls_error *ls_help_flush(void);
