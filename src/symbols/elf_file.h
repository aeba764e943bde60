/*
 * One open ELF file, of any class, byte order and machine. Functions that open one yield nullptr
 * when they cannot. libelf fills in a handle as it is read, so only one thread may use it at a
 * time.
 */
#pragma once

#include "base/build_id.h"
#include "base/text.h"
#include "base/vector.h"

#include <gelf.h>

struct ls_elf {
    Elf *handle;
    GElf_Ehdr header;
    struct ls_build_id build_id;
    struct ls_text image;       /* the bytes, when they do not come from a file */
    LS_VECTOR(void *) inflated; /* the sections that inflate.h made, each with a NUL after it */
};

struct ls_section {
    Elf_Scn *handle; /* nullptr when absent; the header is then zero */
    GElf_Shdr header;
};

struct ls_elf *ls_elf_open(const char *path);
/* The descriptor may be -1, and may be closed afterwards. */
struct ls_elf *ls_elf_open_fd(int fd);
/* This process's vDSO. */
struct ls_elf *ls_elf_open_vdso(void);
/* The small file of symbols that a stripped one may carry in .gnu_debugdata. */
struct ls_elf *ls_elf_open_embedded(const struct ls_elf *elf);
void ls_elf_destroy(struct ls_elf *elf);
LS_DEFINE_CLEANUP(ls_elf)

struct ls_section ls_elf_section(const struct ls_elf *elf, const char *name);
struct ls_section ls_elf_section_at(const struct ls_elf *elf, size_t index);
/* "" when it has none. */
const char *ls_elf_section_name(const struct ls_elf *elf, const struct ls_section *section);
/* nullptr when the section is absent or its contents were stripped. */
Elf_Data *ls_section_data(const struct ls_section *section);
