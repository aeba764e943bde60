#include "symbols/inflate.h"

#include "base/hash.h"
#include "base/pool.h"

#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
    MAX_EXPANSION = 1032,     /* the most that zlib can reach */
};

struct packed_section {
    struct ls_section section;
    GElf_Chdr compression;
    char *packed;
    size_t packed_size;
    void *plain; /* nullptr unless it was unpacked */
};

static bool read_packed(const struct ls_elf *elf, struct packed_section *job)
{
    if (!gelf_getchdr(job->section.handle, &job->compression) ||
        strncmp(ls_elf_section_name(elf, &job->section), ".debug_", 7) != 0)
        return false;
    const Elf_Data *data = elf_rawdata(job->section.handle, nullptr);
    size_t header_size = gelf_fsize(elf->handle, ELF_T_CHDR, 1, EV_CURRENT);
    if (!data || data->d_size <= header_size)
        return false;
    job->packed = (char *)data->d_buf + header_size;
    job->packed_size = data->d_size - header_size;
    return job->compression.ch_size && job->compression.ch_size / MAX_EXPANSION <= job->packed_size;
}

static bool unpack(const struct packed_section *job, void *plain, size_t size)
{
    if (job->compression.ch_type == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(plain, size, job->packed, job->packed_size) == size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = inflater && job->compression.ch_type == ELFCOMPRESS_ZLIB &&
                libdeflate_zlib_decompress(inflater, job->packed, job->packed_size, plain, size,
                                           nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

static void release_whole_pages(char *bytes, size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t lead = -(uintptr_t)bytes % page;
    if (size > lead)
        (void)madvise(bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

static struct ls_error *unpack_section(void *jobs, unsigned, size_t task)
{
    struct packed_section *job = (struct packed_section *)jobs + task;
    size_t size = job->compression.ch_size;
    ls_auto_free char *plain = malloc(size + 1);
    LS_NEED(plain);
    ls_prefer_huge_pages(plain, size);
    if (unpack(job, plain, size)) {
        plain[size] = '\0';
        job->plain = LS_STEAL(plain);
        release_whole_pages(job->packed, job->packed_size);
    }
    return nullptr;
}

static void show_as_plain(struct packed_section *job)
{
    /* Versions of libdw differ in which of the two they read. */
    Elf_Scn *handle = job->section.handle;
    Elf_Data *views[] = {elf_getdata(handle, nullptr), elf_rawdata(handle, nullptr)};
    for (size_t i = 0; i < LS_COUNT(views); i++) {
        views[i]->d_buf = job->plain;
        views[i]->d_size = job->compression.ch_size;
        views[i]->d_type = ELF_T_BYTE;
    }
    job->section.header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(handle, &job->section.header);
}

static int largest_first(const void *left, const void *right)
{
    const struct packed_section *a = left, *b = right;
    return LS_COMPARE(b->packed_size, a->packed_size);
}

void ls_elf_inflate(struct ls_elf *elf, unsigned threads)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct packed_section) jobs = {};
    for (size_t index = 1; elf; index++) {
        struct packed_section job = {.section = ls_elf_section_at(elf, index)};
        if (!job.section.handle || (read_packed(elf, &job) && !LS_PUSH(&jobs, job)))
            break;
    }
    if (!jobs.count || !LS_RESERVE(&elf->inflated, jobs.count))
        return;
    LS_SORT(&jobs, largest_first);
    ls_error_destroy(ls_parallel_for(threads, jobs.count, unpack_section, jobs.items));
    LS_FOR_EACH(job, &jobs)
        if (job->plain && LS_PUSH(&elf->inflated, job->plain))
            show_as_plain(job);
}

static bool may_hold_strings(const char *name)
{
    return strstr(name, "debug_info") || strstr(name, "debug_types") || strstr(name, "debug_str") ||
           strstr(name, "debug_line_str");
}

/* One within the section is not enough: libdw lets a string start at the section's very end. */
static bool has_nul_after(const struct ls_elf *elf, const Elf_Data *data)
{
    LS_FOR_EACH(section, &elf->inflated)
        if (*section == data->d_buf)
            return true;
    const char *end = (const char *)data->d_buf + data->d_size;
    size_t file_size = 0;
    size_t offset = (uintptr_t)end - (uintptr_t)elf_rawfile(elf->handle, &file_size);
    return offset < file_size && memchr(end, '\0', file_size - offset);
}

static bool end_strings(struct ls_elf *elf, Elf_Data *data)
{
    ls_auto_free void *copy = calloc(data->d_size + 1, 1);
    if (!copy || !LS_PUSH(&elf->inflated, copy))
        return false;
    data->d_buf = memcpy(LS_STEAL(copy), data->d_buf, data->d_size);
    return true;
}

/* Each new libdw handle would unpack it once more, and free what the others are reading. */
static bool is_still_packed(const char *name, const Elf_Data *data)
{
    static const char magic[] = "ZLIB\0"; /* with the top of a 64-bit size */
    return strncmp(name, ".z", 2) == 0 && data->d_size > sizeof(magic) &&
           memcmp(data->d_buf, magic, sizeof(magic)) == 0;
}

bool ls_elf_secure_dwarf(struct ls_elf *elf)
{
    struct ls_section section;
    for (size_t index = 1; elf && (section = ls_elf_section_at(elf, index)).handle; index++) {
        const char *name = ls_elf_section_name(elf, &section);
        Elf_Data *data = strstr(name, "debug_") ? ls_section_data(&section) : nullptr;
        if (data && is_still_packed(name, data))
            return false;
        if (data && may_hold_strings(name) && !has_nul_after(elf, data) && !end_strings(elf, data))
            return false;
    }
    return true;
}
