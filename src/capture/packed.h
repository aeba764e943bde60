/* Files that were compressed or archived after recording. Private to capture/. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum {
    LS_PACKED_HEAD_SIZE = 512, /* enough of a file to tell its kind */
};

/* The error for a file that is not a capture: what it is instead, and how to unpack it. */
LS_RETURNS_ERROR struct ls_error *ls_not_a_capture(const char *name, struct ls_cursor head);
