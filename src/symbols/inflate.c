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
    ls_auto_free void *plain = malloc(size);
    LS_NEED(plain);
    ls_prefer_huge_pages(plain, size);
    if (unpack(job, plain, size)) {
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
