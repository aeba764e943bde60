#include "binary.h"

#include "events.h"
#include "scenario.h"

#include <ctype.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>

uint64_t parse_address(const struct encoder *encoder, const struct line *line, const char *text)
{
    if (isdigit((unsigned char)*text) || *text == '-')
        return parse_number(line, text);
    size_t length = strcspn(text, "+");
    for (size_t i = encoder->symbols.count; i--;) {
        const struct symbol *symbol = &encoder->symbols.items[i];
        if (strncmp(symbol->name, text, length) == 0 && !symbol->name[length])
            return symbol->address + (text[length] ? parse_number(line, text + length + 1) : 0);
    }
    fail(line, "no binary has the symbol '%.*s'", (int)length, text);
}

uint64_t line_address(const struct encoder *encoder, struct line *line, const char *key,
                      uint64_t fallback)
{
    const char *text = line_text(line, key, nullptr);
    return text ? parse_address(encoder, line, text) : fallback;
}

static void add_symbols(struct encoder *encoder, Elf *elf, uint64_t base)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, nullptr);
        GElf_Sym entry;
        for (int i = 0; gelf_getsym(data, i, &entry); i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
            if (!name || entry.st_shndx == SHN_UNDEF)
                continue;
            struct symbol symbol = {keep(encoder, name), base + entry.st_value, entry.st_size,
                                    GELF_ST_TYPE(entry.st_info) == STT_FUNC};
            NEED(LS_PUSH(&encoder->symbols, symbol));
        }
    }
}

/* As the kernel does: the pages that the file backs, then anonymous memory for the rest. */
static void map_segment(struct encoder *encoder, const struct line *line, const GElf_Phdr *segment,
                        uint64_t base, const char *task, const char *file)
{
    uint64_t address = base + segment->p_vaddr;
    uint64_t start = address - address % PAGE_BYTES;
    uint64_t file_end = round_up(address + segment->p_filesz, PAGE_BYTES);
    uint64_t end = round_up(address + segment->p_memsz, PAGE_BYTES);
    if (segment->p_filesz)
        run(encoder, line,
            "mmap2 %s file=\"%s\" start=%" PRIu64 " size=%" PRIu64 " offset=%" PRIu64 " prot=r%s%s",
            task, file, start, file_end - start, segment->p_offset - (address - start),
            segment->p_flags & PF_W ? "w" : "", segment->p_flags & PF_X ? "x" : "");
    if (end > file_end)
        run(encoder, line, "mmap2 %s start=%" PRIu64 " size=%" PRIu64, task, file_end,
            end - file_end);
}

static void add_build_id(struct encoder *encoder, const struct line *line, Elf *elf,
                         const char *file)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    LS_AUTO(ls_text_free) struct ls_text hex = {};
    for (ssize_t i = 0; i < size && i < LS_BUILD_ID_MAX; i++)
        ls_text_hex(&hex, ((const uint8_t *)bytes)[i], 2, '0');
    if (size > 0)
        run(encoder, line, "build-id file=\"%s\" id=%s", file, ls_text_string(&hex));
}

void binary_directive(struct encoder *encoder, struct line *line)
{
    const char *path = line_required(line, "file");
    ls_auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
    ls_auto_free char *absolute = realpath(path, nullptr);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr);
    GElf_Ehdr header;
    if (!absolute || !gelf_getehdr(elf, &header))
        fail(line, "cannot read %s as ELF", path);

    const char *file = line_text(line, "as", absolute);
    uint64_t base = line_number(line, "base", header.e_type == ET_DYN ? 0x555555554000 : 0);
    struct origin origin = line_origin(encoder, line);
    char task[96];
    snprintf(task, sizeof(task), "pid=%u tid=%u cpu=%u time=%" PRIu64, origin.pid, origin.tid,
             origin.cpu, origin.time);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            map_segment(encoder, line, &segment, base, task, file);
    add_symbols(encoder, elf, base);
    if (!line_flag(line, "no_build_id"))
        add_build_id(encoder, line, elf, file);
    elf_end(elf);
}
