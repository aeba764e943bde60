#include "analysis/source_file.h"

#include "symbols/file.h"

struct ls_error *ls_source_file_read(struct ls_source_file *file, const char *path)
{
    file->text.length = 0;
    if (!ls_read_source(path, &file->text))
        file->text.length = 0;
    ls_text_string(&file->text);
    return ls_lines_find(&file->lines, &file->text);
}

void ls_source_file_free(struct ls_source_file *file)
{
    ls_text_free(&file->text);
    ls_lines_free(&file->lines);
}
