/* Why a timer sample yields no access: the values of the batch column `unresolved`. */
#pragma once

#include "base/util.h"

/* X(NAME, a short name, what it means) */
#define LS_UNRESOLVED_CAUSES(X)                                                                    \
    X(NO_ACCESS, "no_access", "not just after a load or a store")                                  \
    X(KERNEL, "kernel", "in the kernel")                                                           \
    X(ENTRY, "entry", "just after a call, a return or an unknown jump")                            \
    X(AMBIGUOUS, "ambiguous", "where several paths join")                                          \
    X(OVERWRITTEN, "overwritten", "its address register was overwritten")                          \
    X(OPAQUE, "opaque", "thread-local, or a vector of addresses")                                  \
    X(REGISTERS, "registers", "a register was not recorded, or the process is 32-bit")             \
    X(NO_FILE, "no_file", "the code's file is missing or has changed, or it has none")             \
    X(NO_FUNCTION, "no_function", "the function's bounds or instructions are unknown")

enum ls_unresolved {
    LS_RESOLVED, /* or not a timer sample */
#define X(NAME, name, meaning) LS_UNRESOLVED_##NAME,
    LS_UNRESOLVED_CAUSES(X)
#undef X
    LS_UNRESOLVED_COUNT,
};
