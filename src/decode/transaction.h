/* perf's transaction word, which says why a hardware transaction was aborted. */
#pragma once

#include "base/text.h"

enum ls_transaction_flag {
    LS_TRANSACTION_EXPLICIT = 1 << 1,
    LS_TRANSACTION_SYNC = 1 << 2,
    LS_TRANSACTION_ASYNC = 1 << 3,
    LS_TRANSACTION_CONFLICT = 1 << 5,
    LS_TRANSACTION_CAPACITY_WRITE = 1 << 6,
    LS_TRANSACTION_CAPACITY_READ = 1 << 7,
};

enum {
    LS_TRANSACTION_CODE_SHIFT = 32, /* of the code that the program gave for the abort */
};

/* "TX SYNC :ff". Each reason ends in a space. */
void ls_put_transaction(struct ls_text *text, uint64_t word);
