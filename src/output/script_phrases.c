#include "output/script_phrases.h"

#include "decode/data_src_text.h"

enum {
    DATA_SRC_LIMIT = 99,   /* perf cuts the field here */
    MAX_PHRASES = 1 << 18, /* all are forgotten past either limit */
    MAX_BYTES = 1 << 24,
};

/* No phrase depends on a field that comes after TID. */
static_assert((unsigned)LS_SHOW_INDEX_TID + LS_PHRASE_KIND_BITS < 32,
              "a key must have room for the fields");

void ls_phrases_init(struct ls_phrases *phrases, const struct ls_session *session, unsigned worker)
{
    phrases->session = session;
    phrases->worker = worker;
    phrases->known = ls_hash_of(sizeof(struct ls_phrase_key), sizeof(struct ls_phrase));
}

void ls_phrases_free(struct ls_phrases *phrases)
{
    ls_hash_free(&phrases->known);
    ls_text_free(&phrases->bytes);
    ls_text_free(&phrases->scratch);
    ls_activations_free(&phrases->activations);
    ls_twins_free(&phrases->twins);
}

bool ls_phrases_start(struct ls_phrases *phrases, const struct ls_batch *batch)
{
    return !(batch->columns & LS_COLUMN(CODE_MAP)) ||
           ls_twins_find(&phrases->twins, phrases->session->timeline, batch->code_map,
                         phrases->code_map, batch->count);
}

static void put_printable(struct ls_text *text, const char *string)
{
    ls_text_printable(text, string, strlen(string));
}

static void make_task(const struct ls_phrases *phrases, const struct ls_phrase_request *request,
                      struct ls_text *text)
{
    int32_t pid = (int32_t)(request->value >> 32), tid = (int32_t)request->value;
    if (request->fields & LS_SHOW(COMM)) {
        size_t start = text->length;
        if (request->id)
            put_printable(text, phrases->session->timeline->comms.items[request->id]);
        else
            ls_text_printf(text, ":%d", tid);
        ls_text_align(text, start, request->kind == LS_PHRASE_TASK ? LS_SCRIPT_WIDE : 0);
        ls_text_char(text, ' ');
    }
    if (request->fields & LS_SHOW(PID) && request->fields & LS_SHOW(TID))
        ls_text_printf(text, "%7d/%-7d ", pid, tid);
    else if (request->fields & (LS_SHOW(PID) | LS_SHOW(TID)))
        ls_text_printf(text, "%7d ", request->fields & LS_SHOW(PID) ? pid : tid);
}

static void make_data_src(uint64_t data_src, int width, struct ls_text *text)
{
    size_t start = text->length;
    ls_text_hex(text, data_src, LS_SCRIPT_WIDE, ' ');
    ls_text_char(text, ' ');
    ls_src_put_all(text, data_src);
    text->length = LS_MIN(text->length, start + DATA_SRC_LIMIT);
    ls_text_align(text, start, -width);
}

/* perf knows a module by its path only if the capture's table of build-ids names it. */
static const char *file_label(const struct ls_file *file)
{
    if (file->kind == LS_FILE_NONE)
        return "[unknown]";
    bool in_kernel = file->kind == LS_FILE_KERNEL || file->kind == LS_FILE_MODULE;
    return in_kernel && !file->is_listed ? file->short_name : file->path;
}

static void put_file(const struct ls_session *session, uint32_t file, struct ls_text *text)
{
    ls_text_put(text, " (");
    put_printable(text, file_label(&session->timeline->files.items[file]));
    ls_text_char(text, ')');
}

/* `line` is nullptr for the address's own. */
static void put_source_line(struct ls_phrases *phrases, const struct ls_phrase_request *request,
                            const struct ls_source_line *line, struct ls_text *text)
{
    struct ls_text *raw = &phrases->scratch;
    raw->length = 0;
    if (line)
        ls_text_printf(raw, "%s:%u", line->path ? basename(line->path) : "??", line->line);
    else
        ls_names_put_srcline(phrases->session->names, phrases->worker, request->id, request->value,
                             false, raw);
    ls_text_put(text, "\n  ");
    ls_text_printable(text, raw->bytes, raw->length);
    text->failed |= raw->failed;
}

static void put_activation(struct ls_phrases *phrases, const struct ls_phrase_request *request,
                           const struct ls_activation *activation, bool innermost,
                           struct ls_text *text)
{
    const struct ls_timeline *timeline = phrases->session->timeline;
    uint32_t file = timeline->mappings.items[request->id].file;
    ls_text_hex(text, request->value, LS_SCRIPT_WIDE, ' ');
    if (request->fields & LS_SHOW(SYM)) {
        ls_text_char(text, ' ');
        put_printable(text, activation->function ? activation->function : "[unknown]");
    }
    if (activation->function) {
        struct ls_name name =
            ls_names_find(phrases->session->names, phrases->worker, request->id, request->value);
        file = name.file;
        if (request->fields & LS_SHOW(SYMOFF)) {
            ls_text_put(text, "+0x");
            ls_text_hex(text, name.offset, 0, ' ');
        }
    }
    if (request->fields & LS_SHOW(DSO) && !activation->inlined)
        put_file(phrases->session, file, text);
    if (request->fields & LS_SHOW(SRCLINE) && request->id)
        put_source_line(phrases, request, innermost ? nullptr : &activation->line, text);
    if (activation->inlined)
        ls_text_put(text, " (inlined)");
}

