/*
 * Data types, copied out of DWARF so that any thread may read them. Typedefs and qualifiers are
 * looked through. A type lasts as long as its module, and never changes.
 */
#pragma once

#include "base/text.h"
#include "symbols/source_line.h"

enum ls_type_kind {
    LS_TYPE_SCALAR,
    LS_TYPE_POINTER, /* or reference */
    LS_TYPE_STRUCT,  /* or class */
    LS_TYPE_UNION,
    LS_TYPE_ARRAY,
};

enum ls_language {
    LS_LANGUAGE_C,
    LS_LANGUAGE_CPP,
    LS_LANGUAGE_RUST,
    LS_LANGUAGE_OTHER,
};

struct ls_member {
    const char *name; /* nullptr for a base class, or an anonymous struct or union */
    const struct ls_type *type;
    uint64_t offset; /* this and the size cover all the bytes of a bit-field */
    uint64_t size;
    uint64_t alignment;
    uint16_t bit_offset; /* from `offset` */
    uint16_t bit_size;   /* 0 unless it is a bit-field */
    bool is_base;
    bool is_virtual; /* such bases come last, with no size if their place is not sure */
};

struct ls_type {
    enum ls_type_kind kind;
    enum ls_language language;
    const char *name; /* as a programmer would write it: "struct queue", "pool::Slot", "long[8]" */
    uint64_t size;    /* 0 when unknown */
    uint64_t alignment;
    /* An atomic or a lock: its inner members mean nothing to its user, so paths stop here. */
    bool is_opaque;
    bool is_lock;      /* or a condition variable, a semaphore or a barrier */
    bool is_anonymous; /* its name is made up, as in "struct {head, tail}" */
    uint8_t height;    /* the levels of parts within it, at most LS_MAX_TYPE_DEPTH */
    struct ls_source_line declared;
    const struct ls_member *members; /* by offset */
    size_t member_count;
    const struct ls_type *element; /* of an array */
    uint64_t element_count;        /* 0 when unknown */
    uint64_t pointee;              /* for ls_types_pointee; 0 for void */
};

enum {
    LS_MAX_TYPE_DEPTH = 64,
    LS_MAX_ALIGNMENT = 1 << 30,
};

/* Whether it has any of `width` bytes from `offset` on. A width of 0 counts as 1. */
bool ls_member_overlaps(const struct ls_member *member, uint64_t offset, unsigned width);

/* One step from an object to a part of it: a member, or else an element. */
struct ls_step {
    const struct ls_type *container;
    const struct ls_member *member;
    uint64_t index;
    const struct ls_type *type; /* of the part */
    uint64_t offset;            /* of the part, from the start of the whole object */
};

struct ls_path {
    struct ls_step steps[LS_MAX_TYPE_DEPTH];
    unsigned count;
};

/*
 * The way to the innermost part that surely holds the byte at `offset`. `width` is the access's, or
 * 0. It stops at padding, at an opaque type, and at a union that the width does not settle.
 */
void ls_type_path(const struct ls_type *type, uint64_t offset, unsigned width,
                  struct ls_path *path);
/* The same place in element 0 of each array on that way. */
uint64_t ls_type_in_first_elements(const struct ls_type *type, uint64_t offset, unsigned width);
/* Appends steps from `first` on, as in "[3].stats.hits", or "[].stats.hits" without `indices`. */
void ls_path_put(const struct ls_path *path, unsigned first, bool indices, struct ls_text *text);
/* Whether it ends in an array of unknown length, such as a flexible array member. */
bool ls_type_is_open_ended(const struct ls_type *type);
