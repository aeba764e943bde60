#include "symbols/binaries.h"

#include "symbols/elf_file.h"

#include <fts.h>

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_file(struct ls_binaries *index, const char *path)
{
    LS_AUTO(ls_elf_cleanup) struct ls_elf *elf = ls_elf_open(path);
    if (!elf || !elf->build_id.size)
        return true;
    struct ls_binary binary = {elf->build_id, ls_arena_string(&index->arena, path)};
    return binary.path && LS_PUSH(&index->files, binary);
}

void ls_binaries_add(struct ls_binaries *index, const char *folder)
{
    char *roots[] = {(char *)folder, nullptr};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
            !add_file(index, entry->fts_path))
            break;
    fts_close(walk);
}

void ls_binaries_free(struct ls_binaries *index)
{
    ls_vector_free(&index->files);
    ls_arena_free(&index->arena);
}
