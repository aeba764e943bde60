/*
 * Compiled, never run. A comment with an arrow gives what its line touches, and perhaps "by" what.
 * "only" lists all that the line may be said to touch, perhaps "besides" a variable's own
 * slot on the stack.
 */
#include <stdatomic.h>
#include <stddef.h>

struct stats {
    volatile long hits;
    volatile long misses;
};

struct shard {
    long key;
    struct stats stats;
    atomic_long users;
    volatile int buckets[10];
};

struct worker {
    int id;
    long rounds;
    volatile long *counters;
    struct shard *shards;
    struct worker *next;
    volatile long done;
};

struct ring {
    volatile long head;
    volatile long items[];
};

struct padded {
    _Alignas(64) volatile long first;
    volatile long second;
};

struct shard *table;
volatile long *totals;
struct worker workers[4];

__attribute__((weak)) void escape(void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

__attribute__((noinline)) struct shard *find(long key)
{
    return &table[key];
}

static inline void count_miss(struct stats *stats)
{
    stats->misses++; // -> struct shard.stats.misses | struct stats.misses
}

void *cast_argument(void *arg)
{
    struct worker *self = arg;
    for (long i = 0; i < self->rounds; i++)
        self->done++; // -> struct worker.done by *self
    return NULL;
}

void *cast_then_call(void *arg)
{
    struct worker *self = arg;
    for (int i = 0; i < 1000; i++) {
        escape(NULL);
        self->done = i; // -> struct worker.done
    }
    return NULL;
}

void *cast_and_used_once(void *arg)
{
    struct stats *stats = arg;
    volatile long *mine = &stats->misses;
    for (int i = 0; i < 1000; i++)
        *mine += 1; // -> struct stats.misses
    return NULL;
}

void *scalars(void *arg)
{
    struct worker *self = arg;
    for (long i = 0; i < 1000; i++)
        self->counters[self->id]++; // -> long by *counters
    return NULL;
}

void *global_pointer(void *arg)
{
    long id = (long)arg;
    for (long i = 0; i < 1000; i++)
        totals[id]++; // -> long by *totals
    return NULL;
}

void *hoisted(void *arg)
{
    struct worker *self = arg;
    struct shard *mine = &self->shards[self->id];
    for (long i = 0; i < self->rounds; i++) {
        mine->stats.hits++; // -> struct shard.stats.hits
        count_miss(&mine->stats);
    }
    return NULL;
}

void through_global_array(int id)
{
    workers[id].shards[id].stats.hits = 1; // -> struct shard.stats.hits by *shards
}

void indexed(int id, unsigned bucket)
{
    table[id].stats.misses = 1;         // -> struct shard.stats.misses by *table
    table[id].buckets[bucket % 10] = 2; // -> struct shard.buckets[]
    table[id & 7].users = 3;            // -> struct shard.users
}

void stepped(struct shard *shards, long count)
{
    for (long i = 0; i < count; i++)
        shards[i].stats.misses = 0; // -> struct shard.stats.misses
}

void inner_array(struct shard *shard, int count)
{
    for (int i = 0; i < count; i++)
        shard->buckets[i] = i; // -> struct shard.buckets[]
}

void chased(struct worker *first)
{
    for (struct worker *at = first; at; at = at->next)
        at->next->done = 1; // -> struct worker.done
}

void returned(long key)
{
    find(key)->stats.hits = 1; // -> struct shard.stats.hits
}

void flexible(struct ring *ring, long at)
{
    ring->items[at & 255] = 1; // -> struct ring.items[]
    ring->items[5] = 1;        // -> struct ring.items[]
    ring->head = at;           // -> struct ring.head
}

void on_the_stack(int bucket)
{
    struct shard local;
    escape(&local);
    local.stats.misses = 1;    // -> struct shard.stats.misses by local
    local.buckets[bucket] = 2; // -> struct shard.buckets[] by local
    escape(&local);
}

void on_an_aligned_stack(void)
{
    struct padded local;
    escape(&local);
    local.second = 1; // -> struct padded.second
    escape(&local);
}

__attribute__((weak)) void take_eight(long a, long b, long c, long d, long e, long f, long g,
                                      long h)
{
    totals[0] = a + b + c + d + e + f + g + h;
}

void while_pushing(void)
{
    struct shard local = {0};
    escape(&local);
    take_eight(0, 0, 0, 0, 0, 0, local.key, 7); // only struct shard.key
    escape(&local);
}

void switched(struct worker *self, const volatile int *codes)
{
    for (;;) {
        switch (*codes) {
        case 0:
            self->shards->stats.hits = 5; // -> struct shard.stats.hits
            break;
        case 1:
            escape(self);
            break;
        case 2:
            self->id = 1;
            break;
        case 3:
            self->rounds = 7;
            break;
        case 4:
            self->next = NULL;
            break;
        case 5:
            return;
        default:
            self->done = 2; // -> struct worker.done
        }
    }
}

void disputed(void *memory)
{
    struct stats *stats = memory;
    struct worker *worker = memory;
    escape(stats);
    worker->rounds = 1; // only struct worker.rounds | struct worker * besides memory
    escape(stats);
}

void untyped(void *memory, char *bytes)
{
    *(volatile long *)memory = 1;      // only void *
    *(volatile long *)(bytes + 8) = 2; // only char *
}

void outside(struct stats *stats, long distance)
{
    ((volatile long *)stats)[2] = 1;                  // only struct stats *
    ((volatile long *)stats)[-1] = 1;                 // only struct stats *
    *(volatile long *)((char *)stats + distance) = 1; // only struct stats * | long
}

void either_member(struct stats *stats, int which)
{
    ((volatile long *)stats)[which] = 1; // only struct stats * | int
}

static inline void prepare(int number)
{
    long mask[16] = {number};
    escape(mask);
}

void *cast_after_a_call(void *argument)
{
    prepare(1);
    struct shard *shard = argument;
    for (long i = 0; i < 30000000; i++)
        shard->stats.hits++; // -> struct shard.stats.hits
    return NULL;
}

void *cast_to_either(void *argument)
{
    prepare(1);
    struct stats *stats = argument;
    struct ring *ring = argument;
    (void)stats;
    for (long i = 0; i < 30000000; i++)
        ring->head = i; // only struct ring.head | struct ring * | long
    return NULL;
}

struct twins {
    volatile long before[8];
    volatile long items[8];
};

struct lists {
    struct stats *stats[4];
    struct worker *all[4];
};

void folded_index(struct twins *twins, long i)
{
    twins->items[i - 1] = 1; // only struct twins.items[] | struct twins * | long
    twins->items[i - 5] = 2; // only struct twins.items[] | struct twins * | long
    twins->before[i] = 3;    // -> struct twins.before[]
    twins->items[i] = 4;     // -> struct twins.items[]
}

void folded_index_of_pointers(struct lists *l, long i)
{
    l->all[i - 1]->id = 5; // only struct worker.id | struct lists.all[] | struct lists * | long
}

void folded_index_of_locals(long i)
{
    volatile long first[8];
    volatile unsigned long second[8];
    escape((void *)first);
    escape((void *)second);
    first[i - 1] = 1;  // only long[8][] | long
    second[i - 1] = 2; // only long unsigned int[8][] | unsigned long[8][] | long
}

struct wide_twins {
    volatile long low[300];
    volatile long high[300];
};

struct row {
    volatile long cells[8];
};

struct rows {
    struct row upper;
    struct row lower;
};

struct lone {
    long count;
    volatile long items[300];
};

void folded_far(struct wide_twins *w, struct rows *rows, struct lone *lone, long i)
{
    w->high[i - 200] = 1;         // only struct wide_twins.high[] | struct wide_twins * | long
    w->low[i + 400] = 2;          // only struct wide_twins.low[] | struct wide_twins * | long
    rows->lower.cells[i - 1] = 3; // only struct rows.lower.cells[] | struct rows * | long
    lone->items[i + 200] = 4;     // -> struct lone.items[]
}

void folded_from_the_end(struct wide_twins *w, long i)
{
    w->low[300 - i] = 1; // only struct wide_twins.low[] | struct wide_twins * | long
}

void folded_far_in_locals(long i)
{
    volatile long one[300];
    volatile double two[300];
    escape((void *)one);
    escape((void *)two);
    one[i - 200] = 1; // only long[300][] | long
    one[i + 400] = 2; // only long[300][] | long
    two[i - 200] = 0; // only double[300][] | long
    two[i + 400] = 0; // only double[300][] | long
}

struct stats *all_stats[300];
struct worker *all_workers[300];

void folded_far_in_globals(long i)
{
    all_workers[i - 200]->id = 1; // only struct worker.id | struct worker *[300][] | long
    all_workers[i + 400]->id = 2; // only struct worker.id | struct worker *[300][] | long
}

int main(void)
{
    return 0;
}
