#include "output/page/page.h"

#include "output/explain/diff.h"
#include "output/explain/explain.h"

/* The scripts share one scope, so their order matters. */
static const unsigned char page_files[] = {
#embed "../html/00-head.html" suffix(, )
#embed "../html/01-page.css" suffix(, )
#embed "../html/02-findings.css" suffix(, )
#embed "../html/03-overview.css" suffix(, )
#embed "../html/09-body.html" suffix(, )
#embed "../html/10-elements.js" suffix(, )
#embed "../html/11-words.js" suffix(, )
#embed "../html/20-cache-line.js" suffix(, )
#embed "../html/21-findings.js" suffix(, )
#embed "../html/22-changes.js" suffix(, )
#embed "../html/30-levels.js" suffix(, )
#embed "../html/31-heat.js" suffix(, )
#embed "../html/32-threads.js" suffix(, )
#embed "../html/33-tables.js" suffix(, )
#embed "../html/40-page.js" suffix(, )
#embed "../html/99-end.html" suffix(, )
    0};

enum {
    MOST_DATA_BYTES = 4500000, /* the page's own files get the rest of 5 MB */
};

static void put_data(const struct ls_page *page, struct ls_json_limits limits, struct ls_text *text)
{
    struct ls_json json = {text, .limits = &limits};
    ls_json_object(&json, nullptr);
    ls_explanation_put_object(page->overview->explanation, page->paths[LS_AFTER], "explain", &json);
    if (page->diff) {
        ls_diff_put_object(page->diff, page->paths, "diff", &json);
        ls_explanation_put_object(page->diff->sides[LS_BEFORE], page->paths[LS_BEFORE], "before",
                                  &json);
        ls_explanation_put_object(page->diff->sides[LS_AFTER], page->paths[LS_AFTER], "after",
                                  &json);
    }
    /* The overview's lists are bounded already, and index one another. */
    size_t findings = limits.most_items;
    limits.most_items = SIZE_MAX;
    ls_overview_put_json(page->overview, findings, "overview", &json);
    ls_json_object(&json, "cut");
    ls_json_unsigned(&json, "texts", limits.cut_texts);
    ls_json_unsigned(&json, "items", limits.cut_items);
    ls_json_end_object(&json);
    ls_json_end_object(&json);
}

static void put_data_that_fits(const struct ls_page *page, struct ls_text *text)
{
    /* Whatever the capture, the last of these fits. */
    static const struct ls_json_limits steps[] = {
        {4096, 4096}, {1024, 1024}, {512, 256}, {256, 64}, {128, 16}, {64, 4},
    };
    size_t start = text->length;
    for (size_t i = 0; i < LS_COUNT(steps); i++) {
        text->length = start;
        struct ls_json_limits limits = steps[i];
        limits.most_length = start + MOST_DATA_BYTES;
        put_data(page, limits, text);
        if (text->length <= limits.most_length)
            return;
    }
}

void ls_page_put(const struct ls_page *page, struct ls_text *text)
{
    ls_text_put(text, (const char *)page_files);
    ls_text_put(text, "<script type=\"application/json\" id=\"data\">");
    put_data_that_fits(page, text);
    ls_text_put(text, "</script>\n");
}
