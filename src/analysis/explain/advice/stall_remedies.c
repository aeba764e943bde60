/* What helps against each kind of stall. */
#include "analysis/explain/advice/adviser.h"

#include <inttypes.h>

enum {
    SPARSE_USE = 4, /* a struct is worth splitting when it is this many times what is read of it */
};

static const struct ls_object *object_of(const struct ls_adviser *adviser)
{
    static const struct ls_object unknown;
    return adviser->finding->objects.count ? adviser->finding->objects.items : &unknown;
}

static void advise_dram(struct ls_adviser *adviser)
{
    static const char *const prefetches[LS_DIALECTS] = {
        [LS_DIALECT_C] = "__builtin_prefetch",
        [LS_DIALECT_CPP] = "__builtin_prefetch",
        [LS_DIALECT_RUST] = "a prefetch intrinsic from core::arch",
        [LS_DIALECT_KERNEL] = "prefetch()",
    };
    LS_SAY(adviser,
           "Visit this data in address order, or in blocks that fit the cache. Where an address is "
           "known early, fetch it ahead with %s. ",
           prefetches[adviser->dialect]);
    const struct ls_type *type = object_of(adviser)->type;
    while (type && type->kind == LS_TYPE_ARRAY)
        type = type->element;
    uint64_t used = 0;
    LS_FOR_EACH(part, &adviser->finding->parts)
        used += part->size;
    if (type && ls_type_is_editable(type) && used && used * SPARSE_USE <= type->size)
        LS_SAY(adviser,
               "The loads that stall read %" PRIu64 " of the %" PRIu64 " bytes of `%s`: keep those "
               "members in an array of their own. ",
               used, type->size, type->name);
}

static void advise_numa(struct ls_adviser *adviser)
{
    if (adviser->dialect == LS_DIALECT_KERNEL)
        LS_SAY(adviser, "Allocate it on the node that uses it, with kmalloc_node(), or keep a copy "
                        "on each node. ");
    else
        LS_SAY(adviser, "A page lives on the node that first writes it: let the thread that uses "
                        "this data initialise it, and pin that thread to its node. If all nodes "
                        "use it, keep a copy on each, or run under `numactl --interleave=all`. ");
}

static void advise_tlb(struct ls_adviser *adviser)
{
    enum ls_storage storage = object_of(adviser)->storage;
    if (adviser->dialect == LS_DIALECT_KERNEL)
        LS_SAY(adviser, "If it comes from vmalloc(), use vmalloc_huge(). ");
    else if (storage == LS_STORAGE_SHARED || storage == LS_STORAGE_FILE)
        LS_SAY(adviser, "Put it on huge pages: map it with MAP_HUGETLB, or from hugetlbfs. ");
    else
        LS_SAY(adviser, "Put it on huge pages: align it to their size, and call "
                        "madvise(MADV_HUGEPAGE) on it before its first use. ");
    LS_SAY(adviser, "Or keep what is used together on the same pages. ");
}

static void advise_split(struct ls_adviser *adviser)
{
    const struct ls_part *worst = nullptr;
    bool locked = false;
    LS_FOR_EACH(part, &adviser->finding->parts) {
        bool atomic = ls_part_is_atomic(part);
        if (!worst || atomic > locked ||
            (atomic == locked && part->cost.weight > worst->cost.weight))
            worst = part;
        locked |= atomic;
    }
    if (locked)
        LS_SAY(adviser, "An atomic access across two lines is a split lock, which can stall every "
                        "core: fix this first. ");
    if (worst && worst->full_name)
        LS_SAY(adviser, "Align `%s`", worst->full_name);
    else
        LS_SAY(adviser, "Align this data");
    LS_SAY(adviser,
           " to the size of the access, so that none crosses a %u-byte line. Look for %s, a cast "
           "from a byte buffer, or vector code on a buffer that is not aligned. ",
           adviser->line_size,
           adviser->dialect == LS_DIALECT_RUST ? "#[repr(packed)]" : "a packed struct");
}

static void advise_aborts(struct ls_adviser *adviser)
{
    static const struct {
        const char *cause;
        const char *remedy;
    } texts[LS_ABORT_CAUSES] = {
        [LS_ABORT_CONFLICT] = {"conflicts with other threads",
                               "Shorten the transaction, and move counters and other data that "
                               "many threads write out of it, onto lines of their own."},
        [LS_ABORT_CAPACITY] = {"overflows of the cache",
                               "Touch fewer lines in each transaction, or take the lock at once."},
        [LS_ABORT_EXPLICIT] = {"aborts that the program asked for",
                               "That mostly means that the lock was held: wait until it is free "
                               "before trying again."},
        [LS_ABORT_INSTRUCTION] = {"instructions that a transaction does not allow",
                                  "Move system calls, I/O and first touches of pages out of it."},
        [LS_ABORT_OTHER] = {"interrupts and causes that were not recorded",
                            "Shorten the transaction, or take the lock at once."},
    };
    const struct ls_cost *aborts = adviser->finding->aborts;
    size_t worst = LS_ABORT_OTHER;
    for (size_t cause = 0; cause < LS_ABORT_CAUSES; cause++)
        if (aborts[cause].weight > aborts[worst].weight)
            worst = cause;
    LS_SAY(adviser, "The main cause is %s (%" PRIu64 " of %" PRIu64 " aborts). %s ",
           texts[worst].cause, aborts[worst].samples, adviser->finding->cost.samples,
           texts[worst].remedy);
}

void ls_advise_stalls(struct ls_adviser *adviser)
{
    static void (*const by_kind[])(struct ls_adviser *) = {
        [LS_DRAM_STALLS] = advise_dram,  [LS_NUMA_STALLS] = advise_numa,
        [LS_TLB_STALLS] = advise_tlb,    [LS_SPLIT_ACCESSES] = advise_split,
        [LS_TSX_ABORTS] = advise_aborts,
    };
    by_kind[adviser->finding->kind](adviser);
}
