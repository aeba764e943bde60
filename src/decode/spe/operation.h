/*
 * The forms that an Arm SPE operation packet takes. An `operation` is a record's LS_SPE_OPERATION:
 * the class above the packet's payload.
 */
#pragma once

#include "decode/spe/record.h"

enum ls_spe_form {
    LS_SPE_FORM_UNKNOWN,
    /* Neither a load, a store nor a branch. */
    LS_SPE_FORM_OTHER,
    LS_SPE_FORM_SVE_OTHER,
    LS_SPE_FORM_SME_OTHER,
    /* Loads and stores. */
    LS_SPE_FORM_GENERAL,
    LS_SPE_FORM_SIMD_FP,
    LS_SPE_FORM_UNSPECIFIED,
    LS_SPE_FORM_SYSTEM_REGISTER,
    LS_SPE_FORM_MEMORY_TAG,
    LS_SPE_FORM_MEMCPY,
    LS_SPE_FORM_MEMSET,
    LS_SPE_FORM_EXTENDED,
    LS_SPE_FORM_SVE,
    LS_SPE_FORM_GUARDED_STACK,
    LS_SPE_FORM_BRANCH,
    LS_SPE_FORMS,
};

/* Bits of the payload, each in the forms that have it. */
enum ls_spe_operation_bit {
    LS_SPE_OP_STORE = 1 << 0,
    LS_SPE_OP_CONDITIONAL = 1 << 0,
    LS_SPE_OP_FLOAT = 1 << 1,
    LS_SPE_OP_INDIRECT = 1 << 1,
    LS_SPE_OP_ADVANCED_SIMD = 1 << 2,
    LS_SPE_OP_ATOMIC = 1 << 2,
    LS_SPE_OP_PREDICATED = 1 << 2,
    LS_SPE_OP_GUARDED = 1 << 2,
    LS_SPE_OP_EXCLUSIVE = 1 << 3,
    LS_SPE_OP_ORDERED = 1 << 4, /* acquire or release */
    LS_SPE_OP_SCATTERED = 1 << 7,
    /* A branch's linkage is one of these, or 0 when the core does not say. */
    LS_SPE_OP_CALL = 1 << 3,
    LS_SPE_OP_RETURN = 2 << 3,
    LS_SPE_OP_JUMP = 3 << 3,
    LS_SPE_OP_LINKAGE = 3 << 3,
};

enum ls_spe_form ls_spe_form_of(uint64_t operation);
/* The effective vector length or tile size of an SVE or SME operation, in bits; otherwise 0. */
uint32_t ls_spe_vector_bits(uint64_t operation);
