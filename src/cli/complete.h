/*
 * --complete WORD...: what the last word could become. The scripts in completion/ know no command
 * and no option, and ask this.
 *
 * The answer's first line is a kind, a space and a number. For `command`, the number counts the
 * last words that make another program's command line. For `files`, `folders`, `words` and `items`
 * (words of a list, which no space follows), it counts the bytes at the start of the last word
 * that stay as they are. Each further line is a word, a tab and its description.
 */
#pragma once

#include "cli/cli.h"

/* Completes a command's name, or after `name` its subcommand. `commands` ends with nullptr. */
[[nodiscard]] struct ls_error *ls_complete_command(const struct ls_command *const *commands,
                                                   const char *name, const char *word);
/* Completes an option, its value or an operand. The arguments are not yet parsed. */
[[nodiscard]] struct ls_error *ls_complete_arguments(const struct ls_command *command,
                                                     const struct ls_option_group *groups,
                                                     struct ls_arguments arguments);
