#include "symbols/listing.h"

#include "base/hash.h"
#include "base/saturate.h"
#include "symbols/file.h"

#include <elf.h>

enum {
    MAX_MODULES = 8192,
    USUAL_KALLSYMS_SIZE = 16 << 20,
    USUAL_KERNEL_SYMBOLS = 1 << 18,
};

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

/* Or the string's end. strcspn takes three times as long. */
static char *first_blank(const char *string)
{
    char *space = strchrnul(string, ' '), *tab = strchrnul(string, '\t');
    return LS_MIN(space, tab);
}

/* Reads the file and returns its first line. Every line then ends with a newline. */
static char *read_lines(struct ls_listing *listing, const char *path)
{
    struct ls_text *text = &listing->text;
    if (!ls_read_regular(path, text))
        return nullptr;
    ls_text_char(text, '\n');
    if (text->failed)
        return nullptr;
    return text->bytes + (text->length > 3 && memcmp(text->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

static size_t bytes_from(const struct ls_listing *listing, const char *at)
{
    return listing->text.bytes + listing->text.length - at;
}

/* Makes the line at `*next` a string with no space at its end, and steps over it. */
static char *take_line(const struct ls_listing *listing, char **next)
{
    char *line = *next;
    char *end = line ? memchr(line, '\n', bytes_from(listing, line)) : nullptr;
    if (!end)
        return nullptr;
    *next = end + 1;
    while (end > line && (is_blank(end[-1]) || end[-1] == '\r'))
        end--;
    *end = '\0';
    return line;
}

/* One more than each digit's value. Tests for digits and letters would often be mispredicted. */
static const uint8_t hex_digits[256] = {
    ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
    12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};

/* Takes a number and the blanks around it. strtoull would double the time to read kallsyms. */
static bool take_hex(char **line, uint64_t *value)
{
    char *first = skip_blanks(*line);
    if (first[0] == '0' && (first[1] | 0x20) == 'x')
        first += 2;
    uint64_t number = 0;
    char *at = first;
    for (unsigned digit; (digit = hex_digits[(uint8_t)*at]); at++)
        number = number << 4 | (digit - 1);
    *value = number;
    *line = skip_blanks(at);
    return at > first && at - first <= 16 && is_blank(*at);
}

static bool finish(struct ls_listing *listing, bool succeeded)
{
    if (succeeded && listing->symtab.symbols.count)
        return true;
    ls_listing_free(listing);
    return false;
}

bool ls_listing_read_jit_map(struct ls_listing *listing, const char *path)
{
    listing->symtab.last_wins = true;
    char *next = read_lines(listing, path);
    /* A CR ends a line too. The empty line that this makes of a CRLF is skipped. */
    for (char *at = next; at && (at = memchr(at, '\r', bytes_from(listing, at)));)
        *at = '\n';
    for (char *line; (line = take_line(listing, &next));) {
        struct ls_symbol symbol = {.type = STT_FUNC};
        if (!take_hex(&line, &symbol.start) || !take_hex(&line, &symbol.end))
            continue;
        symbol.end = ls_add_saturating(symbol.start, symbol.end);
        symbol.name = line;
        if (!LS_PUSH(&listing->symtab.symbols, symbol))
            return finish(listing, false);
    }
    return finish(listing, ls_symtab_sort(&listing->symtab));
}

struct ls_listed_module *ls_listing_module(const struct ls_listing *listing, const char *name)
{
    /* From the end: while reading, the module is nearly always the last. */
    for (size_t i = listing->modules.count; i-- > 0;)
        if (strcmp(listing->modules.items[i].name, name) == 0)
            return &listing->modules.items[i];
    return nullptr;
}

/* Local labels, Arm's mapping symbols, and the placeholders of live patches. */
static bool is_marker(const char *name)
{
    if (name[0] == '.')
        return name[1] == 'L' || strncmp(name, ".klp.sym.", 9) == 0;
    return name[0] == '$' || (name[0] == 'L' && name[1] == '0');
}

/* STT_NOTYPE for a kind of symbol that names nothing. */
static uint8_t type_of(char letter)
{
    switch (letter | 0x20) {
    case 't':
    case 'w':
        return STT_FUNC;
    case 'b':
    case 'd':
    case 'r':
        return STT_OBJECT;
    default:
        return STT_NOTYPE;
    }
}

static bool add_kernel_symbol(struct ls_listing *listing, uint64_t address, char letter,
                              const char *name, const char *module_name)
{
    if (type_of(letter) == STT_NOTYPE || is_marker(name))
        return true;
    struct ls_symbol symbol = {
        .start = address,
        .end = address,
        .name = name,
        .type = type_of(letter),
        .binding = letter == 'W' ? STB_WEAK : (letter < 'a' ? STB_GLOBAL : STB_LOCAL),
    };
    if (!module_name[0])
        return LS_PUSH(&listing->symtab.symbols, symbol);

    struct ls_listed_module *module = ls_listing_module(listing, module_name);
    if (!module) {
        if (listing->modules.count == MAX_MODULES ||
            !LS_PUSH(&listing->modules, (struct ls_listed_module){module_name, UINT64_MAX}))
            return false;
        module = &listing->modules.items[listing->modules.count - 1];
    }
    if (symbol.type == STT_FUNC)
        module->first_code = LS_MIN(module->first_code, address);
    return LS_PUSH(&module->symtab.symbols, symbol);
}

/* Growing page by page would take a tenth of the time. Room that is not used costs nothing. */
static void make_room_for_kallsyms(struct ls_listing *listing)
{
    if (ls_text_grow(&listing->text, USUAL_KALLSYMS_SIZE))
        ls_prefer_huge_pages(listing->text.bytes, USUAL_KALLSYMS_SIZE);
    if (LS_RESERVE(&listing->symtab.symbols, USUAL_KERNEL_SYMBOLS))
        ls_prefer_huge_pages(listing->symtab.symbols.items,
                             USUAL_KERNEL_SYMBOLS * sizeof(struct ls_symbol));
}

bool ls_listing_read_kallsyms(struct ls_listing *listing, const char *path, const char *reference,
                              uint64_t *reference_address)
{
    *reference_address = 0;
    make_room_for_kallsyms(listing);
    for (char *next = read_lines(listing, path), *line; (line = take_line(listing, &next));) {
        /* Every address is 0 for a reader who may not see them. */
        uint64_t address;
        if (!take_hex(&line, &address) || !address || !is_blank(line[1]))
            continue;
        char *name = skip_blanks(line + 1);
        char *name_end = first_blank(name);
        const char *module = skip_blanks(name_end);
        *name_end = '\0';
        if (!*reference_address && !module[0] && strcmp(name, reference) == 0)
            *reference_address = address;
        if (!add_kernel_symbol(listing, address, line[0], name, module))
            return finish(listing, false);
    }
    bool settled = ls_symtab_settle(&listing->symtab);
    LS_FOR_EACH(module, &listing->modules)
        settled = settled && ls_symtab_settle(&module->symtab);
    return finish(listing, settled);
}

void ls_listing_free(struct ls_listing *listing)
{
    LS_FOR_EACH(module, &listing->modules)
        ls_symtab_free(&module->symtab);
    ls_vector_free(&listing->modules);
    ls_symtab_free(&listing->symtab);
    ls_text_free(&listing->text);
    *listing = (struct ls_listing){};
}
