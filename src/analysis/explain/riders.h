/*
 * Another analysis's passes, which are made together with the two of an explanation. Their visitors
 * get whole batches, without auxiliary events, and must not change them.
 */
#pragma once

#include "analysis/session.h"

struct ls_riders {
    struct ls_pass first; /* with no located columns */
    /* Called between the passes, unless it is nullptr. The pass that it gives is always made. */
    struct ls_error *(*plan_second)(void *context, struct ls_pass *second);
    void *context;
};
