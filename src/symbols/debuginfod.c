#include "symbols/debuginfod.h"

#include <elfutils/libdwfl.h>

static int fetch(Dwfl_Module *module, bool debug_file)
{
    ls_auto_free char *path = nullptr;
    /* Given any file name, libdw would also open what stands beside it. */
    if (debug_file)
        return dwfl_standard_find_debuginfo(module, nullptr, "", 0, nullptr, nullptr, 0, &path);
    Elf *opened = nullptr;
    int fd = dwfl_build_id_find_elf(module, nullptr, "", 0, &path, &opened);
    elf_end(opened);
    return fd;
}

struct ls_elf *ls_debuginfod_fetch(const struct ls_build_id *id, bool debug_file)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !servers[0])
        return nullptr;
    static const Dwfl_Callbacks callbacks = {
        .find_elf = dwfl_build_id_find_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
    };
    Dwfl *session = dwfl_begin(&callbacks);
    if (!session)
        return nullptr;
    Dwfl_Module *module = dwfl_report_module(session, "", 0, 1);
    bool reported = module && dwfl_module_report_build_id(module, id->bytes, id->size, 0) == 0;
    ls_auto_close int fd = reported ? fetch(module, debug_file) : -1;
    dwfl_end(session);
    return ls_elf_open_fd(fd);
}
