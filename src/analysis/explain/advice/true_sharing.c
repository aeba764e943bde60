/* What helps when threads use the very same bytes, by the way in which they use them. */
#include "analysis/explain/advice/adviser.h"
#include "analysis/explain/describe.h"

/* What the C library updates atomically is a lock, even if nothing has a name. */
static bool is_lock(const struct ls_part *part)
{
    if (part->type && (part->type->is_lock || ls_speaks_of_lock(part->type->name)))
        return true;
    LS_FOR_EACH(accessor, &part->accessors)
        if (accessor->atomic &&
            (ls_speaks_of_lock(part->name ? part->name : part->full_name) ||
             ls_speaks_of_lock(accessor->site.function) || ls_is_c_library(accessor->site.file)))
            return true;
    return false;
}

/* Bytes with no name beside a lock are the rest of it, or what it guards. */
static bool goes_with_lock(const struct ls_finding *finding, const struct ls_part *part)
{
    LS_FOR_EACH(other, &finding->parts)
        if ((other == part || (!part->type && other->truly_shared)) && is_lock(other))
            return true;
    return false;
}

static void say_remedy(struct ls_adviser *adviser, const struct ls_part *part)
{
    static const char *const own_copies[LS_DIALECTS] = {
        [LS_DIALECT_C] = "each thread its own (a local, or _Thread_local)",
        [LS_DIALECT_CPP] = "each thread its own (a local, or thread_local)",
        [LS_DIALECT_RUST] = "each thread its own (a local, or thread_local!)",
        [LS_DIALECT_KERNEL] = "each CPU its own (percpu_counter, or DEFINE_PER_CPU)",
    };
    const char *own_copy = own_copies[adviser->dialect];
    if (goes_with_lock(adviser->finding, part))
        LS_SAY(adviser,
               "It is a lock: take it less often, by doing more work each time, or split it into "
               "several that each guard part of the data. If most holders only read, use %s. ",
               adviser->dialect == LS_DIALECT_KERNEL ? "RCU" : "a copy for each reader");
    else if (ls_writers_of(part).count == 1)
        LS_SAY(adviser, "One thread writes it and others read it: write it less often, in batches "
                        "or only when it changes, and let readers keep a copy that they seldom "
                        "refresh. ");
    else if (ls_part_is_atomic(part) && !part->full_name)
        LS_SAY(adviser,
               "It is updated atomically. If it is a lock, take it less often or split it. If it "
               "is a counter, give %s and add them up when the total is needed. ",
               own_copy);
    else if (ls_part_is_atomic(part))
        LS_SAY(adviser,
               "It is updated atomically. If it is a counter, give %s and add them up when the "
               "total is needed; otherwise update it in batches. ",
               own_copy);
    else
        LS_SAY(adviser, "Give %s and merge them later, or leave the updates to one thread. ",
               own_copy);
}

static bool tells_bytes(const struct ls_finding *finding)
{
    LS_FOR_EACH(part, &finding->parts)
        if (part->truly_shared || ls_writers_of(part).count)
            return true;
    return false;
}

void ls_advise_true_sharing(struct ls_adviser *adviser)
{
    if (!tells_bytes(adviser->finding)) {
        LS_SAY(adviser, "No write to the line was sampled, so this may be false sharing. Record "
                        "for longer, with stores and with all processes, to see the writer. ");
        return;
    }
    const struct ls_part *worst = nullptr;
    LS_FOR_EACH(part, &adviser->finding->parts)
        if (part->truly_shared && (!worst || part->cost.weight > worst->cost.weight))
            worst = part;
    if (worst && worst->full_name)
        LS_SAY(adviser, "Padding will not help `%s`: the threads use the same bytes. ",
               worst->full_name);
    else
        LS_SAY(adviser, "Padding will not help where the threads use the same bytes. ");
    say_remedy(adviser, worst ? worst : &(struct ls_part){});
}
