#include "output/mem_dump.h"

#include "decode/data_src_text.h"
#include "output/time_order.h"

struct dump {
    struct ls_session *session;
    const struct ls_mem_dump_options *options;
    const char *separator;
    size_t separator_length;
};

static void end_field(const struct dump *dump, struct ls_text *text)
{
    ls_text_bytes(text, dump->separator, dump->separator_length);
}

static void put_id(const struct dump *dump, struct ls_text *text, int32_t id)
{
    ls_text_signed(text, id, 0, ' ');
    end_field(dump, text);
}

static void put_hex(const struct dump *dump, struct ls_text *text, uint64_t value, int digits)
{
    ls_text_put(text, "0x");
    ls_text_hex(text, value, digits, '0');
    end_field(dump, text);
}

static void put_name(struct ls_text *text, const char *name, char after)
{
    name = name ? name : "???";
    ls_text_printable(text, name, strlen(name));
    ls_text_char(text, after);
}

static void put_sample(const struct dump *dump, const struct ls_batch *batch, size_t row,
                       const struct ls_name *name, struct ls_text *text)
{
    put_id(dump, text, batch->pid[row]);
    put_id(dump, text, batch->tid[row]);
    put_hex(dump, text, batch->ip[row], 0);
    put_hex(dump, text, batch->addr[row], 0);
    if (dump->options->phys_addr)
        put_hex(dump, text, batch->phys_addr[row], 16);
    if (dump->options->data_page_size) {
        ls_put_page_size(text, batch->data_page_size[row]);
        end_field(dump, text);
    }
    if (ls_event_weighs_time(dump->session->source, batch->event[row]))
        ls_text_put(text, "N/A");
    else
        ls_text_unsigned(text, batch->weight[row], 0, ' ');
    end_field(dump, text);
    put_hex(dump, text, batch->data_src[row], 0);

    const struct ls_session *session = dump->session;
    put_name(text, name->file ? session->timeline->files.items[name->file].path : NULL, ':');
    put_name(text, name->id ? ls_names_text(session->names, name->id) : NULL, '\n');
}

static void format(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage)
{
    const struct dump *dump = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_name name =
            ls_names_find(dump->session->names, worker, batch->code_map[row], batch->ip[row]);
        if (!name.id && dump->options->hide_unresolved)
            continue;
        LS_FOR_EACH(channel, &dump->session->source->channels)
            if (ls_channel_holds(channel, batch, row))
                put_sample(dump, batch, row, &name, &passage->text);
    }
}

struct ls_error *ls_mem_dump_write(struct ls_session *session,
                                   const struct ls_mem_dump_options *options, struct ls_sink *sink)
{
    ls_text_printf(&sink->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
                   options->phys_addr ? "PHYS ADDR, " : "",
                   options->data_page_size ? "DATA PAGE SIZE, " : "");

    const char *separator = options->separator ? options->separator : " ";
    struct dump dump = {session, options, separator, strlen(separator)};
    struct ls_time_order order = {
        .stage = "Writing samples",
        .columns = LS_COLUMN(EVENT) | LS_COLUMN(GROUPS) | LS_COLUMN(PID) | LS_COLUMN(TID) |
                   LS_COLUMN(IP) | LS_COLUMN(CODE_MAP) | LS_COLUMN(ADDR) | LS_COLUMN(WEIGHT) |
                   LS_COLUMN(DATA_SRC) | (options->phys_addr ? LS_COLUMN(PHYS_ADDR) : 0) |
                   (options->data_page_size ? LS_COLUMN(DATA_PAGE_SIZE) : 0),
        .format = format,
        .context = &dump,
    };
    return ls_time_order_write(session, &order, sink);
}
