#include "output/explain/words.h"

#include "output/colour.h"

enum {
    PATH_WIDTH = 40,
    NEEDS_SHOWN = 3,
    LEAST_NAME_WIDTH = 12,
};

void ls_put_count(struct ls_text *text, uint64_t count)
{
    if (count >= 1000) {
        ls_put_count(text, count / 1000);
        ls_text_char(text, ',');
    }
    ls_text_unsigned(text, count % 1000, count >= 1000 ? 3 : 0, '0');
}

void ls_put_counted(struct ls_text *text, uint64_t count, const char *noun)
{
    ls_put_count(text, count);
    ls_text_printf(text, " %s%s", noun, count == 1 ? "" : "s");
}

void ls_put_share(struct ls_text *text, double share)
{
    if (share > 0 && share < 0.001)
        ls_text_put(text, "<0.1");
    else
        ls_text_fixed(text, 100 * share, 0, share > 0 && share < 0.0995);
    ls_text_char(text, '%');
}

void ls_put_cost(struct ls_text *text, struct ls_cost cost, enum ls_cost_unit unit)
{
    if (unit != LS_COST_NANOSECONDS) {
        ls_put_counted(text, ls_cost_amount(cost, unit),
                       unit == LS_COST_SAMPLES ? "sample" : "cycle");
        return;
    }
    bool is_long = cost.weight >= 1000000000;
    ls_text_fixed(text, (double)cost.weight / (is_long ? 1e9 : 1e6), 0, is_long ? 2 : 1);
    ls_text_put(text, is_long ? " s" : " ms");
}

const char *ls_total_name(enum ls_cost_unit unit)
{
    static const char *const names[] = {
        [LS_COST_CYCLES] = "memory stall cycles",
        [LS_COST_NANOSECONDS] = "sampled time",
        [LS_COST_ABORT_CYCLES] = "aborted cycles",
        [LS_COST_SAMPLES] = "samples",
    };
    return names[unit];
}

/* Moves back to the start of a UTF-8 character. */
static size_t character_start(const char *bytes, size_t at)
{
    for (int steps = 0; at && steps < 3 && (bytes[at] & 0xc0) == 0x80; steps++)
        at--;
    return at;
}

/* Leaves out template arguments and parameters. False if the brackets do not pair up. */
static bool put_outline(struct ls_text *text, const char *name)
{
    size_t depth = 0;
    for (; *name; name++) {
        if (depth && (*name == '>' || *name == ')'))
            depth--;
        if (!depth)
            ls_text_char(text, *name);
        if ((*name == '<' || *name == '(') && !depth++ && name[1] != ')')
            ls_text_put(text, "...");
    }
    return !depth;
}

void ls_put_name(struct ls_text *text, const char *name, size_t width)
{
    LS_AUTO(ls_text_free) struct ls_text outline = {};
    if (strlen(name) > width && put_outline(&outline, name))
        name = ls_text_string(&outline);
    text->failed |= outline.failed;
    size_t length = strlen(name);
    if (length <= width) {
        ls_text_printable(text, name, length);
        return;
    }
    const char *second = strstr(name, ", ");
    if (second && second - name + strlen(", ...") <= width) {
        ls_text_printable(text, name, second - name);
        ls_text_put(text, ", ...");
        return;
    }
    size_t head = character_start(name, (width - 3) / 3);
    size_t tail = length - (width - 3 - head);
    while ((name[tail] & 0xc0) == 0x80)
        tail++;
    ls_text_printable(text, name, head);
    ls_text_put(text, "...");
    ls_text_printable(text, name + tail, length - tail);
}

static void put_whereabouts(struct ls_text *text, const struct ls_finding *finding)
{
    if (!finding->objects.count)
        return;
    const struct ls_object *first = finding->objects.items;
    bool has_storage = first->storage != LS_STORAGE_UNKNOWN;
    LS_FOR_EACH(object, &finding->objects)
        has_storage &= object->storage == first->storage;
    bool has_instances = finding->objects.count == 1 && first->is_named && first->instances > 1;
    if (!has_storage && !has_instances && finding->lines <= 1)
        return;
    ls_text_printf(text, " (%s", has_storage ? ls_storage_name(first->storage) : "");
    if (has_instances || finding->lines > 1) {
        ls_text_put(text, has_storage ? ", " : "");
        ls_put_counted(text, has_instances ? first->instances : finding->lines,
                       has_instances ? "instance" : "line");
    }
    ls_text_char(text, ')');
}

