#include "output/script_line.h"

#include "analysis/data/data_names.h"
#include "decode/data_src_text.h"
#include "decode/transaction.h"

#define NAME_FIELDS (LS_SHOW(SYM) | LS_SHOW(SYMOFF) | LS_SHOW(DSO))

struct ls_script_line {
    struct ls_script_printer *printer;
    const struct ls_script_layout *layout;
    const struct ls_batch *batch;
    size_t row;
    struct ls_text *text;
    size_t data_src_width;
    size_t event_offset; /* from the text's start */
};

__attribute__((always_inline)) static inline void put_phrase(struct ls_script_line *line,
                                                             struct ls_phrase_request request)
{
    ls_phrases_put(&line->printer->phrases, request, line->text);
}

static void put_task(struct ls_script_line *line)
{
    const struct ls_batch *batch = line->batch;
    uint64_t fields = line->layout->fields & (LS_SHOW(COMM) | LS_SHOW(PID) | LS_SHOW(TID));
    put_phrase(line,
               (struct ls_phrase_request){
                   .kind = line->layout->call_chains ? LS_PHRASE_TASK_UNPADDED : LS_PHRASE_TASK,
                   .value = (uint64_t)(uint32_t)batch->pid[line->row] << 32 |
                            (uint32_t)batch->tid[line->row],
                   .id = fields & LS_SHOW(COMM) ? batch->comm[line->row] : 0,
                   .fields = fields,
               });
}

static void put_cpu(struct ls_script_line *line)
{
    ls_text_char(line->text, '[');
    ls_text_signed(line->text, line->batch->cpu[line->row], 3, '0');
    ls_text_put(line->text, "] ");
}

static void put_time(struct ls_script_line *line)
{
    uint64_t time = line->batch->time[line->row];
    ls_text_unsigned(line->text, time / 1000000000, 5, ' ');
    ls_text_char(line->text, '.');
    if (line->layout->nanoseconds)
        ls_text_unsigned(line->text, time % 1000000000, 9, '0');
    else
        ls_text_unsigned(line->text, time % 1000000000 / 1000, 6, '0');
    ls_text_put(line->text, ": ");
}

static void put_period(struct ls_script_line *line)
{
    ls_text_unsigned(line->text, line->batch->period[line->row], 10, ' ');
    ls_text_char(line->text, ' ');
}

static void put_event(struct ls_script_line *line)
{
    line->event_offset = line->text->length;
    ls_text_bytes(line->text, line->layout->event_label.bytes, line->layout->event_label.length);
}

static void put_addr(struct ls_script_line *line)
{
    const struct ls_script_layout *layout = line->layout;
    const struct ls_batch *batch = line->batch;
    uint64_t address = (layout->channel->addr_is_target ? batch->target : batch->addr)[line->row];
    if (layout->names_addr)
        put_phrase(line,
                   (struct ls_phrase_request){LS_PHRASE_PLACE, address, batch->data_map[line->row],
                                              layout->fields & NAME_FIELDS});
    else
        ls_text_hex(line->text, address, LS_SCRIPT_WIDE, ' ');
}

/* A branch sample says nothing about memory, whatever else its record holds. */
static uint64_t memory_value(const struct ls_script_line *line, const uint64_t *column)
{
    return line->layout->channel->group == LS_GROUP_BRANCH ? 0 : column[line->row];
}

static void put_data_src(struct ls_script_line *line)
{
    size_t start = line->text->length;
    put_phrase(line, (struct ls_phrase_request){LS_PHRASE_DATA_SRC,
                                                memory_value(line, line->batch->data_src),
                                                (uint32_t)line->data_src_width});
    line->data_src_width = line->text->length - start;
}

static void put_weight(struct ls_script_line *line)
{
    if (line->layout->channel->weight_unit == LS_WEIGHT_NANOSECONDS)
        ls_text_printf(line->text, "%*s", LS_SCRIPT_WIDE, "N/A");
    else
        ls_text_unsigned(line->text, line->batch->weight[line->row], LS_SCRIPT_WIDE, ' ');
}

static void put_ins_lat(struct ls_script_line *line)
{
    ls_text_unsigned(line->text, line->batch->weight2[line->row], LS_SCRIPT_WIDE, ' ');
}

static void put_retire_lat(struct ls_script_line *line)
{
    ls_text_unsigned(line->text, line->batch->weight3[line->row], LS_SCRIPT_WIDE, ' ');
}

