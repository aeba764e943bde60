/*
 * How to get from the registers of a timer sample at one code address to the access that it waited
 * for. An interrupt is taken once the slow instruction has retired, so that access lies just before
 * the sampled instruction, on one of the paths that lead there.
 */
#pragma once

#include "base/arena.h"
#include "decode/timer/graphs.h"
#include "decode/timer/path.h"
#include "decode/unresolved.h"

/* What lies on one path. */
struct ls_outcome {
    const struct ls_sum_form *steps;
    const struct ls_condition *guards;
    uint8_t step_count;
    uint8_t guard_count;
    uint8_t unresolved; /* enum ls_unresolved; the rest is for LS_RESOLVED */
    uint8_t address_slot;
    uint16_t width;
    bool reads;
    bool writes;
    bool atomic;
    /* The same access also lies straight ahead, so it stands even if a loop has only just begun. */
    bool recurs;
    uint64_t instruction; /* its link-time address */
};

struct ls_recipe {
    const struct ls_outcome *outcomes;
    uint8_t count;
    uint8_t unresolved; /* when there are no outcomes: why no sample here can be resolved */
    uint64_t needed;    /* a bit for each register that it reads */
};

/* `recorded` has a bit for each register that samples hold. The recipe lives in the arena. */
[[nodiscard]] struct ls_error *ls_recipe_make(const struct ls_machine_code *code,
                                              struct ls_graphs *graphs, uint64_t address,
                                              uint64_t recorded, struct ls_arena *arena,
                                              struct ls_recipe *recipe);

struct ls_resolution {
    const struct ls_outcome *access; /* nullptr if unresolved */
    uint64_t address;
    enum ls_unresolved unresolved;
};

/* `slots` starts with the needed registers. `bias` is run-time less link-time addresses. */
struct ls_resolution ls_recipe_follow(const struct ls_recipe *recipe, uint64_t slots[LS_SLOTS],
                                      uint64_t bias);
