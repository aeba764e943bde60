/*
 * Ends the process with a message and status 1, on the two failures that no function can return:
 *
 * - A file that libelf has mapped shrinks, which raises SIGBUS.
 * - Memory runs out. libdw then crashes or exits, or answers as if a file held no such name, and a
 *   report would be wrong without saying so.
 *
 * Nothing needs cleaning up: outputs and temporary files have no name until they are complete.
 */
#pragma once

/* Call it before a capture is opened, and not while `perf record` runs. */
void ls_last_resort_arm(void);
/* Returns only if not armed. */
void ls_last_resort_no_memory(void);
