/* Units of time, in the nanoseconds that a capture counts. */
#pragma once

enum {
    LS_MICROSECOND = 1000,
    LS_MILLISECOND = 1000 * LS_MICROSECOND,
    LS_SECOND = 1000 * LS_MILLISECOND,
};
