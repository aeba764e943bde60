/* Which table the accesses of each channel go to. */
#pragma once

#include "analysis/report/state.h"

struct ls_route {
    const struct ls_channel *channel;
    struct ls_sheet *sheet; /* nullptr for nowhere */
    uint8_t member;
    bool weightless; /* its abort costs would stand among latencies */
    bool to_targets; /* its keys take a branch's target for the address */
};

struct ls_routes {
    struct ls_route *of_event;
    LS_VECTOR(struct ls_route) of_trace; /* those to targets come last */
    bool mixes_weights;                  /* some route is weightless */
    /*
     * A trace's access belongs to many groups, each with a table. It is counted just once, in the
     * blend, whose rows have ls_plan.groups in their keys.
     */
    struct ls_sheet blend;
    uint16_t blended; /* the groups that go that way */
};

[[nodiscard]] struct ls_error *ls_routes_make(struct ls_report_state *state,
                                              struct ls_routes *routes);
void ls_routes_free(struct ls_routes *routes);

/* Clears the weights of the accesses whose route is weightless. */
void ls_routes_drop_weights(const struct ls_routes *routes, struct ls_batch *batch);

/* Adds each row of a worker's blend to its rows for each of the groups, and empties the blend. */
[[nodiscard]] struct ls_error *ls_routes_pour(const struct ls_routes *routes, unsigned worker);
/* The same for all workers, once they are done. */
[[nodiscard]] struct ls_error *ls_routes_finish(struct ls_routes *routes);
