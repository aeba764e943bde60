/* Opens the files that a capture or a binary names. Such a path may lead to a pipe or a device. */
#pragma once

#include "base/text.h"

/*
 * A descriptor for reading, or -1 for anything but a regular file, which is then not opened. Of the
 * files under /proc and /sys, only the kernel's symbols and notes count as regular.
 */
int ls_open_regular(const char *path);
/* Appends a whole regular file, whose size may be unknown, as under /proc. False on failure. */
bool ls_read_regular(const char *path, struct ls_text *text);
/*
 * The same for a source file that will be shown. A binary may name any file, so it is read only if
 * it has a source-code suffix once links are followed.
 */
bool ls_read_source(const char *path, struct ls_text *content);
