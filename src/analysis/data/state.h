/* The registers and stack slots at one point of a function, and what instructions do to them. */
#pragma once

#include "analysis/data/function.h"

enum {
    LS_MAX_SLOTS = 24,
};

/* Eight bytes of the frame. */
struct ls_slot {
    uint64_t offset;
    uint32_t area;
    struct ls_value value;
};

struct ls_state {
    struct ls_value registers[LS_CALL_FRAME + 1];
    unsigned slot_count;
    struct ls_slot slots[LS_MAX_SLOTS]; /* the oldest first */
};

void ls_state_enter(const struct ls_function *function, struct ls_state *state);
/* Forgets all but where the frame is, as at a landing pad. */
void ls_state_unwind(const struct ls_function *function, struct ls_state *state);
/* Keeps what also holds in `arriving`. `ip` is where they meet. True if anything changed. */
bool ls_state_join(struct ls_function *function, struct ls_state *state,
                   const struct ls_state *arriving, uint64_t ip, bool around_loop);

/* Takes in what the variables say just before an instruction, given by its index. */
void ls_state_seed(struct ls_function *function, struct ls_state *state, uint32_t index);
void ls_state_step(struct ls_function *function, struct ls_state *state, uint32_t index);
/* Where an operand lies: a pointer that is not yet settled, if its object is known. */
struct ls_value ls_state_place(struct ls_function *function, const struct ls_state *state,
                               uint32_t index, const struct ls_memory_operand *operand);
