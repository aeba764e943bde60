/* The records that describe processes, threads and mappings. */
#pragma once

#include "encoder.h"

/* Writes the two CPU-wide records that hand `next.cpu` to another thread. */
void put_switch(struct encoder *encoder, struct origin next);

directive_fn comm_directive, exec_directive, fork_directive, exit_directive, mmap_directive,
    mmap2_directive, kernel_directive, switch_directive, ksymbol_directive, build_id_directive;
