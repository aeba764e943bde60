#include "capture/bpf.h"

/* Offsets in the kernel's bpf_prog_info. In a file, its pointers are offsets into the data. */
enum {
    INFO_ID = 4,
    INFO_NAME = 64,
    INFO_FUNCTION_COUNT = 104,
    INFO_ADDRESSES = 112,
    INFO_SIZES = 120,
    INFO_BTF = 128,
    INFO_TYPE_ENTRY_SIZE = 132,
    INFO_TYPE_ENTRIES = 136,
    INFO_TYPE_ENTRY_COUNT = 144,
    INFO_TAGS = 184,
    PROGRAM_NAME_SIZE = 16,
    LONGEST_NAME = 512,
};

/* The bytes that follow a type of each kind: so many, and so many for each member. */
static const struct {
    uint8_t fixed;
    uint8_t each;
} type_tails[32] = {
    [1] = {4, 0},  [3] = {12, 0}, [4] = {0, 12},  [5] = {0, 12}, [6] = {0, 8},
    [13] = {0, 8}, [14] = {4, 0}, [15] = {0, 12}, [17] = {4, 0}, [19] = {0, 12},
};

static struct ls_cursor from(struct ls_cursor cursor, uint64_t offset)
{
    ls_cursor_take(&cursor, offset);
    return cursor;
}

static uint32_t u32_at(struct ls_cursor cursor, uint64_t offset)
{
    cursor = from(cursor, offset);
    return ls_cursor_u32(&cursor);
}

static struct ls_cursor array_at(struct ls_cursor info, uint64_t offset, struct ls_cursor data)
{
    info = from(info, offset);
    return from(data, ls_cursor_u64(&info));
}

static struct ls_error *add_btf(struct ls_description *description, uint32_t id,
                                struct ls_cursor data)
{
    struct ls_cursor header = from(data, sizeof(uint32_t));
    struct ls_cursor body = from(data, ls_cursor_u32(&header));
    struct ls_cursor types = from(body, ls_cursor_u32(&header));
    types = ls_cursor_slice(&types, ls_cursor_u32(&header));
    struct ls_btf btf = {id, from(body, ls_cursor_u32(&header)), description->btf_names.count};
    for (; ls_cursor_left(&types); btf.type_count++) {
        uint32_t name = ls_cursor_u32(&types);
        uint32_t info = ls_cursor_u32(&types);
        uint64_t kind = ls_bits(info, 24, 5);
        ls_cursor_take(&types, sizeof(uint32_t) + type_tails[kind].fixed +
                                   type_tails[kind].each * ls_bits(info, 0, 16));
        LS_NEED(LS_PUSH(&description->btf_names, name));
    }
    LS_NEED(LS_PUSH(&description->btfs, btf));
    return nullptr;
}

static int compare_btfs(const void *left, const void *right)
{
    return LS_COMPARE(((const struct ls_btf *)left)->id, ((const struct ls_btf *)right)->id);
}

struct ls_error *ls_btfs_read(struct ls_description *description, struct ls_cursor *cursor)
{
    for (uint32_t left = ls_cursor_u32(cursor); left && !cursor->overrun; left--) {
        uint32_t id = ls_cursor_u32(cursor);
        LS_TRY(add_btf(description, id, ls_cursor_slice(cursor, ls_cursor_u32(cursor))));
    }
    LS_SORT(&description->btfs, compare_btfs);
    return nullptr;
}

/* Empty when the function has no name. */
static struct ls_cursor name_of(const struct ls_description *description, struct ls_cursor info,
                                struct ls_cursor data, const struct ls_bpf_function *function)
{
    struct ls_btf key = {.id = u32_at(info, INFO_BTF)};
    const struct ls_btf *btf = nullptr;
    if (description->btfs.count)
        btf = bsearch(&key, description->btfs.items, description->btfs.count, sizeof(key),
                      compare_btfs);
    if (btf && function->place < u32_at(info, INFO_TYPE_ENTRY_COUNT)) {
        uint64_t entry = (uint64_t)function->place * u32_at(info, INFO_TYPE_ENTRY_SIZE);
        uint32_t type = u32_at(array_at(info, INFO_TYPE_ENTRIES, data), entry + sizeof(uint32_t));
        if (!type || type > btf->type_count)
            return ls_cursor_over(nullptr, 0, false);
        struct ls_cursor name =
            from(btf->strings, description->btf_names.items[btf->first_type + type - 1]);
        return ls_cursor_slice(&name, LS_MIN(ls_cursor_left(&name), LONGEST_NAME));
    }
    if (function->count > 1)
        return ls_cursor_over("F", 1, false);
    info = from(info, INFO_NAME);
    return ls_cursor_slice(&info, PROGRAM_NAME_SIZE);
}

static struct ls_error *add_program(struct ls_description *description, struct ls_cursor info,
                                    struct ls_cursor data)
{
    struct ls_cursor addresses = array_at(info, INFO_ADDRESSES, data);
    struct ls_cursor sizes = array_at(info, INFO_SIZES, data);
    struct ls_cursor tags = array_at(info, INFO_TAGS, data);
    uint32_t count = u32_at(info, INFO_FUNCTION_COUNT);
    for (uint32_t place = 0; place < count; place++) {
        struct ls_bpf_function function = {u32_at(info, INFO_ID), place, count};
        function.size = ls_cursor_u32(&sizes);
        function.address = ls_cursor_u64(&addresses);
        function.tag = ls_cursor_take(&tags, LS_BPF_TAG_SIZE);
        if (sizes.overrun || addresses.overrun || tags.overrun)
            break;
        struct ls_cursor name = name_of(description, info, data, &function);
        size_t length = ls_cursor_text_length(&name);
        LS_NEED(!length || (function.name = ls_arena_copy(&description->arena, name.at, length)));
        LS_NEED(LS_PUSH(&description->bpf_functions, function));
    }
    return nullptr;
}

static int compare_functions(const void *left, const void *right)
{
    const struct ls_bpf_function *a = left;
    const struct ls_bpf_function *b = right;
    return a->program != b->program ? LS_COMPARE(a->program, b->program)
                                    : LS_COMPARE(a->tag, b->tag);
}

struct ls_error *ls_bpf_programs_read(struct ls_description *description, struct ls_cursor *cursor)
{
    for (uint32_t left = ls_cursor_u32(cursor); left && !cursor->overrun; left--) {
        uint32_t info_size = ls_cursor_u32(cursor);
        uint32_t data_size = ls_cursor_u32(cursor);
        ls_cursor_u64(cursor); /* which arrays the data holds */
        struct ls_cursor info = ls_cursor_slice(cursor, info_size);
        LS_TRY(add_program(description, info, ls_cursor_slice(cursor, data_size)));
    }
    LS_SORT(&description->bpf_functions, compare_functions);
    return nullptr;
}
