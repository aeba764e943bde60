/* Which of a finding's parts may share a line: those that the same threads write. */
#include "analysis/explain/advice/adviser.h"
#include "base/hash.h"

static uint64_t identity(const struct ls_accessor *accessor)
{
    uint64_t ids = (uint64_t)(uint32_t)accessor->pid << 32 | (uint32_t)accessor->tid;
    return ls_hash_mix(ls_hash_mix(1, ids), LS_MAX(accessor->thread_count, 1));
}

/* A thread may have several accessors, so the signature is made of the set's two extremes. */
static struct ls_crowd crowd_of(const struct ls_part *part, bool writers_only)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    bool summed = false;
    LS_FOR_EACH(accessor, &part->accessors) {
        if (writers_only && !accessor->writes)
            continue;
        least = LS_MIN(least, identity(accessor));
        most = LS_MAX(most, identity(accessor));
        summed |= accessor->thread_count > 1;
    }
    if (least > most)
        return (struct ls_crowd){};
    return (struct ls_crowd){summed || least != most ? 2 : 1, ls_hash_mix(least, most)};
}

struct ls_crowd ls_writers_of(const struct ls_part *part)
{
    return crowd_of(part, true);
}

struct ls_crowd ls_users_of(const struct ls_part *part)
{
    return crowd_of(part, false);
}

bool ls_part_is_atomic(const struct ls_part *part)
{
    LS_FOR_EACH(accessor, &part->accessors)
        if (accessor->atomic)
            return true;
    return false;
}

/* Parts with equal keys are one group. */
struct group {
    uint64_t writers;
    uint64_t distinction;
};

static struct group group_of_written(const struct ls_part *part, size_t index)
{
    struct ls_crowd writers = ls_writers_of(part);
    if (!part->truly_shared)
        return (struct group){writers.signature, 0};
    /* What one thread publishes to the same readers travels best in one line. */
    return (struct group){writers.signature,
                          writers.count == 1 ? ls_users_of(part).signature : index + 1};
}

bool ls_group_parts(const struct ls_finding *finding, unsigned *groups)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash known = ls_hash_of(sizeof(struct group), sizeof(struct group));
    const struct ls_part *parts = finding->parts.items;
    size_t count = finding->parts.count;
    for (size_t i = 0; i < count; i++) {
        groups[i] = LS_GROUP_COLD;
        if (!ls_writers_of(&parts[i]).count && !parts[i].truly_shared)
            continue;
        struct group key = group_of_written(&parts[i], i);
        const struct group *group = ls_hash_put(&known, &key);
        if (!group)
            return false;
        groups[i] = LS_GROUP_FIRST_OWNED + (unsigned)ls_hash_index(&known, group);
    }

    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        if (!groups[i]) {
            /* What only one writer reads can stay with that writer's own. */
            struct group key = {ls_users_of(&parts[i]).signature, 0};
            const struct group *own = ls_hash_find(&known, &key);
            groups[i] = own ? LS_GROUP_FIRST_OWNED + (unsigned)ls_hash_index(&known, own)
                            : LS_GROUP_READ_MOSTLY;
        }
        differ |= groups[i] != groups[0];
    }
    /* The capture has no stores, or the threads swap roles from one instance to the next. */
    for (size_t i = 0; i < count && !differ; i++)
        groups[i] = LS_GROUP_FIRST_OWNED + (unsigned)i;
    return true;
}