static void make_place(struct ls_phrases *phrases, const struct ls_phrase_request *request,
                       struct ls_text *text)
{
    struct ls_activations *running = &phrases->activations;
    struct ls_frame frame = {.address = request->value, .mapping = request->id};
    if (!ls_activations_find(running, phrases->session->names, phrases->worker, &frame,
                             request->kind == LS_PHRASE_FRAME_WITH_INLINES)) {
        text->failed = true;
        return;
    }
    bool own_line = request->kind != LS_PHRASE_PLACE;
    for (size_t i = running->list.count; i--;) {
        ls_text_put(text, own_line ? "\t" : "");
        put_activation(phrases, request, &running->list.items[i], i + 1 == running->list.count,
                       text);
        ls_text_put(text, own_line ? "\n" : "");
    }
}

static void make_file_and_symbol(const struct ls_phrases *phrases,
                                 const struct ls_phrase_request *request, struct ls_text *text)
{
    const struct ls_session *session = phrases->session;
    struct ls_name name =
        ls_names_find(session->names, phrases->worker, request->id, request->value);
    put_printable(text, name.file ? session->timeline->files.items[name.file].path : "???");
    ls_text_char(text, ':');
    put_printable(text, name.id ? ls_names_text(session->names, name.id) : "???");
    ls_text_char(text, '\n');
}

/* nullptr when memory runs out. */
static const struct ls_phrase *learn(struct ls_phrases *phrases, struct ls_phrase_key key)
{
    struct ls_text *bytes = &phrases->bytes;
    if (phrases->known.count == MAX_PHRASES || bytes->length > MAX_BYTES) {
        ls_hash_clear(&phrases->known);
        memset(phrases->recent, 0, sizeof(phrases->recent));
        bytes->length = 0;
    }
    struct ls_phrase_request request = {
        .kind = (enum ls_phrase_kind)ls_bits(key.rest, 0, LS_PHRASE_KIND_BITS),
        .value = key.value,
        .id = (uint32_t)(key.rest >> 32),
        .fields = (uint32_t)key.rest >> LS_PHRASE_KIND_BITS,
    };
    size_t start = bytes->length;
    if (request.kind == LS_PHRASE_TASK || request.kind == LS_PHRASE_TASK_UNPADDED)
        make_task(phrases, &request, bytes);
    else if (request.kind == LS_PHRASE_DATA_SRC)
        make_data_src(request.value, (int)request.id, bytes);
    else if (request.kind == LS_PHRASE_FILE)
        put_file(phrases->session, phrases->session->timeline->mappings.items[request.id].file,
                 bytes);
    else if (request.kind == LS_PHRASE_FILE_AND_SYMBOL)
        make_file_and_symbol(phrases, &request, bytes);
    else
        make_place(phrases, &request, bytes);

    struct ls_phrase *phrase = ls_text_pad(bytes) ? ls_hash_put(&phrases->known, &key) : nullptr;
    if (phrase)
        *phrase = (struct ls_phrase){key, (uint32_t)start, (uint32_t)(bytes->length - start)};
    return phrase;
}

bool ls_phrases_fetch(struct ls_phrases *phrases, struct ls_phrase_key key,
                      struct ls_phrase *phrase)
{
    const struct ls_phrase *known = ls_hash_find(&phrases->known, &key);
    if (!known)
        known = learn(phrases, key);
    if (known)
        *phrase = *known;
    return known;
}

static struct ls_phrase_request frame_request(enum ls_phrase_kind kind, uint64_t fields,
                                              const struct ls_frame *frame)
{
    return (struct ls_phrase_request){kind, frame->address, frame->mapping, fields};
}

bool ls_phrases_put_frames(struct ls_phrases *phrases, enum ls_phrase_kind kind, uint64_t fields,
                           ls_frames *frames, struct ls_text *text)
{
    uint32_t mapping = 0, twin = 0;
    LS_FOR_EACH(frame, frames) {
        if (frame->mapping != mapping &&
            !ls_twins_find(&phrases->twins, phrases->session->timeline, &frame->mapping, &twin, 1))
            return false;
        mapping = frame->mapping;
        frame->mapping = twin;
        ls_phrases_prefetch_slot(phrases, frame_request(kind, fields, frame));
    }
    LS_FOR_EACH(frame, frames)
        ls_phrases_prefetch_text(phrases, frame_request(kind, fields, frame));
    LS_FOR_EACH(frame, frames)
        ls_phrases_put(phrases, frame_request(kind, fields, frame), text);
    return true;
}
