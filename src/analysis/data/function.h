/* What DWARF says about the function that is being followed, in terms of values. */
#pragma once

#include "analysis/data/value.h"
#include "isa/flow_graph.h"
#include "symbols/locals.h"

static_assert((unsigned)LS_CALL_FRAME == LS_REGISTERS, "the call frame follows the registers");

/* A variable's claim on a register, just before an instruction. */
struct ls_seed {
    struct ls_value claim;
    uint32_t next; /* 1 + the index of the instruction's next seed, or 0 */
    uint8_t target;
};

struct ls_function {
    struct ls_module *module;
    struct ls_debug_info *info;
    unsigned worker;
    enum ls_isa isa;
    uint32_t entry; /* an instruction */
    struct ls_flow_graph graph;
    LS_VECTOR(struct ls_local) in_memory;
    LS_VECTOR(struct ls_seed) seeds;
    uint32_t *first_seeds; /* for each instruction, like ls_seed.next */
    uint64_t resting_top;  /* the stack pointer in the function's body, from the call frame; or 0 */
    int64_t work_left;     /* when it runs out, no more operands get a type */
};

/* The caller sets the first three members. False if the function cannot be followed. */
[[nodiscard]] bool ls_function_load(struct ls_function *function, Dwarf_Die *entry,
                                    const struct ls_machine_code *code);
void ls_function_free(struct ls_function *function);

/* The value that is loaded from a place, which is a pointer into a typed object. */
struct ls_value ls_function_fetch(const struct ls_function *function, struct ls_value place);
/* What a direct call returns. */
struct ls_value ls_function_result(const struct ls_function *function, uint64_t callee);
/* An address as a pointer into the global that lies there. */
struct ls_value ls_function_global(const struct ls_function *function, struct ls_value address);
/* The same for a local. `bases` has the registers at `ip` and the call frame, bar `unsure_base`. */
struct ls_value ls_function_local(struct ls_function *function, struct ls_value address,
                                  uint64_t ip, const struct ls_value *bases, uint8_t unsure_base);
/* Whether, besides the local that a pointer is in, another has an array that fits its stride. */
bool ls_function_has_other_array(struct ls_function *function, const struct ls_value *pointer,
                                 uint64_t ip);
