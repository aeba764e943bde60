/* Sample records, with any combination of fields. */
#pragma once

#include "encoder.h"

enum {
    MAX_CHAIN = 512,
};

struct sample {
    LS_VECTOR(uint64_t) counts; /* of its event and the next ones, in place of `count` */
    LS_VECTOR(uint64_t) registers;
    struct origin origin;
    unsigned misc;
    uint64_t ip, addr, phys_addr, period, data_src, data_page_size, code_page_size;
    uint64_t weight, instruction_latency, third_weight, transaction;
    uint64_t count; /* the value of a `read` field */
    const uint64_t *chain;
    size_t chain_length;
    struct ls_text raw;
    /* The sizes of fields whose contents are filler. */
    uint64_t branches, stack_bytes, aux_bytes;
};

void put_sample(struct encoder *encoder, const struct event *event, const struct sample *sample);

directive_fn sample_directive;
