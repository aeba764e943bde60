/* Makes a file's DWARF sections ready for libdw. */
#pragma once

#include "symbols/elf_file.h"

/*
 * Makes each section that zlib or zstd compressed look plain to libelf's users, for as long as the
 * file is open. One that cannot be unpacked stays as it was. `elf` may be nullptr.
 * libdw would do it on one thread, at half the speed.
 */
void ls_elf_inflate(struct ls_elf *elf, unsigned threads);
/*
 * Makes sure that every string has an end, which libdw takes on trust. Call it once the first
 * handle has unpacked what was left, and before reading. False if the DWARF must not be read.
 */
[[nodiscard]] bool ls_elf_secure_dwarf(struct ls_elf *elf);
