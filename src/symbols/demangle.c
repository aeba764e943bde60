#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
    MAX_DEMANGLED = 1 << 16, /* back-references let a short name expand without bound */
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

bool ls_demangle(const char *name, struct ls_text *text)
{
    /* Rust goes first: its older scheme is valid C++ too. */
    return name[0] == '_' && (try_scheme(rust_demangle_callback, DMGL_NO_OPTS, name, text) ||
                              try_scheme(cplus_demangle_v3_callback, DMGL_PARAMS, name, text));
}

void ls_symbol_text(const struct ls_symbol *symbol, struct ls_text *text)
{
    if (!symbol->demangle || !ls_demangle(symbol->name, text))
        ls_text_put(text, symbol->name);
    if (symbol->is_plt)
        ls_text_put(text, "@plt");
}
