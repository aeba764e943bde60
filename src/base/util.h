/* Small helpers that every module uses, and scope-exit cleanup. */
#pragma once

#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define LS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LS_BIT(n) (UINT64_C(1) << (n))
#define LS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LS_MAX(a, b) ((a) > (b) ? (a) : (b))
/* Negative, zero or positive, as qsort wants. */
#define LS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define LS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Calls `function(&variable)` when the variable goes out of scope. */
#define LS_AUTO(function) __attribute__((cleanup(function)))
#define ls_auto_free LS_AUTO(ls_free_at)
#define ls_auto_close LS_AUTO(ls_close_at)

/* Defines `name`_cleanup, for LS_AUTO on a `struct name *` that has a null-safe `name`_destroy. */
#define LS_DEFINE_CLEANUP(name)                                                                    \
    static inline void name##_cleanup(struct name **object)                                        \
    {                                                                                              \
        name##_destroy(*object);                                                                   \
    }

/* Yields a pointer and clears the variable, so that its cleanup does nothing. */
#define LS_STEAL(pointer)                                                                          \
    __extension__({                                                                                \
        typeof(pointer) stolen_ = (pointer);                                                       \
        (pointer) = nullptr;                                                                       \
        stolen_;                                                                                   \
    })

static inline void ls_free_at(void *variable)
{
    free(*(void **)variable);
}

static inline void ls_close_at(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

/* `width` bits of `value`, from bit `low` up. Width is below 64. */
static inline uint64_t ls_bits(uint64_t value, unsigned low, unsigned width)
{
    return (value >> low) & (LS_BIT(width) - 1);
}

/* As `condition ? one : other`, but with no branch, for a condition that cannot be predicted. */
static inline uint64_t ls_select(bool condition, uint64_t one, uint64_t other)
{
    return other ^ ((one ^ other) & -(uint64_t)condition);
}
