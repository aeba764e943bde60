/* Binary search. */
#pragma once

#include <stddef.h>

/*
 * For how many values of `index`, from 0 to count - 1, the condition holds. Those must come first.
 */
#define LS_COUNT_WHILE(index, count, condition)                                                    \
    __extension__({                                                                                \
        size_t low_ = 0;                                                                           \
        for (size_t high_ = (count); low_ < high_;) {                                              \
            size_t index = (low_ + high_) / 2;                                                     \
            if (condition)                                                                         \
                low_ = (index) + 1;                                                                \
            else                                                                                   \
                high_ = (index);                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })
