/*
 * A table of symbols, sorted by address. One thread adds and settles; after that any may search.
 * A zeroed table is empty. It does not own the names.
 */
#pragma once

#include "base/vector.h"

struct ls_symbol {
    uint64_t start;
    uint64_t end;
    const char *name;  /* as in the file */
    const char *shown; /* see ls_symbol_text */
    uint32_t outer;    /* 1 + the index of the nearest earlier symbol that overlaps this; or 0 */
    uint8_t type;      /* STT_* */
    uint8_t binding;   /* STB_* */
    bool demangle : 1;
    bool is_plt : 1;     /* shown with "@plt" after it */
    bool is_ifunc : 1;   /* it, or an alias that it replaced, is an indirect function */
    bool is_unsized : 1; /* `end` is only where the next symbol starts */
};

struct ls_symtab {
    LS_VECTOR(struct ls_symbol) symbols;
    bool last_wins; /* among overlapping symbols, whose names all stand in one text */
};

/* Sorts, keeping the order of aliases, and makes the table searchable. False without memory. */
[[nodiscard]] bool ls_symtab_sort(struct ls_symtab *table);
/* Also extends each symbol of no size to the next, and keeps the alias that perf would. */
[[nodiscard]] bool ls_symtab_settle(struct ls_symtab *table);
/* The innermost symbol that holds the address, or nullptr. */
struct ls_symbol *ls_symtab_find(const struct ls_symtab *table, uint64_t address);
void ls_symtab_free(struct ls_symtab *table);
