/* Opens the files that a capture or a binary names. Such a path may lead to a pipe or a device. */
#pragma once

#include "base/text.h"

/* A descriptor for reading, or -1 for anything but a regular file. */
int ls_open_regular(const char *path);
/* Appends a whole regular file, whose size may be unknown, as under /proc. False on failure. */
bool ls_read_regular(const char *path, struct ls_text *text);
