/* What is known of a register or a stack slot, and how such knowledge adds up and merges. */
#pragma once

#include "symbols/type.h"

enum ls_value_kind {
    LS_VALUE_NUMBER,
    LS_VALUE_GLOBAL,   /* a link-time address */
    LS_VALUE_FRAME,    /* an address in the function's own stack frame */
    LS_VALUE_POINTER,  /* into an object of a known type */
    LS_VALUE_DISPUTED, /* variables of unrelated types claim it */
};

/* `offset` plus some multiple of `stride`, counted from what the kind says. Sums wrap. */
struct ls_value {
    const struct ls_type *type; /* of a pointer's object */
    const char *name;           /* the object, or what it was reached by; or nullptr */
    uint64_t offset;
    uint32_t stride;
    /* Of a frame address: 0 counts from the call frame, others from a realigned stack pointer. */
    uint32_t area;
    uint32_t copy; /* values with the same number, unless it is 0, are equal */
    /* Values with the same number, unless it is 0, have the same multiple of their strides. */
    uint32_t multiple;
    bool descends;    /* by that multiple */
    uint8_t kind;     /* enum ls_value_kind */
    bool is_single;   /* nothing suggests that the object is an element of an array */
    bool is_variable; /* the name is the object's own */
};

/* Any number is a multiple of 1. */
static inline struct ls_value ls_value_unknown(void)
{
    return (struct ls_value){.stride = 1};
}

static inline bool ls_value_is_constant(const struct ls_value *value)
{
    return value->kind == LS_VALUE_NUMBER && !value->stride;
}

/* The greatest number that surely divides a value; 1 unless it is a number. */
uint64_t ls_value_divisor(const struct ls_value *value);
/* `base` + `index` * `scale`. */
struct ls_value ls_value_add(struct ls_value base, struct ls_value index, int64_t scale);

/*
 * Compilers fold the constant of `items[i - 1]` or `items[n - i]` into the offset, which may then
 * lie in another array. So a pointer that does not step upwards from an array's first element may
 * be in any array that fits its stride.
 */
bool ls_value_may_be_folded(const struct ls_value *pointer);
/* How many arrays that lie apart in an object a stride can step through. 2 stands for any more. */
unsigned ls_type_count_arrays(const struct ls_type *type, uint32_t stride);

/*
 * Brings a pointer's offset within its object, and its stride to the size of the elements that it
 * steps over. False if no member is sure: it points outside, or not just one array explains the
 * stride.
 */
bool ls_value_settle(struct ls_value *pointer);
/* The pointer that an object holds at a settled place, or nullptr. `name` may get its member's. */
const struct ls_type *ls_value_pointer_at(const struct ls_value *place, const char **name);

/* What holds of both. A difference that comes `around_loop` is a step through an array. */
struct ls_value ls_value_join(struct ls_value old, struct ls_value arriving, bool around_loop);
/* Adds a variable's claim, a pointer, to what is known. The outermost object wins. */
struct ls_value ls_value_refine(struct ls_value known, struct ls_value claim);
/* Whether an object of type `inner` is part of `outer` at `offset`. */
bool ls_type_holds(const struct ls_type *outer, uint64_t offset, const struct ls_type *inner);
