/* The name and the fields of each kind of record. */
#include "decode/dump.h"
#include "decode/dump/parts.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
    MISC_PREEMPTED = 1 << 14,
    NAMESPACES_IN_A_LINE = 4,
};

/*
 * Each % of a form takes the body's next field: h is 16 bits; d, u and x are 32 (signed, unsigned,
 * and two or more hex digits); U, X and H are 64 (decimal, hex with 0x, and bare hex); _ skips 32
 * bits; s is the text that ends the body.
 */
static void put_form(const char *form, struct ls_cursor *body, struct ls_text *text)
{
    for (; *form; form++) {
        if (*form != '%') {
            ls_text_char(text, *form);
            continue;
        }
        switch (*++form) {
        case 'h':
            ls_text_unsigned(text, ls_cursor_u16(body), 0, ' ');
            break;
        case 'd':
            ls_text_signed(text, (int32_t)ls_cursor_u32(body), 0, ' ');
            break;
        case 'u':
            ls_text_unsigned(text, ls_cursor_u32(body), 0, ' ');
            break;
        case 'x':
            ls_text_hex(text, ls_cursor_u32(body), 2, '0');
            break;
        case 'U':
            ls_text_unsigned(text, ls_cursor_u64(body), 0, ' ');
            break;
        case 'X':
            ls_text_printf(text, "%#" PRIx64, ls_cursor_u64(body));
            break;
        case 'H':
            ls_text_hex(text, ls_cursor_u64(body), 0, ' ');
            break;
        case 's':
            ls_text_printable(text, (const char *)body->at, ls_cursor_text_length(body));
            break;
        default:
            ls_cursor_u32(body);
        }
    }
}

static void put_mmap(struct ls_cursor *body, uint16_t misc, struct ls_text *text)
{
    put_form(misc & LS_MISC_MMAP_DATA ? "r %s" : "x %s", body, text);
}

static void put_mmap2(struct ls_cursor *body, uint16_t misc, struct ls_text *text)
{
    if (misc & LS_MISC_MMAP_BUILD_ID) {
        uint8_t size = ls_cursor_u8(body);
        ls_cursor_take(body, 3);
        const uint8_t *id = ls_cursor_take(body, LS_BUILD_ID_MAX);
        ls_text_char(text, '<');
        for (int i = 0; id && i < LS_MIN(size, LS_BUILD_ID_MAX); i++)
            ls_text_hex(text, id[i], 2, '0');
        ls_text_char(text, '>');
    } else {
        put_form("%x:%x %U %U", body, text);
    }
    uint32_t protection = ls_cursor_u32(body);
    ls_text_printf(text, "]: %c%c%c%c", protection & PROT_READ ? 'r' : '-',
                   protection & PROT_WRITE ? 'w' : '-', protection & PROT_EXEC ? 'x' : '-',
                   ls_cursor_u32(body) & MAP_SHARED ? 's' : 'p');
    put_form(" %s", body, text);
}

static void put_comm(struct ls_cursor *body, uint16_t misc, struct ls_text *text)
{
    struct ls_cursor ids = ls_cursor_slice(body, 2 * sizeof(uint32_t));
    put_form(misc & LS_MISC_COMM_EXEC ? " exec: %s" : ": %s", body, text);
    put_form(":%d/%d", &ids, text);
}

static void put_task(struct ls_cursor *body, uint16_t, struct ls_text *text)
{
    struct ls_cursor parent = *body;
    put_form("(%d%_:%d)", body, text);
    put_form(":(%_%d:%_%d)", &parent, text);
}

static void put_aux_flags(struct ls_cursor *body, uint16_t, struct ls_text *text)
{
    static const char letters[] = "TOPC"; /* truncated, overwritten, partial, collided */
    uint64_t flags = ls_cursor_u64(body);
    ls_text_printf(text, "%#" PRIx64 " [", flags);
    for (unsigned bit = 0; letters[bit]; bit++)
        ls_text_repeat(text, letters[bit], !!(flags & LS_BIT(bit)));
    ls_text_char(text, ']');
}

static void put_switch(struct ls_cursor *body, uint16_t misc, struct ls_text *text)
{
    bool out = misc & LS_MISC_SWITCH_OUT;
    const char *leaving = misc & MISC_PREEMPTED ? "OUT preempt" : "OUT";
    ls_text_printf(text, " %-11s", out ? leaving : "IN");
    int32_t pid = (int32_t)ls_cursor_u32(body);
    int32_t tid = (int32_t)ls_cursor_u32(body);
    if (!body->overrun)
        ls_text_printf(text, "  %s pid/tid: %5d/%-5d", out ? "next" : "prev", pid, tid);
}

