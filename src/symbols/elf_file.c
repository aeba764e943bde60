#include "symbols/elf_file.h"

#include "base/saturate.h"
#include "symbols/file.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <lzma.h>
#include <sys/auxv.h>

enum {
    EMBEDDED_STEP = 1 << 16,
    MAX_EMBEDDED_SIZE = 1 << 28,
    MAX_SECTION_OVERLAP = 4, /* times the file's size; damage to one section adds less than 1 */
};

/* Each section may be copied or unpacked, so many on the same bytes would multiply the memory. */
static bool has_piled_sections(const struct ls_elf *elf)
{
    size_t file_size = 0;
    elf_rawfile(elf->handle, &file_size);
    uint64_t total = 0;
    struct ls_section section;
    for (size_t index = 1; (section = ls_elf_section_at(elf, index)).handle; index++)
        if (section.header.sh_type != SHT_NOBITS && section.header.sh_size <= file_size)
            total = ls_add_saturating(total, section.header.sh_size);
    return total / MAX_SECTION_OVERLAP > file_size;
}

/* Takes the handle and the image. */
static struct ls_elf *adopt(Elf *handle, struct ls_text image)
{
    LS_AUTO(ls_elf_cleanup) struct ls_elf *elf = calloc(1, sizeof(*elf));
    if (!elf) {
        elf_end(handle);
        ls_text_free(&image);
        return nullptr;
    }
    elf->handle = handle;
    elf->image = image;
    if (elf_kind(handle) != ELF_K_ELF || !gelf_getehdr(handle, &elf->header) ||
        has_piled_sections(elf))
        return nullptr;
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(handle, &id);
    if (id_size > 0)
        elf->build_id = ls_build_id_of(id, id_size);
    return LS_STEAL(elf);
}

struct ls_elf *ls_elf_open_fd(int fd)
{
    if (fd < 0)
        return nullptr;
    struct ls_elf *elf = adopt(elf_begin(fd, ELF_C_READ_MMAP, nullptr), (struct ls_text){});
    if (elf)
        elf_cntl(elf->handle, ELF_C_FDREAD);
    return elf;
}

struct ls_elf *ls_elf_open(const char *path)
{
    ls_auto_close int fd = ls_open_regular(path);
    return ls_elf_open_fd(fd);
}

struct ls_elf *ls_elf_open_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return nullptr;
    struct ls_text image = {};
    ls_text_bytes(&image, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
    return adopt(elf_memory(image.bytes, image.length), image);
}

struct ls_elf *ls_elf_open_embedded(const struct ls_elf *elf)
{
    struct ls_section section = ls_elf_section(elf, ".gnu_debugdata");
    const Elf_Data *packed = ls_section_data(&section);
    LS_AUTO(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
    if (!packed || lzma_stream_decoder(&stream, MAX_EMBEDDED_SIZE, 0) != LZMA_OK)
        return nullptr;
    stream.next_in = packed->d_buf;
    stream.avail_in = packed->d_size;

    struct ls_text image = {};
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && image.length < MAX_EMBEDDED_SIZE &&
           (stream.next_out = (uint8_t *)ls_text_extend(&image, EMBEDDED_STEP))) {
        stream.avail_out = EMBEDDED_STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        image.length -= stream.avail_out;
    }
    return adopt(status == LZMA_STREAM_END ? elf_memory(image.bytes, image.length) : nullptr,
                 image);
}

void ls_elf_destroy(struct ls_elf *elf)
{
    if (!elf)
        return;
    elf_end(elf->handle);
    ls_text_free(&elf->image);
    LS_FOR_EACH(section, &elf->inflated)
        free(*section);
    ls_vector_free(&elf->inflated);
    free(elf);
}

struct ls_section ls_elf_section_at(const struct ls_elf *elf, size_t index)
{
    struct ls_section section = {.handle = elf_getscn(elf->handle, index)};
    return gelf_getshdr(section.handle, &section.header) ? section : (struct ls_section){};
}

const char *ls_elf_section_name(const struct ls_elf *elf, const struct ls_section *section)
{
    size_t names;
    if (elf_getshdrstrndx(elf->handle, &names) != 0)
        return "";
    const char *name = elf_strptr(elf->handle, names, section->header.sh_name);
    return name ? name : "";
}

struct ls_section ls_elf_section(const struct ls_elf *elf, const char *name)
{
    for (size_t index = 1;; index++) {
        struct ls_section section = ls_elf_section_at(elf, index);
        if (!section.handle || strcmp(ls_elf_section_name(elf, &section), name) == 0)
            return section;
    }
}

Elf_Data *ls_section_data(const struct ls_section *section)
{
    Elf_Data *data = elf_getdata(section->handle, nullptr);
    return data && data->d_buf && data->d_size ? data : nullptr;
}
