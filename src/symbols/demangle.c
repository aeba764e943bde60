#include "symbols/demangle.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_DEMANGLED = 1 << 16, /* back-references let a short name expand without bound */
    MAX_CUTS = 16,           /* that are tried on one name */
};

struct output {
    struct ls_text *text;
    size_t limit;
    jmp_buf too_long;
};

static void append(const char *bytes, size_t length, void *context)
{
    struct output *output = context;
    ls_text_bytes(output->text, bytes, length);
    if (output->text->length > output->limit || output->text->failed)
        longjmp(output->too_long, 1);
}

typedef int demangler_fn(const char *name, int options, demangle_callbackref write, void *context);

static bool try_scheme(demangler_fn *demangler, int options, const char *name, struct ls_text *text)
{
    struct output output = {.text = text, .limit = text->length + MAX_DEMANGLED};
    if (setjmp(output.too_long) == 0) {
        if (demangler(name, options, append, &output))
            return true;
    }
    text->length = output.limit - MAX_DEMANGLED;
    return false;
}

static bool try_whole(const char *name, struct ls_text *text)
{
    return try_scheme(cplus_demangle_v3_callback, DMGL_PARAMS, name, text);
}

/*
 * `stem` may end among the function's template arguments. What follows a constraint can refer back
 * into it, so the remaining arguments become "...", and the parameters are left out.
 */
static bool try_without_arguments(struct ls_text *stem, struct ls_text *text)
{
    size_t start = text->length;
    ls_text_put(stem, "3...EE");
    if (try_scheme(cplus_demangle_v3_callback, DMGL_NO_OPTS, ls_text_string(stem), text) &&
        ls_text_string(text)[0] && fnmatch("*[< ]...>", text->bytes + start, 0) == 0)
        return true;
    text->length = start;
    return false;
}

/* A requires-clause, or the declaration of a template's parameter. */
static bool may_begin_constraint(const char *at)
{
    return at[0] == 'Q' || (at[0] == 'T' && at[1] && strchr("knpty", at[1]));
}

/* libiberty reads few names with C++20's constraints, but it reads what comes before them. */
static bool try_up_to_constraint(const char *name, struct ls_text *text)
{
    LS_AUTO(ls_text_free) struct ls_text stem = {};
    const char *clone = strchrnul(name, '.');
    unsigned cuts = 0;
    for (const char *at = name; at < clone && cuts < MAX_CUTS; at++) {
        if (!may_begin_constraint(at))
            continue;
        cuts++;
        stem.length = 0;
        ls_text_bytes(&stem, name, at - name);
        if ((*at == 'Q' && try_whole(ls_text_string(&stem), text)) ||
            try_without_arguments(&stem, text)) {
            if (*clone)
                ls_text_printf(text, " [clone %s]", clone);
            return true;
        }
    }
    return false;
}

/* Constraints are left out where they can be, as they are in the alias that gcc gives a function.
 */
static bool try_cpp(const char *name, struct ls_text *text)
{
    size_t start = text->length;
    if (try_whole(name, text) &&
        !memmem(text->bytes + start, text->length - start, " requires ", strlen(" requires ")))
        return true;
    text->length = start;
    return try_up_to_constraint(name, text) || try_whole(name, text);
}

/* A binder, `for<'a, 'b>`, that counts thousands of lifetimes; or the same letters in a word. */
static bool may_be_huge_binder(const char *at)
{
    return (at[0] == 'F' || at[0] == 'D') && at[1] == 'G' && isalnum((unsigned char)at[2]) &&
           isalnum((unsigned char)at[3]) && isalnum((unsigned char)at[4]);
}

/*
 * libiberty counts through a binder's lifetimes even where it prints none, which may take years.
 * So a name must first be valid with another letter there, which only a word allows.
 */
static bool try_rust(const char *name, struct ls_text *text)
{
    ls_auto_free char *probe = nullptr;
    for (size_t i = 0; name[1] == 'R' && name[i]; i++) {
        if (!may_be_huge_binder(name + i))
            continue;
        if (!probe && !(probe = strdup(name)))
            return false;
        probe[i + 1] = 'Z';
    }
    size_t start = text->length;
    if (probe && !try_scheme(rust_demangle_callback, DMGL_NO_OPTS, probe, text))
        return false;
    text->length = start;
    return try_scheme(rust_demangle_callback, DMGL_NO_OPTS, name, text);
}

bool ls_demangle(const char *name, struct ls_text *text)
{
    /* Rust goes first: its older scheme is valid C++ too. */
    return name[0] == '_' && (try_rust(name, text) || try_cpp(name, text));
}

void ls_symbol_text(const struct ls_symbol *symbol, struct ls_text *text)
{
    if (!symbol->demangle || !ls_demangle(symbol->name, text))
        ls_text_put(text, symbol->name);
    if (symbol->is_plt)
        ls_text_put(text, "@plt");
}