void ls_put_title(struct ls_text *text, const struct ls_finding *finding, size_t width)
{
    LS_AUTO(ls_text_free) struct ls_text whereabouts = {};
    put_whereabouts(&whereabouts, finding);
    size_t start = text->length;
    ls_text_printf(text, "%s in ", ls_finding_kind_title(finding->kind));
    size_t used = text->length - start + whereabouts.length;
    ls_put_name(text, finding->name, LS_MAX(width, used + LEAST_NAME_WIDTH) - used);
    ls_text_put(text, ls_text_string(&whereabouts));
    text->failed |= whereabouts.failed;
}

void ls_put_capture(struct ls_text *text, const struct ls_explanation *explanation,
                    const char *path)
{
    ls_put_name(text, strlen(path) > PATH_WIDTH ? basename(path) : path, PATH_WIDTH);
    ls_text_printf(text, ": %s; ", explanation->source);
    ls_put_counted(text, explanation->samples, "sample");
    ls_text_put(text, "; ");
    ls_put_counted(text, explanation->findings.list.count, "finding");
}

void ls_put_paragraph(struct ls_text *text, struct ls_text *words, int first, int indent)
{
    const char *rest = ls_text_string(words);
    for (int margin = first; *rest; margin = indent) {
        size_t length = strnlen(rest, LS_SCREEN_WIDTH - margin);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : nullptr;
        length = space ? (size_t)(space - rest) : character_start(rest, length);
        ls_text_repeat(text, ' ', margin);
        ls_text_printable(text, rest, length);
        ls_text_char(text, '\n');
        rest += length + !!space;
    }
    text->failed |= words->failed;
    words->length = 0;
}

void ls_put_fix(struct ls_text *text, const struct ls_finding *finding, bool colour)
{
    size_t start = text->length;
    LS_AUTO(ls_text_free) struct ls_text words = {};
    if (finding->advice.text)
        ls_text_printf(&words, "Fix: %s", finding->advice.text);
    ls_put_paragraph(text, &words, LS_FINDING_INDENT, LS_HANGING_INDENT);
    ls_colour_since(text, start, colour ? LS_COLOUR_GREEN : LS_COLOUR_NONE);
}

void ls_put_absence(struct ls_text *words, const struct ls_explanation *explanation)
{
    ls_text_printf(words, "%s: %s.",
                   explanation->outcome == LS_OUTCOME_CANNOT_TELL
                       ? "This capture cannot tell whether there is contention"
                       : "No contention",
                   explanation->reason);
}

static void put_needs(struct ls_text *words, const struct ls_explanation *explanation, bool at_hand)
{
    size_t count = 0;
    bool has_kernel = false;
    LS_FOR_EACH(needed, &explanation->needed) {
        if (needed->is_at_hand != at_hand || count++ >= NEEDS_SHOWN)
            continue;
        ls_text_put(words, count > 1 ? ", "
                           : at_hand ? "More names need debug information (-g) for "
                                     : "Names need the recorded build of ");
        ls_put_name(words, needed->file->short_name, PATH_WIDTH);
        has_kernel |= needed->file->kind == LS_FILE_KERNEL;
    }
    if (count > NEEDS_SHOWN)
        ls_text_printf(words, " and %zu more", count - NEEDS_SHOWN);
    if (count)
        ls_text_printf(words, ": use --binaries DIR%s.", has_kernel ? " or --vmlinux FILE" : "");
}

void ls_put_needs(struct ls_text *text, const struct ls_explanation *explanation, int indent)
{
    LS_AUTO(ls_text_free) struct ls_text words = {};
    for (int at_hand = 0; at_hand <= 1; at_hand++) {
        put_needs(&words, explanation, at_hand);
        ls_put_paragraph(text, &words, indent, indent);
    }
}
