/* The value of --comms, --dsos or --symbols: names between commas, or file://PATH with one a line.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

struct ls_name_list {
    LS_VECTOR(const char *) names; /* sorted */
    struct ls_arena arena;
};

[[nodiscard]] struct ls_error *ls_name_list_parse(const char *text, struct ls_name_list *list);
bool ls_name_list_holds(const struct ls_name_list *list, const char *name);
void ls_name_list_free(struct ls_name_list *list);
