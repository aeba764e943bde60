/*
 * Tells true from false sharing by the bytes that each thread uses. Every access that takes part
 * votes, and a finding is mixed when both kinds get a fair share of the votes.
 */
#include "analysis/explain/sharing/stages.h"

enum {
    MASK_BITS = 7,     /* a mask has 128 bits, so in a longer line each stands for several bytes */
    MINOR_WRITES = 20, /* times fewer than at the busiest spot are strays */
    MINOR_READS = 32,
    WELL_SAMPLED = 32, /* a thread with so many samples does not use what it was not seen to */
    LEAST_SLOT_WRITES = 8,
    LEAST_TELLING_SNOOPS = 10,
    MIXED_SHARE = 10,
    TRUE_PART_SHARE = 3,
};

__extension__ typedef unsigned __int128 byte_mask;

/* A thread's accesses at one offset of a line. */
struct spot {
    struct ls_use *uses;
    size_t use_count;
    uint32_t thread;
    uint64_t reads;
    uint64_t writes;
    byte_mask bytes;
    bool is_lock;
    bool is_slot; /* the same code writes other bytes for another thread */
};

typedef LS_VECTOR(struct spot) spot_list;

struct line_bytes {
    byte_mask shared; /* used by several threads, and written */
    byte_mask locks;  /* of those */
};

/* With no width, the access is taken to cover its member, or else one byte. */
static byte_mask bytes_of(const struct ls_use *use, unsigned line_bits)
{
    const struct ls_label *label = use->tally.label;
    int64_t from = use->offset, to = from + LS_MAX(use->tally.touch.width, 1);
    if (label->size && (!use->tally.touch.width || label->is_lock)) {
        int64_t start = from - (int64_t)LS_MIN(label->datum.offset - label->offset, UINT16_MAX);
        to = LS_MAX(to, start + (int64_t)LS_MIN(label->size, UINT16_MAX));
        from = LS_MAX(start, 0);
    }
    unsigned shift = line_bits > MASK_BITS ? line_bits - MASK_BITS : 0;
    int64_t last = (LS_MIN(to, (int64_t)LS_BIT(line_bits)) - 1) >> shift;
    return (((byte_mask)2 << last) - 1) & ~(((byte_mask)1 << (from >> shift)) - 1);
}

/* If no write was sampled, those who got a HITM are taken to be the writers. */
static struct ls_error *list_spots(const struct ls_line *line, unsigned line_bits, spot_list *spots)
{
    bool written = false;
    LS_FOR_EACH_USE(use, line)
    written |= use->live && use->tally.writes;
    LS_FOR_EACH_USE(use, line)
    {
        if (use == line->uses || use->thread != use[-1].thread || use->offset != use[-1].offset)
            LS_NEED(LS_PUSH(spots, (struct spot){.uses = use, .thread = use->thread}));
        struct spot *spot = &spots->items[spots->count - 1];
        spot->use_count++;
        if (!use->live)
            continue;
        const struct ls_tally *tally = &use->tally;
        spot->reads += tally->reads;
        spot->writes += written || use->sign != LS_SIGN_HITM ? tally->writes : use->all.samples;
        spot->bytes |= bytes_of(use, line_bits);
        spot->is_lock |= tally->label->is_lock || (tally->atomic && !tally->label->size);
    }
    return nullptr;
}

/* Loads and stores may be sampled at different rates, so a rare write is weighed among writes. */
static void drop_strays(spot_list *spots)
{
    uint64_t most_writes = 0, most = 0;
    LS_FOR_EACH(spot, spots) {
        most_writes = LS_MAX(most_writes, spot->writes);
        most = LS_MAX(most, LS_MAX(spot->reads, spot->writes));
    }
    size_t count = 0;
    LS_FOR_EACH(spot, spots) {
        if (spot->writes * MINOR_WRITES < most_writes)
            spot->writes = 0;
        bool suffers = false;
        LS_FOR_EACH_USE(use, spot)
        suffers |= use->sign >= LS_SIGN_PEER && use->all.samples > 1;
        if (spot->writes || suffers || (spot->reads && spot->reads * MINOR_READS >= most))
            spots->items[count++] = *spot;
        else if (spot->use_count == 1 && spot->reads == 1 && !spot->uses->tally.writes)
            spot->uses->live = false; /* one passing read does not make its data a party */
    }
    spots->count = count;
}

static struct line_bytes find_shared_bytes(const spot_list *spots)
{
    byte_mask earlier = 0, own = 0, twice = 0, written = 0, locks = 0;
    LS_FOR_EACH(spot, spots) {
        if (spot != spots->items && spot->thread != spot[-1].thread)
            earlier |= own;
        own |= spot->bytes;
        twice |= spot->bytes & earlier;
        written |= spot->writes ? spot->bytes : 0;
        locks |= spot->is_lock ? spot->bytes : 0;
    }
    return (struct line_bytes){twice & written, twice & written & locks};
}

static uint64_t private_writer(const struct spot *spot, struct line_bytes line)
{
    if (spot->bytes & line.shared || spot->writes < LEAST_SLOT_WRITES)
        return 0;
    const struct ls_use *busiest = spot->uses;
    LS_FOR_EACH_USE(use, spot)
    if (use->tally.writes > busiest->tally.writes)
        busiest = use;
    return busiest->tally.touch.ip;
}

