#include "events.h"

#include "scenario.h"

enum {
    FIRST_ID = 100,
    ATTR_BYTES = 136,
    OLDEST_ATTR_BYTES = 64,
    USER_STACK_BYTES = 8192,
};

#define USUAL_FIELDS                                                                               \
    (LS_SAMPLE_IDENTIFIER | LS_SAMPLE_IP | LS_SAMPLE_TID | LS_SAMPLE_TIME | LS_SAMPLE_ADDR |       \
     LS_SAMPLE_CPU | LS_SAMPLE_PERIOD | LS_SAMPLE_WEIGHT | LS_SAMPLE_DATA_SRC |                    \
     LS_SAMPLE_PHYS_ADDR)

static const struct name fields[] = {
    {"default", USUAL_FIELDS},
    {"ip", LS_SAMPLE_IP},
    {"tid", LS_SAMPLE_TID},
    {"time", LS_SAMPLE_TIME},
    {"addr", LS_SAMPLE_ADDR},
    {"read", LS_SAMPLE_READ},
    {"callchain", LS_SAMPLE_CALLCHAIN},
    {"id", LS_SAMPLE_ID},
    {"cpu", LS_SAMPLE_CPU},
    {"period", LS_SAMPLE_PERIOD},
    {"stream_id", LS_SAMPLE_STREAM_ID},
    {"raw", LS_SAMPLE_RAW},
    {"branch_stack", LS_SAMPLE_BRANCH_STACK},
    {"regs_user", LS_SAMPLE_REGS_USER},
    {"stack_user", LS_SAMPLE_STACK_USER},
    {"weight", LS_SAMPLE_WEIGHT},
    {"data_src", LS_SAMPLE_DATA_SRC},
    {"identifier", LS_SAMPLE_IDENTIFIER},
    {"transaction", LS_SAMPLE_TRANSACTION},
    {"regs_intr", LS_SAMPLE_REGS_INTR},
    {"phys_addr", LS_SAMPLE_PHYS_ADDR},
    {"aux", LS_SAMPLE_AUX},
    {"cgroup", LS_SAMPLE_CGROUP},
    {"data_page_size", LS_SAMPLE_DATA_PAGE_SIZE},
    {"code_page_size", LS_SAMPLE_CODE_PAGE_SIZE},
    {"weight_struct", LS_SAMPLE_WEIGHT_STRUCT},
    {},
};

static const struct name read_fields[] = {
    {"enabled", LS_READ_TIME_ENABLED},
    {"running", LS_READ_TIME_RUNNING},
    {"id", LS_READ_ID},
    {"group", LS_READ_GROUP},
    {"lost", LS_READ_LOST},
    {},
};

static const struct name flags[] = {
    {"inherit", LS_ATTR_INHERIT},
    {"exclude_user", LS_ATTR_EXCLUDE_USER},
    {"exclude_kernel", LS_ATTR_EXCLUDE_KERNEL},
    {"freq", LS_ATTR_FREQ},
    {"precise", 2 << LS_ATTR_PRECISE_SHIFT},
    {"constant_skid", 1 << LS_ATTR_PRECISE_SHIFT},
    {"mmap_data", LS_ATTR_MMAP_DATA},
    {"sample_id_all", LS_ATTR_SAMPLE_ID_ALL},
    {"context_switch", LS_ATTR_CONTEXT_SWITCH},
    {"defer_callchain", LS_BIT(38)},
    {},
};

