#include "output/mem_dump.h"

#include "decode/data_src_text.h"
#include "output/script_phrases.h"
#include "output/time_order.h"

struct dump {
    struct ls_session *session;
    const struct ls_mem_dump_options *options;
    const char *separator;
    size_t separator_length;
    struct ls_phrases *phrases; /* by worker */
};

static void free_dump(struct dump *dump)
{
    for (unsigned i = 0; dump->phrases && i < dump->session->threads; i++)
        ls_phrases_free(&dump->phrases[i]);
    free(dump->phrases);
}

static void end_field(const struct dump *dump, struct ls_text *text)
{
    for (size_t i = 0; i < dump->separator_length; i++)
        ls_text_char(text, dump->separator[i]);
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

static void put_numbers(const struct dump *dump, const struct ls_batch *batch, size_t row,
                        struct ls_text *text)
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
}

static void format(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage)
{
    const struct dump *dump = context;
    struct ls_phrases *phrases = &dump->phrases[worker];
    struct ls_text *text = &passage->text;
    text->failed |= !ls_phrases_start(phrases, batch);
    for (size_t row = 0; row < batch->count && !text->failed; row++) {
        if (dump->options->hide_unresolved &&
            !ls_names_find(dump->session->names, worker, batch->code_map[row], batch->ip[row]).id)
            continue;
        LS_FOR_EACH(channel, &dump->session->source->channels) {
            if (!ls_channel_holds(channel, batch, row))
                continue;
            put_numbers(dump, batch, row, text);
            ls_phrases_put_code(phrases, LS_PHRASE_FILE_AND_SYMBOL, 0, batch, row, text);
        }
    }
}

struct ls_error *ls_mem_dump_write(struct ls_session *session,
                                   const struct ls_mem_dump_options *options, struct ls_sink *sink)
{
    ls_text_printf(&sink->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
                   options->phys_addr ? "PHYS ADDR, " : "",
                   options->data_page_size ? "DATA PAGE SIZE, " : "");

    const char *separator = options->separator ? options->separator : " ";
    LS_AUTO(free_dump) struct dump dump = {session, options, separator, strlen(separator)};
    LS_NEED(dump.phrases = calloc(session->threads, sizeof(*dump.phrases)));
    for (unsigned i = 0; i < session->threads; i++)
        ls_phrases_init(&dump.phrases[i], session, i);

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