/* Each thread's own slot needs no lock, so it is not what a lock beside it guards. */
static void find_slots(spot_list *spots, struct line_bytes line)
{
    LS_FOR_EACH(spot, spots) {
        uint64_t ip = line.locks ? private_writer(spot, line) : 0;
        for (struct spot *other = spots->items; ip && other < spot; other++)
            if (other->thread != spot->thread && private_writer(other, line) == ip)
                spot->is_slot = other->is_slot = true;
    }
}

/* What a holder of a contended lock touches beside it comes along with the lock, at no extra cost.
 */
static void cast_votes(struct spot *from, const struct spot *to, struct line_bytes line)
{
    byte_mask used = 0;
    uint64_t samples = 0;
    for (const struct spot *spot = from; spot < to; spot++) {
        used |= spot->bytes;
        samples += LS_MAX(spot->reads, spot->writes);
    }
    bool takes_lock = used & line.locks;
    bool others_share_too =
        samples >= WELL_SAMPLED && (line.locks ? line.locks : line.shared) & ~used;
    for (struct spot *spot = from; spot < to; spot++) {
        LS_FOR_EACH_USE(use, spot)
        {
            use->tally.truly_shared = use->live && spot->bytes & line.shared;
            use->tally.is_slot = spot->is_slot;
            use->votes_true =
                use->live && (use->tally.truly_shared || (takes_lock && !spot->is_slot));
            use->votes_false = use->live && (!use->votes_true || others_share_too);
        }
    }
}

struct ls_error *ls_vote_on_line(void *sharing, unsigned, struct ls_line *line)
{
    LS_AUTO(ls_vector_free) spot_list spots = {};
    LS_NEED(LS_RESERVE(&spots, line->use_count));
    LS_TRY(list_spots(line, ((const struct ls_sharing *)sharing)->line_bits, &spots));
    drop_strays(&spots);
    if (!spots.count || spots.items[0].thread == spots.items[spots.count - 1].thread)
        return nullptr;
    struct line_bytes bytes = find_shared_bytes(&spots);
    find_slots(&spots, bytes);
    for (size_t from = 0, to = 0; from < spots.count; from = to) {
        while (to < spots.count && spots.items[to].thread == spots.items[from].thread)
            to++;
        cast_votes(spots.items + from, spots.items + to, bytes);
    }
    return nullptr;
}

struct part_votes {
    uint64_t key;
    uint64_t shared;
    uint64_t all;
};

static struct part_votes *votes_of(struct ls_hash *parts, const struct ls_use *use)
{
    const struct ls_label *label = use->tally.label;
    return ls_hash_put(parts, &(uint64_t){label->size ? label->part_key : use->tally.touch.ip});
}

/*
 * On a sparse line, two threads are often caught on different members though both use both. So a
 * part is truly shared on all such lines or on none.
 */
static struct ls_error *settle_sparse(struct ls_line *const *lines, size_t count)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash parts = ls_hash_of(sizeof(uint64_t), sizeof(struct part_votes));
    for (int settling = 0; settling < 2; settling++) {
        for (size_t i = 0; i < count; i++) {
            if (lines[i]->samples >= LS_DENSE_SAMPLES)
                continue;
            LS_FOR_EACH_USE(use, lines[i])
            {
                if (!use->votes_true && !use->votes_false)
                    continue;
                struct part_votes *part = votes_of(&parts, use);
                LS_NEED(part);
                if (!settling) {
                    part->shared += use->votes_true ? use->all.samples : 0;
                    part->all += use->all.samples;
                    continue;
                }
                use->votes_true = part->shared * TRUE_PART_SHARE >= part->all;
                use->votes_false = !use->votes_true;
                use->tally.truly_shared &= use->votes_true;
            }
        }
    }
    return nullptr;
}

struct votes {
    struct ls_cost cost;
    uint64_t snoops;
};

static void add_vote(struct votes *votes, const struct ls_use *use)
{
    ls_cost_add(&votes->cost, (struct ls_cost){use->all.samples, use->tally.cost.weight});
    votes->snoops += use->sign >= LS_SIGN_PEER ? use->all.samples : 0;
}

static bool is_fair_share(uint64_t one, uint64_t other)
{
    return one > (one + other) / MIXED_SHARE;
}

static bool matters(struct votes one, struct votes other)
{
    return is_fair_share(one.cost.samples, other.cost.samples) ||
           is_fair_share(one.cost.weight, other.cost.weight) ||
           (one.snoops >= LEAST_TELLING_SNOOPS && is_fair_share(one.snoops, other.snoops));
}

struct ls_error *ls_sharing_kind(struct ls_line *const *lines, size_t count,
                                 enum ls_finding_kind *kind)
{
    LS_TRY(settle_sparse(lines, count));

    struct votes truly = {}, falsely = {};
    for (size_t i = 0; i < count; i++) {
        LS_FOR_EACH_USE(use, lines[i])
        {
            if (use->votes_true)
                add_vote(&truly, use);
            if (use->votes_false)
                add_vote(&falsely, use);
        }
    }
    /* Nothing but different bytes is evidence of false sharing. */
    *kind = LS_TRUE_SHARING;
    if (matters(falsely, truly))
        *kind = matters(truly, falsely) ? LS_MIXED_SHARING : LS_FALSE_SHARING;
    for (size_t i = 0; *kind == LS_FALSE_SHARING && i < count; i++)
        LS_FOR_EACH_USE(use, lines[i])
    use->tally.truly_shared = false;
    return nullptr;
}
