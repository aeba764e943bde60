/* What `html` and `diff --html` share. */
#pragma once

#include "output/page/page.h"

/* Gives `page` an overview of the explanation's capture, and appends it. */
LS_MUST_USE struct ls_error *ls_cli_put_page(const struct ls_explanation *explanation,
                                             struct ls_page page, bool with_source,
                                             struct ls_text *text);
