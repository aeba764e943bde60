#include "base/vector.h"

#include <string.h>

bool ls_vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    size_t needed;
    if (ckd_add(&needed, count, extra))
        return false;
    size_t doubled = *capacity ? *capacity * 2 : 4;
    size_t wanted = LS_MAX(needed, doubled);

    void *block;
    memcpy(&block, items, sizeof(block));
    block = reallocarray(block, wanted, item_size);
    if (!block)
        return false;
    memcpy(items, &block, sizeof(block));
    *capacity = wanted;
    return true;
}

void ls_vector_free(void *vector)
{
    LS_VECTOR(char) any;
    memcpy(&any, vector, sizeof(any));
    free(any.items);
    memset(vector, 0, sizeof(any));
}
