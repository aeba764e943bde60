/* The keys that say which code ran. */
#include "analysis/report/key.h"

#include <inttypes.h>

enum {
    LEVEL_WIDTH = 4,   /* of "[.] " */
    OFFSET_DIGITS = 9, /* perf fills the width of the title with them */
};

/* The first part of the symbol key. The second is the symbol's id, a label, or else the address. */
enum symbol_kind {
    FUNCTION,
    OBJECT,
    INLINED, /* only on a call chain */
    UNNAMED,
};

/* Defines fill_NAME by NAME_parts. */
#define CODE_FILL(name)                                                                            \
    static bool fill_##name(const struct ls_key_context *context, const struct ls_batch *batch,    \
                            ls_key_column *parts)                                                  \
    {                                                                                              \
        for (size_t row = 0; row < batch->count; row++) {                                          \
            uint64_t found[LS_KEY_PARTS] = {};                                                     \
            if (!name##_parts(context, &(struct ls_code){batch->code_map[row], batch->ip[row]},    \
                              found))                                                              \
                return false;                                                                      \
            parts[0][row] = found[0];                                                              \
            parts[1][row] = found[1];                                                              \
        }                                                                                          \
        return true;                                                                               \
    }

static struct ls_name name_of(const struct ls_key_context *context,
                              const struct ls_key_value *value)
{
    return ls_key_name(context, value->first->code_map, value->first->ip);
}

static inline bool file_parts(const struct ls_key_context *context, const struct ls_code *code,
                              uint64_t *parts)
{
    parts[0] =
        context->labels->of_file[context->session->timeline->mappings.items[code->mapping].file];
    return true;
}

CODE_FILL(file)

static size_t measure_file(const struct ls_key_context *context, const struct ls_key_value *value)
{
    bool is_unknown = context->widest < LS_ADDRESS_DIGITS && !name_of(context, value).id;
    return ls_key_file_width(context, value->parts[0], is_unknown);
}

/* The label holds the name, and after its NUL, the symbol that the function was inlined into. */
static bool label_inlined(const struct ls_key_context *context, const char *function,
                          uint64_t symbol, uint64_t *label)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_bytes(&text, function, strlen(function) + 1);
    ls_text_hex(&text, symbol, 0, ' ');
    return ls_labels_add(context->labels, &text, label);
}

/*
 * Code with no name makes a row for each offset, whichever file that is in. As in perf, a caller
 * with no name goes by its address, which is what call graphs show.
 */
static inline bool symbol_parts(const struct ls_key_context *context, const struct ls_code *code,
                                uint64_t *parts)
{
    struct ls_name name = ls_key_name(context, code->mapping, code->address);
    if (code->caller && code->caller->inlined) {
        parts[0] = INLINED;
        return label_inlined(context, code->caller->function, name.id, &parts[1]);
    }
    uint64_t address = code->caller ? code->address : name.map_address;
    parts[0] = name.id ? name.is_data * OBJECT : UNNAMED;
    parts[1] = name.id ? name.id : address;
    return true;
}

static const char *symbol_text(const struct ls_key_context *context,
                               const struct ls_key_value *value)
{
    return value->parts[0] == INLINED ? ls_label(context->labels, value->parts[1])->bytes
                                      : ls_names_text(context->session->names, value->parts[1]);
}

static int compare_symbols(const struct ls_key_context *context, const struct ls_key_value *a,
                           const struct ls_key_value *b)
{
    if (a->parts[0] != b->parts[0])
        return LS_COMPARE(a->parts[0], b->parts[0]);
    if (a->parts[0] == UNNAMED)
        return LS_COMPARE(a->parts[1], b->parts[1]);
    return strcmp(symbol_text(context, a), symbol_text(context, b));
}

static struct ls_cell symbol_cell(const struct ls_key_context *context,
                                  const struct ls_key_value *value, struct ls_text *scratch)
{
    if (value->parts[0] == INLINED) {
        ls_text_printf(scratch, "[%c] %s" LS_INLINED_MARK, ls_key_level(value->first->mode),
                       symbol_text(context, value));
        return ls_key_built(scratch);
    }
    struct ls_name name = {.map_address = value->parts[1]};
    if (value->parts[0] == FUNCTION)
        name.id = value->parts[1];
    else if (value->parts[0] == OBJECT)
        name = name_of(context, value);
    return ls_key_symbol(context, ls_key_level(value->first->mode), &name, name.map_address,
                         scratch);
}

static size_t measure_symbol(const struct ls_key_context *context, const struct ls_key_value *value)
{
    if (value->parts[0] == UNNAMED)
        return LS_UNNAMED_WIDTH;
    return LEVEL_WIDTH + strlen(symbol_text(context, value));
}

/* perf adds this column, which only branch stacks could fill, when a key is spelt "symbol". */
static struct ls_cell no_ipc_cell(const struct ls_key_context *, const struct ls_key_value *,
                                  struct ls_text *scratch)
{
    ls_text_put(scratch, "-      -");
    return ls_key_built(scratch);
}

/* The symbol's id, or 0, and the offset in the symbol, or else in the file. */
static inline bool offset_parts(const struct ls_key_context *context, const struct ls_code *code,
                                uint64_t *parts)
{
    struct ls_name name = ls_key_name(context, code->mapping, code->address);
    parts[0] = name.id;
    parts[1] = name.id ? name.offset : name.map_address;
    return true;
}

