#include "capture/packed.h"

enum {
    TAR_MAGIC_OFFSET = 257,
};

static const struct {
    const char *magic;
    const char *program;
} compressors[] = {
    {"\x1f\x8b", "gzip"},         {"\xfd\x37\x7a\x58\x5a", "xz"}, {"BZh", "bzip2"},
    {"\x28\xb5\x2f\xfd", "zstd"}, {"\x04\x22\x4d\x18", "lz4"},
};

static bool has_magic(struct ls_cursor head, size_t offset, const char *magic)
{
    ls_cursor_take(&head, offset);
    const uint8_t *bytes = ls_cursor_take(&head, strlen(magic));
    return bytes && !memcmp(bytes, magic, strlen(magic));
}

static const char *compressor_of(struct ls_cursor head)
{
    for (size_t i = 0; i < LS_COUNT(compressors); i++)
        if (has_magic(head, 0, compressors[i].magic))
            return compressors[i].program;
    return nullptr;
}

struct ls_error *ls_not_a_capture(const char *name, struct ls_cursor head)
{
    const char *program = compressor_of(head);
    bool named_tar = strstr(basename(name), ".tar.") || strstr(basename(name), ".tgz");
    if (has_magic(head, TAR_MAGIC_OFFSET, "ustar") || (program && named_tar))
        return ls_fail(LS_ERROR_INPUT,
                       "%s is a tar archive: unpack it with `tar xf` and give -i the perf.data; "
                       "the binaries from `perf archive` go in ~/.debug",
                       name);
    if (program)
        return ls_fail(LS_ERROR_INPUT,
                       "%s is compressed with %s: unpack it, or pipe it with "
                       "`%s -dc FILE | linesight ... -i -`",
                       name, program, program);
    if (has_magic(head, 0, "PK\3\4"))
        return ls_fail(LS_ERROR_INPUT, "%s is a zip archive: unpack it with `unzip`", name);
    return ls_fail(LS_ERROR_INPUT,
                   "%s is not a perf.data file; for bare hardware data, give --raw FORMAT", name);
}
