#include "analysis/report/key.h"

#include "decode/data_src_text.h"

const struct ls_key *const ls_key_lists[] = {
    ls_task_keys, ls_code_keys, ls_sample_keys, ls_data_keys, ls_memory_keys, ls_fact_keys, nullptr,
};

char ls_key_level(unsigned mode)
{
    if (mode == LS_MODE_KERNEL)
        return 'k';
    return mode == LS_MODE_USER ? '.' : 'H';
}

static void put_level(struct ls_text *text, char level)
{
    ls_text_bytes(text, (char[]){'[', level, ']', ' '}, 4);
}

void ls_key_put_address(struct ls_text *text, char level, uint64_t address)
{
    put_level(text, level);
    if (address)
        ls_text_put(text, "0x");
    ls_text_hex(text, address, LS_ADDRESS_DIGITS, '0');
}

struct ls_cell ls_key_symbol(const struct ls_key_context *context, char level,
                             const struct ls_name *name, uint64_t address, struct ls_text *scratch)
{
    if (!name->id) {
        ls_key_put_address(scratch, level, address);
        return ls_key_built(scratch);
    }
    put_level(scratch, level);
    ls_text_put(scratch, ls_names_text(context->session->names, name->id));
    if (name->is_data) {
        /* A cache line can start before its variable. */
        bool before = (int64_t)name->offset < 0;
        ls_text_put(scratch, before ? "-0x" : "+0x");
        ls_text_hex(scratch, before ? -name->offset : name->offset, 0, ' ');
    }
    return ls_key_built(scratch);
}

size_t ls_key_address_width(const struct ls_key_context *context, uint32_t mapping,
                            uint64_t address)
{
    uint64_t id = ls_key_name(context, mapping, address).id;
    return LS_UNNAMED_WIDTH + (id ? strlen(ls_names_text(context->session->names, id)) : 0);
}

size_t ls_key_file_width(const struct ls_key_context *context, uint64_t label, bool is_unknown)
{
    const struct ls_report_options *options = context->options;
    size_t width = label ? ls_label(context->labels, label)->length : 0;
    bool tight = options->widths || options->separated || options->filter.dsos;
    return is_unknown && !tight ? LS_MAX(width, LS_ADDRESS_DIGITS) : width;
}

int ls_key_compare_labels(const struct ls_key_context *context, const struct ls_key_value *a,
                          const struct ls_key_value *b)
{
    if (!a->parts[0] || !b->parts[0])
        return LS_COMPARE(!a->parts[0], !b->parts[0]);
    return strcmp(ls_label(context->labels, a->parts[0])->bytes,
                  ls_label(context->labels, b->parts[0])->bytes);
}

size_t ls_key_label_width(const struct ls_key_context *context, const struct ls_key_value *value)
{
    return ls_label(context->labels, value->parts[0])->length;
}

struct ls_cell ls_key_label_cell(const struct ls_key_context *context,
                                 const struct ls_key_value *value, struct ls_text *)
{
    const struct ls_interned *label = ls_label(context->labels, value->parts[0]);
    return ls_key_text(label->bytes, label->length);
}

struct ls_cell ls_key_page_size_cell(const struct ls_key_context *,
                                     const struct ls_key_value *value, struct ls_text *scratch)
{
    ls_put_page_size(scratch, value->parts[0]);
    return ls_key_built(scratch);
}

void ls_witness_complete(const struct ls_batch *batch, size_t row, struct ls_witness *witness)
{
    uint64_t columns = batch->columns;
    witness->mode = batch->mode[row];
    witness->ip = columns & LS_COLUMN(IP) ? batch->ip[row] : 0;
    witness->addr = columns & LS_COLUMN(ADDR) ? batch->addr[row] : 0;
    witness->data_src = columns & LS_COLUMN(DATA_SRC) ? batch->data_src[row] : 0;
    witness->code_map = columns & LS_COLUMN(CODE_MAP) ? batch->code_map[row] : 0;
    witness->data_map = columns & LS_COLUMN(DATA_MAP) ? ls_batch_data_map_in_mode(batch, row) : 0;
    witness->thread = columns & LS_COLUMN(THREAD) ? batch->thread[row] : 0;
    witness->tid = columns & LS_COLUMN(TID) ? batch->tid[row] : 0;
}
