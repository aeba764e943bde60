/* How types are spelt, and what the names of well-known ones mean. */
#include "symbols/type_reader.h"

#include <fnmatch.h>

enum {
    MEMBERS_IN_A_NAME = 3,
};

/* gcc's spellings, and those of clang and of people. */
static const char *const spellings[][2] = {
    {"short int", "short"},         {"short unsigned int", "unsigned short"},
    {"long int", "long"},           {"long unsigned int", "unsigned long"},
    {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
};

static const char *const atomics[] = {
    "std::atomic<*>", "std::__atomic_*", "std::atomic_flag",
    "atomic_flag",    "atomic_t",        "atomic64_t",
    "atomic_long_t",  "refcount_t",      "core::sync::atomic::Atomic*",
};

static const char *const locks[] = {
    "pthread_mutex_t",
    "pthread_spinlock_t",
    "pthread_rwlock_t",
    "pthread_cond_t",
    "pthread_barrier_t",
    "sem_t",
    "mtx_t",
    "cnd_t",
    "std::mutex",
    "std::timed_mutex",
    "std::recursive_mutex",
    "std::recursive_timed_mutex",
    "std::shared_mutex",
    "std::shared_timed_mutex",
    "std::condition_variable",
    "std::sys::*::Mutex",
    "std::sys::*::RwLock",
    "std::sys::*::Condvar",
    "spinlock_t",
    "raw_spinlock_t",
    "rwlock_t",
    "struct rw_semaphore",
};

static const char *const arrays[] = {"std::array<*>"};
static const char *const cells[] = {"core::cell::Cell<*>", "core::cell::*UnsafeCell<*>"};

static bool matches(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

void ls_type_recognise(struct ls_type *type, const char *name)
{
    type->is_lock |= matches(name, locks, LS_COUNT(locks));
    type->is_opaque |= type->is_lock || matches(name, atomics, LS_COUNT(atomics));
}

void ls_type_unwrap(struct ls_type *record, struct ls_member *only_member)
{
    const struct ls_type *inner = only_member->type;
    if (inner->kind == LS_TYPE_ARRAY && matches(record->name, arrays, LS_COUNT(arrays))) {
        record->kind = LS_TYPE_ARRAY;
        record->element = inner->element;
        record->element_count = inner->element_count;
        record->member_count = 0;
    } else if (matches(record->name, cells, LS_COUNT(cells))) {
        only_member->name = nullptr;
        record->is_opaque = inner->is_opaque || (!inner->member_count && !inner->element);
    }
}

static const char *keep_text(struct ls_type_reader *reader, struct ls_text *text)
{
    const char *string = ls_text_string(text);
    return text->failed ? nullptr : ls_arena_string(&reader->arena, string);
}

static const char *own_name(Dwarf_Die *die)
{
    Dwarf_Die full = *die;
    ls_die_follow(die, DW_AT_signature, &full);
    return dwarf_diename(&full);
}

/* Older DWARF does not mark the inline namespaces of the C++ libraries. */
static bool is_written(Dwarf_Die *scope, const char *name)
{
    return name && !dwarf_hasattr(scope, DW_AT_export_symbols) && strcmp(name, "__1") != 0 &&
           strcmp(name, "__cxx11") != 0;
}

static void put_scopes(struct ls_type_reader *reader, Dwarf_Die *die, unsigned depth,
                       struct ls_text *text)
{
    Dwarf_Die scope;
    if (depth == LS_MAX_TYPE_DEPTH ||
        !ls_type_index_scope(&reader->index, reader->dwarf, die, &scope))
        return;
    put_scopes(reader, &scope, depth + 1, text);
    const char *name = own_name(&scope);
    if (is_written(&scope, name))
        ls_text_printf(text, "%s::", name);
}

static const char *keyword_of(int tag)
{
    if (tag == DW_TAG_enumeration_type)
        return "enum ";
    if (tag == DW_TAG_union_type)
        return "union ";
    return ls_tag_is_record(tag) ? "struct " : "";
}

static void put_declared_name(struct ls_type_reader *reader, Dwarf_Die *die, const char *name,
                              struct ls_text *text)
{
    for (size_t i = 0; i < LS_COUNT(spellings); i++)
        if (strcmp(name, spellings[i][0]) == 0)
            name = spellings[i][1];
    if (ls_type_index_language(&reader->index, reader->dwarf, die) == LS_LANGUAGE_C)
        ls_text_put(text, keyword_of(dwarf_tag(die)));
    else if (dwarf_tag(die) != DW_TAG_base_type)
        put_scopes(reader, die, 0, text);
    ls_text_put(text, name);
}

static const char *suffix_of(int tag)
{
    switch (tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
        return " *";
    case DW_TAG_reference_type:
        return " &";
    case DW_TAG_rvalue_reference_type:
        return " &&";
    case DW_TAG_array_type:
        return "[]";
    case DW_TAG_subroutine_type:
        return " ()";
    default:
        return "";
    }
}

static void put_name(struct ls_type_reader *reader, Dwarf_Die *die, unsigned depth,
                     struct ls_text *text)
{
    const char *name = own_name(die);
    int tag = dwarf_tag(die);
    if (name) {
        put_declared_name(reader, die, name, text);
        return;
    }
    if (*keyword_of(tag) || depth == LS_MAX_TYPE_DEPTH) {
        ls_text_printf(text, "%s{...}", keyword_of(tag));
        return;
    }
    Dwarf_Die inner;
    if (ls_die_type(die, &inner))
        put_name(reader, &inner, depth + 1, text);
    else
        ls_text_put(text, "void");
    const char *suffix = suffix_of(tag);
    bool follows_star = text->length && text->bytes[text->length - 1] == '*';
    ls_text_put(text, suffix + (follows_star && *suffix == ' '));
}

const char *ls_type_read_name(struct ls_type_reader *reader, Dwarf_Die *die)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    put_name(reader, die, 0, &text);
    return keep_text(reader, &text);
}

const char *ls_type_name_by_members(struct ls_type_reader *reader, const struct ls_type *record)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_put(&text, record->kind == LS_TYPE_UNION ? "union {" : "struct {");
    for (size_t i = 0; i < record->member_count && i <= MEMBERS_IN_A_NAME; i++) {
        const char *name = record->members[i].name;
        ls_text_printf(&text, "%s%s", i ? ", " : "", name && i < MEMBERS_IN_A_NAME ? name : "...");
    }
    ls_text_char(&text, '}');
    return keep_text(reader, &text);
}

const char *ls_type_name_array(struct ls_type_reader *reader, const struct ls_type *array)
{
    /* The new bound goes before those of the element. */
    const char *name = array->element->name;
    const struct ls_type *innermost = array->element;
    while (innermost->element && innermost->is_anonymous)
        innermost = innermost->element;
    size_t stem = strnlen(name, strlen(innermost->name));
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_bytes(&text, name, stem);
    ls_text_char(&text, '[');
    if (array->element_count)
        ls_text_unsigned(&text, array->element_count, 0, ' ');
    ls_text_printf(&text, "]%s", name + stem);
    return keep_text(reader, &text);
}