void event_directive(struct encoder *encoder, struct line *line)
{
    uint64_t attr_size = encoder->events.count ? encoder->events.items[0].attr_size : ATTR_BYTES;
    struct event event = {
        .name = keep(encoder, line_text(line, "name", "cpu/mem-loads,ldlat=30/P")),
        .type = (uint32_t)line_number(line, "type", LS_EVENT_RAW),
        .attr_size = (uint32_t)line_within(line, "attr_size", attr_size, OLDEST_ATTR_BYTES, 1024),
        .members = (uint32_t)line_number(line, "members", 0),
        .id = FIRST_ID + encoder->events.count,
        .config = line_number(line, "config", 0x1cd),
        .config1 = line_number(line, "config1", 0),
        .period = line_number(line, "period", 1),
        .flags = line_names(line, "flags", flags, "sample_id_all,mmap_data,precise"),
        .sample_type = line_names(line, "fields", fields, "default"),
        .read_format = line_names(line, "read_format", read_fields, "id"),
        .branch_type = line_number(line, "branch_type", 0),
        .regs_user = line_number(line, "regs_user", 0),
        .regs_intr = line_number(line, "regs_intr", 0),
    };
    event.pmu = keep(encoder, line_text(line, "pmu", event.type == LS_EVENT_RAW ? "cpu" : ""));
    event.caps = keep(encoder, line_text(line, "caps", ""));
    event.sample_type &= ~line_names(line, "without", fields, "");
    if (event.sample_type & LS_SAMPLE_WEIGHT_STRUCT)
        event.sample_type &= ~(uint64_t)LS_SAMPLE_WEIGHT;
    NEED(LS_PUSH(&encoder->events, event));
}

const struct event *first_event(struct encoder *encoder)
{
    if (!encoder->events.count)
        run(encoder, nullptr, "event");
    return encoder->events.items;
}

const struct event *line_event(struct encoder *encoder, struct line *line)
{
    const struct event *first = first_event(encoder);
    const char *name = line_text(line, "event", "0");
    LS_FOR_EACH(event, &encoder->events)
        if (strcmp(event->name, name) == 0)
            return event;
    return first + line_within(line, "event", 0, 0, encoder->events.count - 1);
}

struct origin line_origin(struct encoder *encoder, struct line *line)
{
    struct origin origin = {
        .pid = (uint32_t)line_number(line, "pid", 100),
        .cpu = (uint32_t)line_number(line, "cpu", 0),
        .time = line_number(line, "time", encoder->clock + TICK),
    };
    origin.tid = (uint32_t)line_number(line, "tid", origin.pid);
    if (origin.time)
        encoder->clock = origin.time;
    return origin;
}

/* Bit-fields as a big-endian compiler lays them out. */
static uint64_t from_the_top(uint64_t bits)
{
    uint64_t word = 0;
    for (unsigned at = 0, width; at < 64; at += width) {
        width = at == LS_ATTR_PRECISE_SHIFT ? 2 : 1;
        word = word << width | ls_bits(bits, at, width);
    }
    return word;
}

void put_attr(struct ls_text *out, const struct event *event)
{
    size_t start = out->length;
    put32(out, event->type);
    put32(out, event->attr_size);
    put64(out, event->config);
    put64(out, event->period);
    put64(out, event->sample_type);
    put64(out, event->read_format);
    put64(out, big_endian ? from_the_top(event->flags) : event->flags);
    put64(out, 0); /* wakeup and breakpoint type */
    put64(out, event->config1);
    put64(out, 0); /* config2 */
    put64(out, event->branch_type);
    put64(out, event->regs_user);
    put32(out, event->sample_type & LS_SAMPLE_STACK_USER ? USER_STACK_BYTES : 0);
    put32(out, 0); /* clock */
    put64(out, event->regs_intr);
    put_zeros(out, event->attr_size);
    out->length = start + event->attr_size;
}

void put_sample_id(struct encoder *encoder, struct origin origin)
{
    const struct event *event = first_event(encoder);
    struct ls_text *out = &encoder->data;
    uint64_t type = event->flags & LS_ATTR_SAMPLE_ID_ALL ? event->sample_type : 0;
    if (type & LS_SAMPLE_TID) {
        put32(out, origin.pid);
        put32(out, origin.tid);
    }
    if (type & LS_SAMPLE_TIME)
        put64(out, origin.time);
    if (type & LS_SAMPLE_ID)
        put64(out, event->id);
    if (type & LS_SAMPLE_STREAM_ID)
        put64(out, event->id);
    if (type & LS_SAMPLE_CPU) {
        put32(out, origin.cpu);
        put32(out, 0);
    }
    if (type & LS_SAMPLE_IDENTIFIER)
        put64(out, event->id);
}
