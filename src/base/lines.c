#include "base/lines.h"

struct ls_error *ls_lines_find(struct ls_lines *lines, const struct ls_text *text)
{
    lines->list.count = 0;
    LS_NEED(!text->failed);
    for (size_t start = 0; start < text->length;) {
        const char *newline = memchr(text->bytes + start, '\n', text->length - start);
        size_t end = newline ? (size_t)(newline - text->bytes) : text->length;
        LS_NEED(LS_PUSH(&lines->list, (struct ls_line){start, end - start}));
        start = end + 1;
    }
    return nullptr;
}

void ls_lines_free(struct ls_lines *lines)
{
    ls_vector_free(&lines->list);
}