static void put_abort_cost(struct ls_script_line *line)
{
    ls_text_unsigned(line->text, line->batch->abort_cost[line->row], LS_SCRIPT_WIDE, ' ');
}

static void put_transaction(struct ls_script_line *line)
{
    ls_text_char(line->text, ' ');
    size_t start = line->text->length;
    ls_put_transaction(line->text, line->batch->transaction[line->row]);
    ls_text_align(line->text, start, -LS_SCRIPT_WIDE);
}

static void put_call_chain(struct ls_script_line *line, uint64_t fields)
{
    const struct ls_script_layout *layout = line->layout;
    ls_frames *frames = &line->printer->frames;
    ls_frames_prefetch(line->batch, line->row + 1);
    ls_text_char(line->text, '\n');
    enum ls_phrase_kind kind = layout->inlines ? LS_PHRASE_FRAME_WITH_INLINES : LS_PHRASE_FRAME;
    if (!ls_frames_read(line->batch, line->row, layout->max_stack, false, frames) ||
        !ls_phrases_put_frames(&line->printer->phrases, kind, fields, frames, line->text))
        line->text->failed = true;
}

static void put_code(struct ls_script_line *line)
{
    uint64_t fields = line->layout->fields & (NAME_FIELDS | LS_SHOW(SRCLINE));
    if (line->layout->call_chains) {
        put_call_chain(line, fields);
        return;
    }
    ls_text_char(line->text, ' ');
    if (fields)
        ls_phrases_put_code(&line->printer->phrases, LS_PHRASE_PLACE, fields, line->batch,
                            line->row, line->text);
    else
        ls_text_hex(line->text, line->batch->ip[line->row], LS_SCRIPT_WIDE, ' ');
}

static void put_phys_addr(struct ls_script_line *line)
{
    ls_text_hex(line->text, memory_value(line, line->batch->phys_addr), LS_SCRIPT_WIDE, ' ');
}

static void put_data_page_size(struct ls_script_line *line)
{
    ls_text_char(line->text, ' ');
    ls_put_page_size(line->text, line->batch->data_page_size[line->row]);
}

static void put_code_page_size(struct ls_script_line *line)
{
    ls_text_char(line->text, ' ');
    ls_put_page_size(line->text, line->batch->code_page_size[line->row]);
}

/* Of a trace's groups, perf tells of branches only in those that show a target. */
static bool shows_branches(const struct ls_script_line *line)
{
    return !line->layout->channel->group || line->layout->channel->addr_is_target;
}

static void put_flags(struct ls_script_line *line)
{
    ls_text_put(line->text, "  ");
    ls_put_jump(line->text, shows_branches(line) ? line->batch->jump[line->row] : 0);
    ls_text_char(line->text, ' ');
}

static void put_branch_end(struct ls_script_line *line, const char *prefix, uint64_t address)
{
    ls_text_put(line->text, prefix);
    ls_text_hex(line->text, address, 0, ' ');
    if (line->layout->fields & LS_SHOW(DSO)) {
        const struct ls_task *task = ls_batch_task(line->batch, line->row);
        uint32_t mapping = ls_locate_data(line->batch->locator, task, address);
        put_phrase(line, (struct ls_phrase_request){LS_PHRASE_FILE, .id = mapping});
    }
}

static void put_branch_stack(struct ls_script_line *line)
{
    struct ls_branch_stack stack = line->batch->branches[line->row];
    for (size_t i = 0; shows_branches(line) && i < stack.count; i++) {
        const uint64_t *entry = stack.words + i * LS_BRANCH_WORDS;
        put_branch_end(line, " 0x", entry[LS_BRANCH_FROM]);
        put_branch_end(line, "/0x", entry[LS_BRANCH_TO]);
        ls_put_branch_flags(line->text, entry[LS_BRANCH_FLAGS]);
    }
}

static void put_fact(struct ls_script_line *line, ls_put_fact_fn *put, uint64_t value, int width)
{
    ls_text_char(line->text, ' ');
    size_t start = line->text->length;
    put(line->text, value);
    ls_text_align(line->text, start, width);
}

#define FACT(name, column, put, width)                                                             \
    static void name(struct ls_script_line *line)                                                  \
    {                                                                                              \
        put_fact(line, put, line->batch->column[line->row], width);                                \
    }

