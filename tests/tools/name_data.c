/*
 * name-data CAPTURE WIDTH [KALLSYMS] prints what ls_data_find makes of each access, with tabs
 * between: name, storage, width and direction, and the type's name, size, alignment and line.
 */
#include "analysis/session.h"
#include "decode/data_src.h"

#include <inttypes.h>
#include <stdio.h>

struct request {
    struct ls_session *session;
    uint16_t width;
};

static struct ls_error *print_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct request *request = context;
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_touch touch = {
            .ip = batch->ip[row],
            .addr = batch->addr[row],
            .code_map = batch->code_map[row],
            .data_map = batch->data_map[row],
            .width = request->width,
            .is_store = batch->data_src[row] & LS_OP_STORE,
        };
        struct ls_datum datum = ls_data_find(request->session->data, worker, touch);
        LS_AUTO(ls_text_free) struct ls_text name = {};
        ls_datum_put(request->session->data, &datum, true, &name);
        printf("%s\t%s\t%u%s%s%s", ls_text_string(&name), ls_storage_name(datum.storage),
               datum.width, datum.reads ? "r" : "", datum.writes ? "w" : "",
               datum.atomic ? "a" : "");
        if (datum.type)
            printf("\t%s\t%" PRIu64 "\t%" PRIu64 "\t%u", datum.type->name, datum.type->size,
                   datum.type->alignment, datum.declared.line);
        putchar('\n');
    }
    return nullptr;
}

static struct ls_error *run(char **words)
{
    struct ls_session_options options = {
        .path = words[1], .threads = 1, .symbols.kallsyms = words[3]};
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_session_open(&options, &session));
    struct request request = {session, (uint16_t)strtoul(words[2], nullptr, 10)};
    struct ls_pass pass = {
        .columns = LS_CORE_COLUMNS | LS_LOCATED_COLUMNS, .visit = print_batch, .context = &request};
    return ls_session_scan(session, &pass);
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    LS_AUTO(ls_error_cleanup) struct ls_error *error = run(words);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error != nullptr;
}
