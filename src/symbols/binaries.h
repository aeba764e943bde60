/* An index, by build-id, of the ELF files at any depth below some folders. */
#pragma once

#include "base/arena.h"
#include "base/build_id.h"
#include "base/vector.h"

struct ls_binary {
    struct ls_build_id build_id;
    const char *path;
};

/* A zeroed index is empty. */
struct ls_binaries {
    LS_VECTOR(struct ls_binary) files; /* in the order of the folders, then of names */
    struct ls_arena arena;
};

/* Leaves out what cannot be read. Below the folder, follows links to files but not to folders. */
void ls_binaries_add(struct ls_binaries *index, const char *folder);
void ls_binaries_free(struct ls_binaries *index);
