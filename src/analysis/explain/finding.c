#include "analysis/explain/finding.h"

static const struct {
    const char *name;
    const char *title;
} kinds[] = {
    [LS_FALSE_SHARING] = {"false-sharing", "False sharing"},
    [LS_TRUE_SHARING] = {"true-sharing", "True sharing"},
    [LS_MIXED_SHARING] = {"mixed-sharing", "True and false sharing"},
    [LS_ADJACENT_LINE_SHARING] = {"adjacent-line-sharing", "Adjacent-line sharing"},
    [LS_DRAM_STALLS] = {"dram", "DRAM stalls"},
    [LS_NUMA_STALLS] = {"numa", "Remote NUMA stalls"},
    [LS_TLB_STALLS] = {"tlb", "TLB misses"},
    [LS_SPLIT_ACCESSES] = {"split", "Split accesses"},
    [LS_TSX_ABORTS] = {"tsx-abort", "TSX aborts"},
};

void ls_finding_free(struct ls_finding *finding)
{
    LS_FOR_EACH(part, &finding->parts)
        ls_vector_free(&part->accessors);
    ls_vector_free(&finding->parts);
    ls_vector_free(&finding->objects);
    ls_vector_free(&finding->advice.layout);
}

void ls_findings_free(struct ls_findings *findings)
{
    LS_FOR_EACH(finding, &findings->list)
        ls_finding_free(finding);
    ls_vector_free(&findings->list);
    ls_arena_free(&findings->arena);
}

const char *ls_finding_kind_name(enum ls_finding_kind kind)
{
    return kinds[kind].name;
}

const char *ls_finding_kind_title(enum ls_finding_kind kind)
{
    return kinds[kind].title;
}

double ls_finding_share(const struct ls_finding *finding)
{
    uint64_t total = ls_cost_amount(finding->total, finding->unit);
    return total ? (double)ls_cost_amount(finding->cost, finding->unit) / (double)total : 0;
}
