/* Files from the debuginfod servers in DEBUGINFOD_URLS, through libdw, which caches them. */
#pragma once

#include "symbols/elf_file.h"

/* The debug file or the executable. nullptr, with nobody asked, when the variable is not set. */
struct ls_elf *ls_debuginfod_fetch(const struct ls_build_id *id, bool debug_file);
