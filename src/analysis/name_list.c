#include "analysis/name_list.h"

#include <stdio.h>

#define FILE_PREFIX "file://"

static struct ls_error *add_name(struct ls_name_list *list, const char *name, size_t length)
{
    const char *copy = ls_arena_copy(&list->arena, name, length);
    LS_NEED(copy && LS_PUSH(&list->names, copy));
    return nullptr;
}

static void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
}

static struct ls_error *add_lines(struct ls_name_list *list, const char *path)
{
    LS_AUTO(close_file) FILE *file = fopen(path, "re");
    if (!file)
        return ls_fail_errno("cannot open %s", path);
    ls_auto_free char *line = nullptr;
    for (size_t room = 0; getline(&line, &room, file) >= 0;)
        LS_TRY(add_name(list, line, strcspn(line, "\r\n")));
    return ferror(file) ? ls_fail_errno("cannot read %s", path) : nullptr;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct ls_error *ls_name_list_parse(const char *text, struct ls_name_list *list)
{
    char *rest = ls_arena_string(&list->arena, text);
    LS_NEED(rest);
    for (const char *item; (item = strsep(&rest, ","));) {
        if (!strncmp(item, FILE_PREFIX, strlen(FILE_PREFIX)))
            LS_TRY(add_lines(list, item + strlen(FILE_PREFIX)));
        else
            LS_NEED(LS_PUSH(&list->names, item));
    }
    LS_SORT(&list->names, compare_names);
    return nullptr;
}

bool ls_name_list_holds(const struct ls_name_list *list, const char *name)
{
    return list->names.count &&
           bsearch(&name, list->names.items, list->names.count, sizeof(name), compare_names);
}

void ls_name_list_free(struct ls_name_list *list)
{
    ls_vector_free(&list->names);
    ls_arena_free(&list->arena);
}
