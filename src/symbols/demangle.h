/* C++ and Rust names as perf prints them. */
#pragma once

#include "base/text.h"
#include "symbols/symtab.h"

/* Appends the demangled name. False, with nothing appended, for a name that is not mangled. */
bool ls_demangle(const char *name, struct ls_text *text);
/* Appends the name under which a symbol is shown. The caller may keep it in `shown`. */
void ls_symbol_text(const struct ls_symbol *symbol, struct ls_text *text);