FACT(put_issue_lat, issue_latency, ls_put_measured, 5)
FACT(put_xlat_lat, translation_latency, ls_put_measured, 5)
FACT(put_el, privilege, ls_put_privilege, 3)
FACT(put_atomic, traits, ls_put_atomicity, 14)
FACT(put_misaligned, traits, ls_put_misalignment, 3)
FACT(put_direction, data_src, ls_src_put_direction, 10)
FACT(put_width, width, ls_put_size, 3)
FACT(put_vector_len, vector_bits, ls_put_size, 5)
FACT(put_simd, simd, ls_put_simd, 7)

static void put_data(struct ls_script_line *line)
{
    if (line->layout->channel->group == LS_GROUP_BRANCH)
        return;
    struct ls_phrases *phrases = &line->printer->phrases;
    struct ls_data_names *data = phrases->session->data;
    struct ls_datum datum =
        ls_data_find(data, phrases->worker, ls_touch_of(line->batch, line->row));
    phrases->scratch.length = 0;
    ls_datum_put(data, &datum, true, &phrases->scratch);
    line->text->failed |= phrases->scratch.failed;
    ls_text_char(line->text, ' ');
    ls_text_printable(line->text, phrases->scratch.bytes, phrases->scratch.length);
}

/* The parts of a line, in order. Each is there if any of its fields is. */
static const struct {
    uint64_t fields;
    uint64_t columns;
    ls_script_part_fn *put;
} parts[] = {
    {LS_SHOW(COMM) | LS_SHOW(PID) | LS_SHOW(TID), LS_COLUMN(PID) | LS_COLUMN(TID), put_task},
    {LS_SHOW(CPU), LS_COLUMN(CPU), put_cpu},
    {LS_SHOW(TIME), LS_COLUMN(TIME), put_time},
    {LS_SHOW(PERIOD), LS_COLUMN(PERIOD), put_period},
    {LS_SHOW(EVENT), 0, put_event},
    {LS_SHOW(FLAGS), LS_COLUMN(JUMP), put_flags},
    {LS_SHOW(ADDR), LS_COLUMN(ADDR), put_addr},
    {LS_SHOW(DATA_SRC), LS_COLUMN(DATA_SRC), put_data_src},
    {LS_SHOW(WEIGHT), LS_COLUMN(WEIGHT), put_weight},
    {LS_SHOW(INS_LAT), LS_COLUMN(WEIGHT2), put_ins_lat},
    {LS_SHOW(RETIRE_LAT), LS_COLUMN(WEIGHT3), put_retire_lat},
    {LS_SHOW(ABORT_COST), LS_COLUMN(ABORT_COST), put_abort_cost},
    {LS_SHOW(TRANSACTION), LS_COLUMN(TRANSACTION), put_transaction},
    {LS_SHOW(ISSUE_LAT), LS_COLUMN(ISSUE_LATENCY), put_issue_lat},
    {LS_SHOW(XLAT_LAT), LS_COLUMN(TRANSLATION_LATENCY), put_xlat_lat},
    {LS_SHOW(EL), LS_COLUMN(PRIVILEGE), put_el},
    {LS_SHOW(ATOMIC), LS_COLUMN(TRAITS), put_atomic},
    {LS_SHOW(MISALIGNED), LS_COLUMN(TRAITS), put_misaligned},
    {LS_SHOW(DIRECTION), LS_COLUMN(DATA_SRC), put_direction},
    {LS_SHOW(WIDTH), LS_COLUMN(WIDTH), put_width},
    {LS_SHOW(VECTOR_LEN), LS_COLUMN(VECTOR_BITS), put_vector_len},
    {LS_SHOW(SIMD), LS_COLUMN(SIMD), put_simd},
    {LS_SHOW(DATA), LS_TOUCH_COLUMNS, put_data},
    {LS_SHOW(IP), LS_COLUMN(IP), put_code},
    {LS_SHOW(BRSTACK), LS_COLUMN(BRANCHES), put_branch_stack},
    {LS_SHOW(PHYS_ADDR), LS_COLUMN(PHYS_ADDR), put_phys_addr},
    {LS_SHOW(DATA_PAGE_SIZE), LS_COLUMN(DATA_PAGE_SIZE), put_data_page_size},
    {LS_SHOW(CODE_PAGE_SIZE), LS_COLUMN(CODE_PAGE_SIZE), put_code_page_size},
};
static_assert(LS_COUNT(parts) < LS_SCRIPT_MAX_PARTS, "a layout must have room for every part");

static bool is_page_fault(const struct ls_attr *attr)
{
    return attr->type == LS_EVENT_SOFTWARE &&
           (attr->config == LS_SOFTWARE_PAGE_FAULTS || attr->config == LS_SOFTWARE_MINOR_FAULTS ||
            attr->config == LS_SOFTWARE_MAJOR_FAULTS);
}

