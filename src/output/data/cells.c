#include "output/data/cells.h"

void ls_json_cell(struct ls_json *json, const char *key, struct ls_cell cell)
{
    switch (cell.kind) {
    case LS_CELL_EMPTY:
        ls_json_null(json, key);
        break;
    case LS_CELL_COUNT:
        ls_json_unsigned(json, key, cell.count);
        break;
    case LS_CELL_INTEGER:
        ls_json_signed(json, key, cell.integer);
        break;
    case LS_CELL_ADDRESS:
        ls_json_address(json, key, cell.count);
        break;
    case LS_CELL_REAL:
    case LS_CELL_PERCENT:
        ls_json_real(json, key, cell.real);
        break;
    case LS_CELL_TEXT:
        ls_json_bytes(json, key, cell.text.bytes, cell.text.length);
        break;
    }
}

void ls_csv_cell(struct ls_csv *csv, struct ls_cell cell)
{
    switch (cell.kind) {
    case LS_CELL_EMPTY:
        ls_csv_field(csv);
        break;
    case LS_CELL_COUNT:
        ls_csv_unsigned(csv, cell.count);
        break;
    case LS_CELL_INTEGER:
        ls_csv_signed(csv, cell.integer);
        break;
    case LS_CELL_ADDRESS:
        ls_csv_address(csv, cell.count);
        break;
    case LS_CELL_REAL:
    case LS_CELL_PERCENT:
        ls_csv_real(csv, cell.real);
        break;
    case LS_CELL_TEXT:
        ls_csv_bytes(csv, cell.text.bytes, cell.text.length);
        break;
    }
}

static void put_branches(struct ls_json *json, const struct ls_call_tree *tree,
                         const struct ls_call_node *parent)
{
    ls_json_array(json, "calls");
    for (size_t child = 0; child < parent->child_count; child++) {
        const struct ls_call_node *node = &tree->nodes.items[parent->first_child + child];
        ls_json_object(json, nullptr);
        ls_json_array(json, "frames");
        for (size_t i = 0; i < node->label_count; i++)
            ls_json_string(json, nullptr, tree->labels.items[node->first_label + i]);
        ls_json_end_array(json);
        ls_json_real(json, "percent",
                     100 * (double)node->total.period / (double)tree->report_period);
        ls_json_unsigned(json, "period", node->total.period);
        ls_json_unsigned(json, "samples", node->total.count);
        ls_json_unsigned(json, "self_period", node->self.period);
        ls_json_unsigned(json, "self_samples", node->self.count);
        put_branches(json, tree, node);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_json_calls(struct ls_json *json, const struct ls_call_tree *tree)
{
    put_branches(json, tree, &tree->nodes.items[0]);
}

struct ls_error *ls_json_write_items(struct ls_json *json, const char *key,
                                     const struct ls_drafting *drafting, struct ls_sink *sink)
{
    ls_json_array(json, key);
    LS_TRY(ls_drafts_write(drafting, sink));
    json->follows_value = drafting->row_count > 0;
    ls_json_end_array(json);
    return nullptr;
}