CODE_FILL(offset)

static int compare_offsets(const struct ls_key_context *context, const struct ls_key_value *a,
                           const struct ls_key_value *b)
{
    struct ls_names *names = context->session->names;
    int order = a->parts[0] && b->parts[0]
                    ? strcmp(ls_names_text(names, a->parts[0]), ls_names_text(names, b->parts[0]))
                    : LS_COMPARE(!a->parts[0], !b->parts[0]);
    return order ? order : LS_COMPARE(b->parts[1], a->parts[1]);
}

static struct ls_cell offset_cell(const struct ls_key_context *context,
                                  const struct ls_key_value *value, struct ls_text *scratch)
{
    ls_text_printf(scratch, "[%c] ", ls_key_level(value->first->mode));
    if (value->parts[0])
        ls_text_printf(scratch, "%s+0x%" PRIx64,
                       ls_names_text(context->session->names, value->parts[0]), value->parts[1]);
    else
        ls_text_printf(scratch, "%#.*" PRIx64, OFFSET_DIGITS, value->parts[1]);
    return ls_key_built(scratch);
}

static inline bool size_parts(const struct ls_key_context *context, const struct ls_code *code,
                              uint64_t *parts)
{
    parts[0] = ls_key_name(context, code->mapping, code->address).size;
    return true;
}

static struct ls_cell size_cell(const struct ls_key_context *context,
                                const struct ls_key_value *value, struct ls_text *scratch)
{
    if (name_of(context, value).id)
        ls_text_unsigned(scratch, value->parts[0], 0, ' ');
    else
        ls_text_put(scratch, "unknown");
    return ls_key_built(scratch);
}

/* A function into which another was inlined is at the line of that call. */
static bool source_label(const struct ls_key_context *context, const struct ls_code *code,
                         bool with_line, uint64_t *label)
{
    if (code->caller && code->caller->line.path) {
        LS_AUTO(ls_text_free) struct ls_text text = {};
        ls_text_put(&text, basename(code->caller->line.path));
        if (with_line)
            ls_text_printf(&text, ":%u", code->caller->line.line);
        return ls_labels_add(context->labels, &text, label);
    }
    struct ls_line_labels found;
    if (!ls_labels_line(context->labels, context->worker, code->mapping, code->address, &found))
        return false;
    *label = with_line ? found.line : found.file;
    return true;
}

static bool line_parts(const struct ls_key_context *context, const struct ls_code *code,
                       uint64_t *parts)
{
    return source_label(context, code, true, parts);
}

static bool source_parts(const struct ls_key_context *context, const struct ls_code *code,
                         uint64_t *parts)
{
    return source_label(context, code, false, parts);
}

LS_KEY_FILL(fill_address, batch->ip[row])

static bool address_parts(const struct ls_key_context *, const struct ls_code *code,
                          uint64_t *parts)
{
    parts[0] = code->address;
    return true;
}

static struct ls_cell address_cell(const struct ls_key_context *, const struct ls_key_value *value,
                                   struct ls_text *)
{
    return (struct ls_cell){.kind = LS_CELL_ADDRESS, .count = value->parts[0]};
}

LS_KEY_FILL(fill_page_size, batch->code_page_size[row])

#define CODE_COLUMNS (LS_COLUMN(IP) | LS_COLUMN(CODE_MAP))

/* clang-format off */
const struct ls_key ls_code_keys[] = {
    {"dso", "Shared Object", CODE_COLUMNS, {32}, fill_file, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_FITTED, .measure = measure_file, .of_code = file_parts,
     .basis = LS_BY_FIRST_PART},
    {"symbol", "Symbol", CODE_COLUMNS, {2, 64}, nullptr, compare_symbols, symbol_cell,
     LS_STYLE_SYMBOL, .measure = measure_symbol, .of_code = symbol_parts},
    {"srcline", "Source:Line", CODE_COLUMNS, {32}, nullptr, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_CLIPPED, .measure = ls_key_label_width, .of_code = line_parts,
     .basis = LS_BY_FIRST_PART},
    {"srcfile", "Source File", CODE_COLUMNS, {32}, nullptr, ls_key_compare_labels,
     ls_key_label_cell, LS_STYLE_CLIPPED, .measure = ls_key_label_width, .of_code = source_parts,
     .basis = LS_BY_FIRST_PART},
    {"symbol_size", "Symbol size", CODE_COLUMNS, {64}, nullptr, nullptr, size_cell, LS_STYLE_RIGHT,
     .of_code = size_parts},
    {"symoff", "Symbol Offset", CODE_COLUMNS, {64, 64}, fill_offset, compare_offsets, offset_cell,
     LS_STYLE_PLAIN, .of_code = offset_parts},
    {"ipc_null", "IPC   [IPC Coverage]", CODE_COLUMNS, {2, 64}, nullptr, compare_symbols,
     no_ipc_cell, LS_STYLE_PADDED, .of_code = symbol_parts},
    {"code_page_size", "Code Page Size", LS_COLUMN(CODE_PAGE_SIZE), {64}, fill_page_size, nullptr,
     ls_key_page_size_cell, LS_STYLE_PADDED, .basis = LS_BY_FIRST_PART},
    {"addr", "Address", LS_COLUMN(IP), {64}, fill_address, nullptr, address_cell, LS_STYLE_PADDED, 18,
     .of_code = address_parts, .is_address = true},
    {},
};
/* clang-format on */
