/* An event's attribute, in the words of perf's header listing. */
#pragma once

#include "analysis/session.h"

/* ", name = value" for each member that is set. */
void ls_attr_put(const struct ls_machine *machine, const struct ls_attr *attr,
                 struct ls_text *text);
