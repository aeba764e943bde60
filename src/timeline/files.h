/* The files of a timeline, and what makes two mappings the same memory. Private to timeline/. */
#pragma once

#include "timeline/history.h"

/* An MMAP or MMAP2 record. */
struct ls_mmap {
    int32_t pid;
    int32_t tid;
    struct ls_mapping mapping;
    const char *path;
    uint64_t device;
    uint64_t inode;
    uint64_t inode_generation;
    struct ls_build_id build_id;
};

/* Notes the build-ids of the capture's header. Call before the functions below. */
[[nodiscard]] struct ls_error *ls_files_start(struct ls_timeline_builder *builder);

/* Each finds or adds the record's file and sets mmap->mapping.file, which stays 0 if it has none.
 */
[[nodiscard]] struct ls_error *ls_files_add_user(struct ls_timeline_builder *builder,
                                                 struct ls_mmap *mmap);
[[nodiscard]] struct ls_error *ls_files_add_kernel(struct ls_timeline_builder *builder,
                                                   struct ls_mmap *mmap);
[[nodiscard]] struct ls_error *ls_files_add_kernel_symbol(struct ls_timeline_builder *builder,
                                                          struct ls_mmap *mmap);

/* An id for the file or shared memory behind a user mapping; 0 for private anonymous memory. */
[[nodiscard]] struct ls_error *ls_files_object_of(struct ls_timeline_builder *builder,
                                                  const struct ls_mmap *mmap, uint32_t space,
                                                  uint32_t *object);
