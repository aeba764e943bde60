#include "symbols/code.h"

enum {
    /* Version 1, and the encodings that every linker writes: 32-bit offsets and a 32-bit count. */
    FRAME_INDEX_FORMAT = 0x3b031b01,
    FRAME_INDEX_ENTRY_SIZE = 8,
};

struct ls_cursor ls_module_bytes(const struct ls_module *module, uint64_t address)
{
    const GElf_Phdr *segment = ls_module_segment(module, address);
    if (!segment)
        return ls_cursor_over(nullptr, 0, false);
    size_t size = 0;
    const char *image = elf_rawfile(module->code->handle, &size);
    struct ls_cursor file = ls_cursor_over(image, size, false);
    ls_cursor_take(&file, segment->p_offset);
    struct ls_cursor bytes = ls_cursor_slice(&file, segment->p_filesz);
    ls_cursor_take(&bytes, address - segment->p_vaddr);
    return bytes;
}

/* The address of .eh_frame_hdr, or 0. */
static uint64_t frame_index(const struct ls_elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; i < elf->header.e_phnum && gelf_getphdr(elf->handle, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            return segment.p_vaddr;
    return 0;
}

/* The address of the last frame description that starts at or below an address, or 0. */
static uint64_t find_frame(const struct ls_module *module, uint64_t address, uint64_t *start)
{
    uint64_t index = frame_index(module->code);
    struct ls_cursor bytes = ls_module_bytes(module, index);
    if (ls_cursor_u32(&bytes) != FRAME_INDEX_FORMAT)
        return 0;
    ls_cursor_u32(&bytes); /* where .eh_frame is */
    size_t high = ls_cursor_u32(&bytes);
    const uint8_t *table = ls_cursor_take_array(&bytes, high, FRAME_INDEX_ENTRY_SIZE);
    uint64_t frame = 0;
    for (size_t low = 0; table && low < high;) {
        size_t middle = (low + high) / 2;
        const uint8_t *entry = table + middle * FRAME_INDEX_ENTRY_SIZE;
        uint64_t first = index + (int32_t)ls_load32(entry, false);
        if (first > address) {
            high = middle;
            continue;
        }
        low = middle + 1;
        *start = first;
        frame = index + (int32_t)ls_load32(entry + 4, false);
    }
    return frame;
}

static bool frame_at(const struct ls_module *module, uint64_t address, struct ls_code_range *range)
{
    uint64_t frame = find_frame(module, address, &range->start);
    if (!frame)
        return false;
    /* Past its length and its CIE. A start that equals the index's shows the usual encoding. */
    struct ls_cursor bytes = ls_module_bytes(module, frame + 8);
    uint64_t start = frame + 8 + (int32_t)ls_cursor_u32(&bytes);
    range->end = start + ls_cursor_u32(&bytes);
    return start == range->start && address < range->end;
}

bool ls_module_function(const struct ls_module *module, uint64_t address,
                        struct ls_code_range *range)
{
    const struct ls_symbol *symbol = ls_symtab_find(&module->symtab, address);
    if (!symbol || (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC))
        return frame_at(module, address, range);
    *range = (struct ls_code_range){symbol->start, symbol->end};
    return true;
}