static void put_namespaces(struct ls_cursor *body, uint16_t, struct ls_text *text)
{
    static const char *const names[] = {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
    uint64_t count = ls_cursor_u64(body);
    ls_text_printf(text, "%" PRIu64 "\n\t\t[", count);
    for (unsigned i = 0; i < count && ls_cursor_left(body); i++) {
        ls_text_put(text, i ? ", " : "");
        ls_text_put(text, i && i % NAMESPACES_IN_A_LINE == 0 ? "\n\t\t " : "");
        ls_text_printf(text, "%u/%s", i, i < LS_COUNT(names) ? names[i] : "UNKNOWN");
        put_form(": %U/%X", body, text);
    }
    ls_text_char(text, ']');
}

static void put_id_index(struct ls_cursor *body, uint16_t, struct ls_text *text)
{
    uint64_t count = ls_cursor_u64(body);
    ls_text_printf(text, " nr: %" PRIu64, count);
    for (; count && ls_cursor_left(body); count--) {
        put_form("\n ... id: %U  idx: %U", body, text);
        ls_text_printf(text, "  cpu: %" PRId64, (int64_t)ls_cursor_u64(body));
        ls_text_printf(text, "  tid: %" PRId64, (int64_t)ls_cursor_u64(body));
    }
}

static const struct kind {
    const char *name;
    const char *form;
    void (*put_rest)(struct ls_cursor *body, uint16_t misc, struct ls_text *text);
} kinds[LS_RECORD_TYPES] = {
    [LS_RECORD_MMAP] = {"MMAP", " %d/%d: [%X(%X) @ %X]: ", put_mmap},
    {"LOST", ": id:%U: lost:%U"},
    {"COMM", nullptr, put_comm},
    {"EXIT", nullptr, put_task},
    {"THROTTLE", " time: %U id: %U stream_id: %U"},
    {"UNTHROTTLE", " time: %U id: %U stream_id: %U"},
    {"FORK", nullptr, put_task},
    {"READ", ": %d %d"},
    {"SAMPLE"},
    {"MMAP2", " %d/%d: [%X(%X) @ %X ", put_mmap2},
    {"AUX", " offset: %X size: %X flags: ", put_aux_flags},
    {"ITRACE_START", " pid: %u tid: %u"},
    {"LOST_SAMPLES", ": lost samples :%U"},
    {"SWITCH", nullptr, put_switch},
    {"SWITCH_CPU_WIDE", nullptr, put_switch},
    {"NAMESPACES", " %d/%d - nr_namespaces: ", put_namespaces},
    {"KSYMBOL", " addr %H len %u type %h flags 0x%h name %s"},
    {"BPF_EVENT", " type %h, flags %h, id %u"},
    {"CGROUP", " cgroup: %U %s"},
    {"TEXT_POKE", " %H old len %h new len %h"},
    {"AUX_OUTPUT_HW_ID", " hw_id: %X"},
    {"CALLCHAIN_DEFERRED", " cookie: %X nr: %U"},
    [LS_RECORD_ATTR] = {"ATTR", " type: %u size: %u config: %X"},
    {"EVENT_TYPE", " id: %U name: %s"},
    {"TRACING_DATA", " size: %u"},
    {"BUILD_ID", " pid: %d%_%_%_%_%_%_ %s"},
    {"FINISHED_ROUND"},
    {"ID_INDEX", nullptr, put_id_index},
    {"AUXTRACE_INFO", " type: %u"},
    {"AUXTRACE", " size: %X  offset: %X  ref: %X  idx: %u  tid: %d  cpu: %d"},
    {"AUXTRACE_ERROR", " type: %u code: %u cpu: %d pid: %d tid: %d%_ ip: %X"},
    {"THREAD_MAP", " nr: %U"},
    {"CPU_MAP"},
    {"STAT_CONFIG"},
    {"STAT", " id: %U cpu: %d thread: %d value: %U enabled: %U running: %U"},
    {"STAT_ROUND", " type: %U time: %U"},
    {"EVENT_UPDATE", " type: %U id: %U"},
    {"TIME_CONV", " shift: %U multiplier: %U zero: %U"},
    {"FEATURE", " id: %U"},
    {"COMPRESSED"},
    {"FINISHED_INIT"},
    {"COMPRESSED2"},
    {"BPF_METADATA", " prog %s"},
    {"SCHEDSTAT_CPU"},
    {"SCHEDSTAT_DOMAIN"},
};

const char *ls_record_name(uint32_t type)
{
    return type < LS_RECORD_TYPES ? kinds[type].name : nullptr;
}

void ls_record_put_fields(const struct ls_capture *capture, const struct ls_record *record,
                          struct ls_text *text)
{
    const struct kind *kind = &kinds[record->type];
    struct ls_cursor body = ls_record_cursor(capture, record);
    if (kind->form)
        put_form(kind->form, &body, text);
    if (kind->put_rest)
        kind->put_rest(&body, record->misc, text);
    ls_text_char(text, '\n');
}
