/* --manual: what --help says, as a manual page in roff. */
#pragma once

#include "cli/cli.h"

/* Takes the arguments of ls_help_print. */
[[nodiscard]] struct ls_error *ls_manual_print(const struct ls_command *command,
                                               const struct ls_option_group *groups,
                                               const struct ls_command *const *commands);
