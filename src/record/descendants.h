/* Reaches the processes below another, as /proc shows them. */
#pragma once

#include <sys/types.h>

void ls_signal_descendants(pid_t ancestor, int number);
