/* Unpacks a file's compressed DWARF sections. libdw would do it on one thread, at half the speed.
 */
#pragma once

#include "symbols/elf_file.h"

/*
 * Makes each section that zlib or zstd compressed look plain to libelf's users, for as long as the
 * file is open. One that cannot be unpacked stays as it was. `elf` may be nullptr.
 */
void ls_elf_inflate(struct ls_elf *elf, unsigned threads);
