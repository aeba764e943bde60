/* The fields of one sample in a dump. */
#include "decode/branch.h"
#include "decode/data_src_text.h"
#include "decode/dump/parts.h"

#include <inttypes.h>

static const char *context_name(uint64_t ip)
{
    switch (ip) {
    case LS_CONTEXT_HYPERVISOR:
        return " (PERF_CONTEXT_HV)";
    case LS_CONTEXT_KERNEL:
        return " (PERF_CONTEXT_KERNEL)";
    case LS_CONTEXT_USER:
        return " (PERF_CONTEXT_USER)";
    case LS_CONTEXT_USER_DEFERRED:
        return " (PERF_CONTEXT_USER_DEFERRED)";
    default:
        return "";
    }
}

static void start_entry(struct ls_text *text, uint64_t number, uint64_t address)
{
    ls_text_put(text, "..... ");
    ls_text_unsigned(text, number, 2, ' ');
    ls_text_put(text, ": ");
    ls_text_hex(text, address, 16, '0');
}

static void put_chain(struct ls_cursor chain, struct ls_text *text)
{
    ls_text_printf(text, "... FP chain: nr:%zu\n", ls_cursor_left(&chain) / sizeof(uint64_t));
    for (uint64_t i = 0; ls_cursor_left(&chain); i++) {
        uint64_t ip = ls_cursor_u64(&chain);
        start_entry(text, i, ip);
        ls_text_put(text, context_name(ip));
        ls_text_char(text, '\n');
    }
}

static void put_branches(struct ls_cursor stack, struct ls_text *text)
{
    ls_text_printf(text, "... branch stack: nr:%zu\n",
                   ls_cursor_left(&stack) / (LS_BRANCH_WORDS * sizeof(uint64_t)));
    for (uint64_t i = 0; ls_cursor_left(&stack); i++) {
        start_entry(text, i, ls_cursor_u64(&stack));
        ls_text_put(text, " -> ");
        ls_text_hex(text, ls_cursor_u64(&stack), 16, '0');
        ls_text_char(text, ' ');
        uint64_t flags = ls_cursor_u64(&stack);
        ls_put_branch_flags(text, stack.swap ? ls_branch_flags_reorder(flags) : flags);
        ls_text_char(text, '\n');
    }
}

void ls_sample_put_fields(const struct ls_dumped_sample *sample, struct ls_text *text)
{
    static const struct {
        uint64_t bit;
        const char *label;
        enum ls_sample_field field;
        bool is_size;
    } lines[] = {
        {LS_SAMPLE_DATA_SRC, " . data_src: 0x", LS_FIELD_DATA_SRC},
        {LS_SAMPLE_PHYS_ADDR, " .. phys_addr: 0x", LS_FIELD_PHYS_ADDR},
        {LS_SAMPLE_DATA_PAGE_SIZE, " .. data page size: ", LS_FIELD_DATA_PAGE_SIZE, true},
        {LS_SAMPLE_CODE_PAGE_SIZE, " .. code page size: ", LS_FIELD_CODE_PAGE_SIZE, true},
        {LS_SAMPLE_TRANSACTION, "... transaction: ", LS_FIELD_TRANSACTION},
    };
    const uint64_t *fields = sample->fields;
    uint64_t type = sample->layout->attr->sample_type;
    ls_text_printf(text, "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
                   sample->misc, (int32_t)fields[LS_FIELD_PID], (int32_t)fields[LS_FIELD_TID],
                   fields[LS_FIELD_IP], fields[LS_FIELD_PERIOD], fields[LS_FIELD_ADDR]);
    if (type & LS_SAMPLE_CALLCHAIN)
        put_chain(sample->parts.callchain, text);
    if (type & LS_SAMPLE_BRANCH_STACK)
        put_branches(sample->parts.branches, text);
    if (type & LS_SAMPLE_WEIGHT_STRUCT)
        ls_text_printf(text, "... weight: %" PRIu64 ",0x%" PRIx64 ",0x%" PRIx64 "\n",
                       fields[LS_FIELD_WEIGHT], fields[LS_FIELD_WEIGHT2], fields[LS_FIELD_WEIGHT3]);
    else if (type & LS_SAMPLE_WEIGHT)
        ls_text_printf(text, "... weight: %" PRIu64 "\n", fields[LS_FIELD_WEIGHT]);
    for (size_t i = 0; i < LS_COUNT(lines); i++) {
        if (!(type & lines[i].bit))
            continue;
        ls_text_put(text, lines[i].label);
        if (lines[i].is_size)
            ls_put_page_size(text, fields[lines[i].field]);
        else
            ls_text_hex(text, fields[lines[i].field], 0, ' ');
        ls_text_char(text, '\n');
    }
}
