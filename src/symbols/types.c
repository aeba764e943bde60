#include "symbols/types.h"

#include "symbols/type_reader.h"

struct ls_types {
    pthread_mutex_t lock;
    struct ls_type_reader reader;
};

struct ls_types *ls_types_create(struct ls_debug_info *info)
{
    struct ls_types *types = calloc(1, sizeof(*types));
    if (!types)
        return nullptr;
    pthread_mutex_init(&types->lock, nullptr);
    types->reader.index = ls_type_index_of(info);
    types->reader.types = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_read_type));
    return types;
}

void ls_types_destroy(struct ls_types *types)
{
    if (!types)
        return;
    ls_type_index_free(&types->reader.index);
    ls_hash_free(&types->reader.types);
    ls_arena_free(&types->reader.arena);
    pthread_mutex_destroy(&types->lock);
    free(types);
}

bool ls_types_were_too_deep(const struct ls_module *module)
{
    return module->types && module->types->reader.was_too_deep;
}

/* Takes the lock. nullptr, without it, when the module has no DWARF. */
static struct ls_types *enter(struct ls_module *module, unsigned worker)
{
    struct ls_debug_info *info = ls_module_debug_info(module);
    Dwarf *dwarf = info ? ls_debug_info_dwarf(info, worker) : nullptr;
    if (!dwarf || !module->types)
        return nullptr;
    pthread_mutex_lock(&module->types->lock);
    module->types->reader.dwarf = dwarf;
    return module->types;
}

static void leave(struct ls_types **types)
{
    if (*types)
        pthread_mutex_unlock(&(*types)->lock);
}

const struct ls_type *ls_types_of_die(struct ls_module *module, unsigned worker, Dwarf_Die *type)
{
    LS_AUTO(leave) struct ls_types *types = enter(module, worker);
    return types && type ? ls_type_read(&types->reader, type) : nullptr;
}

const struct ls_type *ls_types_pointee(struct ls_module *module, unsigned worker,
                                       const struct ls_type *pointer)
{
    LS_AUTO(leave) struct ls_types *types = enter(module, worker);
    Dwarf_Die die;
    return types && ls_die_of_id(types->reader.dwarf, pointer->pointee, &die)
               ? ls_type_read(&types->reader, &die)
               : nullptr;
}

/* A piece lies apart from the rest, so it is a variable of its own, such as "stats.hits". */
static struct ls_variable narrow_to_piece(struct ls_type_reader *reader, struct ls_variable whole,
                                          const struct ls_placed_variable *piece)
{
    struct ls_path path;
    ls_type_path(whole.type, piece->piece_offset, 0, &path);
    for (unsigned i = 0; i < path.count; i++) {
        const struct ls_step *step = &path.steps[i];
        if (step->offset != piece->piece_offset || step->type->size != piece->piece_size)
            continue;
        path.count = i + 1;
        LS_AUTO(ls_text_free) struct ls_text text = {};
        ls_path_put(&path, 0, true, &text);
        whole.name = ls_arena_printf(&reader->arena, "%s%s", whole.name, ls_text_string(&text));
        whole.type = whole.name ? step->type : nullptr;
        return whole;
    }
    return (struct ls_variable){};
}

static struct ls_variable variable_at(struct ls_type_reader *reader, uint64_t address)
{
    struct ls_placed_variable placed = ls_type_index_variable(&reader->index, address);
    Dwarf_Die die;
    if (!ls_die_of_id(reader->dwarf, placed.die, &die) || !dwarf_diename(&die))
        return (struct ls_variable){};
    struct ls_variable variable = {ls_type_read_name(reader, &die), ls_type_read_of(reader, &die),
                                   address, ls_debug_info_declared(reader->index.info, &die)};
    if (!variable.name || !variable.type)
        return (struct ls_variable){};
    return placed.piece_size && placed.piece_size != variable.type->size
               ? narrow_to_piece(reader, variable, &placed)
               : variable;
}

struct ls_variable ls_types_variable(struct ls_module *module, unsigned worker, uint64_t address)
{
    const struct ls_symbol *symbol = ls_symtab_find(&module->symtab, address);
    if (!symbol || symbol->type != STT_OBJECT)
        return (struct ls_variable){};
    LS_AUTO(leave) struct ls_types *types = enter(module, worker);
    struct ls_variable variable =
        types ? variable_at(&types->reader, symbol->start) : (struct ls_variable){};
    if (variable.type && symbol->is_unsized && address - symbol->start >= variable.type->size)
        return (struct ls_variable){};
    return variable;
}
