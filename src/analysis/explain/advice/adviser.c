#include "analysis/explain/advice/adviser.h"

#include <inttypes.h>

struct ls_advice *ls_adviser_change(struct ls_adviser *adviser, enum ls_remedy remedy,
                                    const char *subject, size_t placements)
{
    struct ls_advice *change = &adviser->finding->advice;
    if (adviser->last_change) {
        change = ls_arena_array(adviser->arena, 1, sizeof(*change));
        if (!change)
            return nullptr;
        change->layout.items =
            ls_arena_array(adviser->arena, placements, sizeof(*change->layout.items));
        if (!change->layout.items)
            return nullptr;
        adviser->last_change->also = change;
    } else if (!LS_RESERVE(&change->layout, placements)) {
        return nullptr;
    }
    change->layout.count = placements;
    change->remedy = remedy;
    change->subject = subject;
    change->alignment = adviser->alignment;
    adviser->last_change = change;
    return change;
}

void ls_say_separator(struct ls_adviser *adviser, size_t index, size_t count)
{
    if (index)
        ls_text_put(&adviser->text, index + 1 < count ? ", " : " and ");
}

void ls_say_type(struct ls_adviser *adviser, const struct ls_type *type)
{
    LS_SAY(adviser, "`%s`", type->name);
    if (!type->declared.path)
        return;
    const char *slash = strrchr(type->declared.path, '/');
    LS_SAY(adviser, " (%s:%u)", slash ? slash + 1 : type->declared.path,
           (unsigned)type->declared.line);
}

void ls_say_growth(struct ls_adviser *adviser, const char *what, const struct ls_advice *change,
                   bool is_exact)
{
    if (change->new_size == change->old_size)
        LS_SAY(adviser, "%s stays at %" PRIu64 " bytes. ", what, change->old_size);
    else
        LS_SAY(adviser, "%s %s from %" PRIu64 " to %s%" PRIu64 " bytes. ", what,
               change->new_size > change->old_size ? "grows" : "shrinks", change->old_size,
               is_exact ? "" : "about ", change->new_size);
}

void ls_say_allocation(struct ls_adviser *adviser, const struct ls_object *object)
{
    unsigned alignment = adviser->alignment;
    if (object->storage == LS_STORAGE_GLOBAL || object->storage == LS_STORAGE_STACK)
        return;
    if (object->storage == LS_STORAGE_SHARED || object->storage == LS_STORAGE_FILE)
        LS_SAY(adviser,
               "Keep it at a multiple of %u bytes in the mapping, and rebuild every program that "
               "maps it. ",
               alignment);
    else if (adviser->dialect == LS_DIALECT_KERNEL)
        LS_SAY(adviser, "If it comes from a slab cache, create that with KMEM_CACHE(). ");
    else if (adviser->dialect == LS_DIALECT_CPP)
        LS_SAY(adviser, "From C++17 on, `new` gives this alignment; malloc does not. ");
    else if (adviser->dialect == LS_DIALECT_C)
        LS_SAY(adviser, "malloc does not give this alignment: use aligned_alloc(%u, size). ",
               alignment);
}

bool ls_type_is_editable(const struct ls_type *type)
{
    static const char *const libraries[] = {"std::", "__gnu_cxx::", "core::", "alloc::"};
    if (!type || type->kind != LS_TYPE_STRUCT || type->is_opaque || !type->member_count)
        return false;
    for (size_t i = 0; i < LS_COUNT(libraries); i++)
        if (!strncmp(type->name, libraries[i], strlen(libraries[i])))
            return false;
    return true;
}
