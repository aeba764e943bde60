/* Why a timer sample yields no access: the values of the batch column `unresolved`. */
#pragma once

#include "base/util.h"

/* Where paths disagree on the cause, the later one here is given. */
enum ls_unresolved {
    LS_RESOLVED,               /* or not a timer sample */
    LS_UNRESOLVED_NO_ACCESS,   /* no load or store ran just before */
    LS_UNRESOLVED_KERNEL,      /* the registers are the interrupted program's */
    LS_UNRESOLVED_ENTRY,       /* control came from code that is not known */
    LS_UNRESOLVED_AMBIGUOUS,   /* several paths join, and the registers allow more than one */
    LS_UNRESOLVED_OVERWRITTEN, /* the address is no longer in any register */
    LS_UNRESOLVED_OPAQUE,      /* see ls_memory_operand.opaque */
    LS_UNRESOLVED_REGISTERS,   /* one was not recorded, or the process is 32-bit */
    LS_UNRESOLVED_NO_FILE,     /* missing, changed, or generated code */
    LS_UNRESOLVED_NO_FUNCTION, /* its bounds or its instructions are not known */
    LS_UNRESOLVED_COUNT,
};
