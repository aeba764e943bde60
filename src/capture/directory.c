#include "capture/directory.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return !stat(path, &status) && (status.st_mode & S_IFMT) == type;
}

struct ls_error *ls_find_header_file(struct ls_capture *capture, const char **path)
{
    *path = capture->path;
    capture->is_directory = strcmp(*path, "-") != 0 && has_type(*path, S_IFDIR);
    if (!capture->is_directory)
        return nullptr;
    *path = ls_arena_printf(&capture->arena, "%s/data", capture->path);
    LS_NEED(*path);
    if (access(capture->path, R_OK | X_OK))
        return ls_fail_errno("cannot open %s", capture->path);
    if (!has_type(*path, S_IFREG))
        return ls_fail(LS_ERROR_INPUT,
                       "%s is a directory with no file named data, so not a capture",
                       capture->path);
    return nullptr;
}

struct listing {
    struct dirent **entries;
    int count;
};

static void listing_free(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
}

static int is_part(const struct dirent *entry)
{
    return !fnmatch("data.+([0-9])", entry->d_name, FNM_EXTMATCH);
}

struct ls_error *ls_directory_read(struct ls_capture *capture, unsigned threads,
                                   struct ls_shortfall *shortfall)
{
    LS_AUTO(listing_free) struct listing parts = {};
    parts.count = scandir(capture->path, &parts.entries, is_part, versionsort);
    if (parts.count < 0)
        return ls_fail_errno("cannot read %s", capture->path);

    for (int i = 0; i < parts.count; i++) {
        const char *path =
            ls_arena_printf(&capture->arena, "%s/%s", capture->path, parts.entries[i]->d_name);
        LS_NEED(path);
        if (!has_type(path, S_IFREG))
            return ls_fail(LS_ERROR_INPUT, "%s is not a regular file", path);
        struct ls_extent part;
        LS_TRY(ls_input_add_path(&capture->input, path, threads, &part));
        bool whole_before = !shortfall->ending;
        LS_TRY(ls_index_records(capture, part, threads, shortfall));
        if (whole_before && shortfall->ending) {
            shortfall->file = path;
            shortfall->position -= part.position;
        }
    }

    const char *kallsyms = ls_arena_printf(&capture->arena, "%s/kcore_dir/kallsyms", capture->path);
    LS_NEED(kallsyms);
    capture->kallsyms = has_type(kallsyms, S_IFREG) ? kallsyms : nullptr;
    return nullptr;
}
