#include "output/page/page.h"

#include "output/explain/diff.h"
#include "output/explain/explain.h"

/* The files of output/html/, which the build joins in the order of their names. */
extern const unsigned char ls_page_files[];

enum {
    MOST_DATA_BYTES = 4500000, /* the page's own files get the rest of 5 MB */
};

static void put_data(const struct ls_page *page, struct ls_json_limits limits, struct ls_text *text)
{
    struct ls_json json = {text, .limits = &limits};
    ls_json_object(&json, NULL);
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
    ls_text_put(text, (const char *)ls_page_files);
    ls_text_put(text, "<script type=\"application/json\" id=\"data\">");
    put_data_that_fits(page, text);
    ls_text_put(text, "</script>\n");
}