bool ls_script_layout_finish(struct ls_script_layout *layout, const struct ls_capture *capture)
{
    const struct ls_channel *channel = layout->channel;
    uint64_t fields = layout->fields;
    size_t count = 0;
    for (size_t i = 0; i < LS_COUNT(parts); i++) {
        if (fields & parts[i].fields) {
            layout->parts[count++] = parts[i].put;
            layout->columns |= parts[i].columns;
        }
    }
    layout->call_chains &= fields & LS_SHOW(IP) && channel->sample_type & LS_SAMPLE_CALLCHAIN;
    layout->names_addr = fields & LS_SHOW(ADDR) && fields & NAME_FIELDS &&
                         is_page_fault(&capture->events.items[channel->event].attr);
    layout->columns |= (fields & LS_SHOW(COMM) ? LS_COLUMN(COMM) : 0) |
                       (fields & (NAME_FIELDS | LS_SHOW(SRCLINE)) ? LS_COLUMN(CODE_MAP) : 0) |
                       (layout->call_chains ? LS_FRAME_COLUMNS : 0) |
                       (layout->names_addr ? LS_COLUMN(DATA_MAP) : 0) |
                       (channel->addr_is_target ? LS_COLUMN(TARGET) : 0);

    ls_text_printable(&layout->event_label, channel->name, strlen(channel->name));
    ls_text_align(&layout->event_label, 0, layout->event_width);
    ls_text_put(&layout->event_label, ": ");
    return !layout->event_label.failed;
}

void ls_script_layout_free(struct ls_script_layout *layout)
{
    ls_text_free(&layout->event_label);
}

void ls_script_printer_free(struct ls_script_printer *printer)
{
    ls_phrases_free(&printer->phrases);
    ls_vector_free(&printer->frames);
}

/* Whether two groups of a trace print the same for an access, but for their labels. */
static bool are_alike(const struct ls_script_layout *a, const struct ls_script_layout *b)
{
    const uint64_t target_fields = LS_SHOW(ADDR) | LS_SHOW(FLAGS) | LS_SHOW(BRSTACK);
    const uint64_t memory_fields = LS_SHOW(DATA_SRC) | LS_SHOW(PHYS_ADDR) | LS_SHOW(DATA);
    bool any_branch = a->channel->group == LS_GROUP_BRANCH || b->channel->group == LS_GROUP_BRANCH;
    return a->fields == b->fields && a->call_chains == b->call_chains &&
           !(a->fields & target_fields &&
             a->channel->addr_is_target != b->channel->addr_is_target) &&
           !(a->fields & memory_fields && any_branch);
}

/* Copies the last sample, and gives it this layout's label. All labels have one length. */
static void repeat_sample(struct ls_script_line *line, const struct ls_script_layout *layout,
                          size_t length)
{
    char *copy = ls_text_extend(line->text, length);
    if (line->text->failed)
        return;
    memcpy(copy, copy - length, length);
    line->event_offset += length;
    if (layout->fields & LS_SHOW(EVENT))
        memcpy(line->text->bytes + line->event_offset, layout->event_label.bytes,
               layout->event_label.length);
}

static size_t put_sample(struct ls_script_line *line, const struct ls_script_layout *layout)
{
    size_t start = line->text->length;
    line->layout = layout;
    for (ls_script_part_fn *const *part = layout->parts; *part; part++)
        (*part)(line);
    ls_text_char(line->text, '\n');
    return line->text->length - start;
}

void ls_script_put_batch(struct ls_script_printer *printer, const struct ls_script_layout *layouts,
                         size_t layout_count, const struct ls_batch *batch,
                         struct ls_passage *passage)
{
    if (!ls_phrases_start(&printer->phrases, batch)) {
        passage->text.failed = true;
        return;
    }
    struct ls_script_line line = {
        .printer = printer,
        .batch = batch,
        .text = &passage->text,
        .data_src_width = passage->carry,
    };
    for (; line.row < batch->count; line.row++) {
        size_t length = 0;
        for (size_t i = 0; i < layout_count; i++) {
            if (!ls_channel_holds(layouts[i].channel, batch, line.row))
                continue;
            if (length && are_alike(line.layout, &layouts[i]))
                repeat_sample(&line, &layouts[i], length);
            else
                length = put_sample(&line, &layouts[i]);
        }
    }
    passage->carry = line.data_src_width;
}
