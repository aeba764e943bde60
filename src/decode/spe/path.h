/*
 * The instructions that Arm SPE is decoded with. Hot loops are written once, as always-inlined
 * functions, and compiled for each path. All paths give the same results.
 */
#pragma once

#include "base/util.h"

enum ls_spe_path {
    LS_SPE_PATH_PLAIN,  /* for any CPU, and the reference */
    LS_SPE_PATH_VECTOR, /* AVX2 on x86-64, NEON on aarch64 */
};

#define LS_SPE_INLINE static inline __attribute__((always_inline))

/* Marks a function of the vector path. */
#ifdef __x86_64__
#define LS_SPE_VECTOR_CODE __attribute__((target("avx2,bmi,bmi2")))
#else
#define LS_SPE_VECTOR_CODE
#endif

/* The fastest that this CPU can take. It can take those before it too. */
static inline enum ls_spe_path ls_spe_best_path(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return LS_SPE_PATH_PLAIN;
#endif
    return LS_SPE_PATH_VECTOR;
}
