/* The machine code of one binary, as whoever opened it provides it. Addresses are link-time. */
#pragma once

#include "base/code_range.h"
#include "base/cursor.h"
#include "isa/instruction.h"

/* Any thread may call these. */
struct ls_machine_code {
    enum ls_isa isa;
    const void *binary;
    /* The bytes from an address to the end of its segment; none if the file has none there. */
    struct ls_cursor (*bytes_at)(const void *binary, uint64_t address);
    /* The function, or the part of one, that holds an address. False if that is not known. */
    bool (*function_at)(const void *binary, uint64_t address, struct ls_code_range *range);
};
