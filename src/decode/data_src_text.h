/* perf's words for the parts of a data_src word, and for page sizes. Each appends to `text`. */
#pragma once

#include "base/text.h"
#include "decode/data_src.h"

void ls_src_put_op(struct ls_text *text, uint64_t data_src);
/* "load", "store", "load+store" or "N/A": perf's word for the operation hides the third. */
void ls_src_put_direction(struct ls_text *text, uint64_t data_src);
/* Ends in a space when it names a level that is neither hit nor missed, as perf's does. */
void ls_src_put_level(struct ls_text *text, uint64_t data_src);
void ls_src_put_snoop(struct ls_text *text, uint64_t data_src);
void ls_src_put_tlb(struct ls_text *text, uint64_t data_src);
void ls_src_put_lock(struct ls_text *text, uint64_t data_src);
/* Starts with a space, as perf's does. */
void ls_src_put_blocked(struct ls_text *text, uint64_t data_src);
/* All of them, as `script` has them: "|OP LOAD|LVL L1 hit|SNP None|...". */
void ls_src_put_all(struct ls_text *text, uint64_t data_src);

/* "4K", "2M", "1024M", or "N/A" for 0. */
void ls_put_page_size(struct ls_text *text, uint64_t bytes);
