/* Growable arrays. A zeroed vector is empty. Growing moves the items. */
#pragma once

#include "base/util.h"

#include <string.h>

#define LS_VECTOR(type)                                                                            \
    struct {                                                                                       \
        typeof(type) *items;                                                                       \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `extra` more items. False when memory runs out. */
#define LS_RESERVE(vector, extra)                                                                  \
    ((vector)->capacity - (vector)->count >= (size_t)(extra) ||                                    \
     ls_vector_grow(&(vector)->items, &(vector)->capacity, (vector)->count, (extra),               \
                    sizeof(*(vector)->items)))

/* Appends a value, which may be a compound literal. False when memory runs out. */
#define LS_PUSH(vector, ...)                                                                       \
    (LS_RESERVE(vector, 1) &&                                                                      \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

/* Appends all the items of another vector. False when memory runs out. */
#define LS_APPEND(vector, other)                                                                   \
    (!(other)->count || (LS_RESERVE(vector, (other)->count) &&                                     \
                         (memcpy((vector)->items + (vector)->count, (other)->items,                \
                                 (other)->count * sizeof(*(vector)->items)),                       \
                          (vector)->count += (other)->count, true)))

/* Declares `item` as a pointer to each item in turn. */
#define LS_FOR_EACH(item, vector)                                                                  \
    for (typeof(*(vector)->items) *(item) = (vector)->items;                                       \
         (item) && (item) != (vector)->items + (vector)->count; (item)++)

#define LS_SORT(vector, compare)                                                                   \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)  \
                     : (void)0)

bool ls_vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);
/* Frees any vector and leaves it empty. Fits LS_AUTO. */
void ls_vector_free(void *vector);
