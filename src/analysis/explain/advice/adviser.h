/* What the writers of advice share. Each sentence that they add ends in a space. */
#pragma once

#include "analysis/explain/advice/layout.h"
#include "analysis/explain/finding.h"

enum ls_dialect {
    LS_DIALECT_C,
    LS_DIALECT_CPP,
    LS_DIALECT_RUST,
    LS_DIALECT_KERNEL,
    LS_DIALECTS,
};

struct ls_adviser {
    struct ls_finding *finding;
    struct ls_arena *arena;
    enum ls_dialect dialect;
    unsigned line_size;
    unsigned alignment;     /* the line size, or twice that to part adjacent lines */
    const char *specifier;  /* asks for that alignment, as "alignas(64)" does */
    const unsigned *groups; /* for each of the finding's parts; see layout.h */
    struct ls_text text;
    struct ls_advice *last_change; /* nullptr until there is one */
};

#define LS_SAY(adviser, ...) ls_text_printf(&(adviser)->text, __VA_ARGS__)

/* adviser.c */

/* Records a change, and yields it to be filled in. nullptr when memory runs out. */
struct ls_advice *ls_adviser_change(struct ls_adviser *adviser, enum ls_remedy remedy,
                                    const char *subject, size_t placements);
/* Appends "", ", " or " and ", to go before an item of a list. */
void ls_say_separator(struct ls_adviser *adviser, size_t index, size_t count);
/* Appends "`struct queue` (queue.h:12)". */
void ls_say_type(struct ls_adviser *adviser, const struct ls_type *type);
void ls_say_growth(struct ls_adviser *adviser, const char *what, const struct ls_advice *change,
                   bool is_exact);
/* Says how to get an object that is aligned as its type asks, where that takes any care. */
void ls_say_allocation(struct ls_adviser *adviser, const struct ls_object *object);
/* A struct whose definition is the program's to change. */
bool ls_type_is_editable(const struct ls_type *type);

/* groups.c */

/* Threads, counted as far as "several". Equal sets have equal signatures. */
struct ls_crowd {
    unsigned count;
    uint64_t signature;
};

struct ls_crowd ls_writers_of(const struct ls_part *part);
struct ls_crowd ls_users_of(const struct ls_part *part);
bool ls_part_is_atomic(const struct ls_part *part);
/* Fills in a group for each part. False when memory runs out. */
bool ls_group_parts(const struct ls_finding *finding, unsigned *groups);

/* members.c */

/* Adds nothing if no change to a type will help. */
[[nodiscard]] struct ls_error *ls_advise_members(struct ls_adviser *adviser, size_t object);
/* Aligns a whole struct. `what` stands for an instance of it, as "Each element" does. */
[[nodiscard]] struct ls_error *ls_advise_whole_type(struct ls_adviser *adviser,
                                                    const struct ls_type *type,
                                                    enum ls_remedy remedy, const char *what);

[[nodiscard]] struct ls_error *ls_advise_false_sharing(struct ls_adviser *adviser);
void ls_advise_true_sharing(struct ls_adviser *adviser);
void ls_advise_stalls(struct ls_adviser *adviser);
