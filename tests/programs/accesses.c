/*
 * Repeats one kind of work, named by its argument, for tests/cli/timer_truth.py to trace.
 * Every round touches the same addresses, so one traced round lists them all.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
/* Makes the compiler store what it has, and assume that any memory has changed. */
#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum {
    COUNT = 128,
    LIFETIME_SECONDS = 300,
};

struct node {
    struct node *next;
    struct node *child[2];
    long key;
    short weight;
};

static struct {
    long total;
    int counts[16];
    short last;
    char flag;
    long shared;
} statistics;
static unsigned char input[COUNT];
static struct node *nodes;
static int *integers;
static double *reals;
static char *text;

static void globals(void)
{
    for (int i = 0; i < COUNT; i++) {
        statistics.total += input[i];
        statistics.counts[input[i] % 16]++;
        statistics.last = (short)i;
        statistics.flag ^= 1;
        __atomic_fetch_add(&statistics.shared, 1, __ATOMIC_RELAXED);
        ESCAPE(&statistics);
    }
}

static void heap(void)
{
    for (int i = 0; i < COUNT; i++) {
        nodes[i].weight = (short)(nodes[input[i] % COUNT].key + integers[i]);
        reals[input[i]] = reals[(size_t)i * 3] / 2;
    }
}

static void chase(void)
{
    for (const struct node *node = nodes; node; node = node->next)
        statistics.total += node->key;
    for (int i = 0; i < COUNT / 4; i++) {
        const struct node *node = nodes;
        while (node && node->key != input[i])
            node = node->child[input[i] >> (node->key & 7) & 1];
        ESCAPE(node);
    }
}

KEEP static void add_arrays(int *restrict to, const int *restrict from, double *restrict scaled)
{
    for (int i = 0; i < COUNT * 2; i++)
        to[i] ^= from[i];
    for (int i = 0; i < COUNT * 2; i++)
        scaled[i] = from[i] * 0.5;
}

static void vectors(void)
{
    add_arrays(integers, integers + (size_t)COUNT * 2, reals);
}

static void strings(void)
{
    for (size_t i = 1; i < 16; i++) {
        char *to = text + 1024;
        char *from = text;
        size_t count = i;
        __asm__ volatile("rep movsb; movsq; lodsw"
                         : "+D"(to), "+S"(from), "+c"(count)
                         :
                         : "rax", "memory");
        count = i;
        __asm__ volatile("rep stosl; stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
        to = text + 1024;
        from = text;
        count = i + 4;
        __asm__ volatile("repe cmpsb; scasb"
                         : "+D"(to), "+S"(from), "+c"(count)
                         : "a"(0)
                         : "memory", "cc");
    }
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void library(void)
{
    for (size_t i = 0; i < 16; i++) {
        integers[i] = input[i];
        memcpy(text + 1024, text, input[i] * (size_t)3);
        ESCAPE(mempcpy(text + 1024, text, input[i] * (size_t)2));
        memset(text + 2048, 0, input[i]);
        statistics.total += (long)strlen(text + input[i]);
    }
    qsort(integers, 16, sizeof(*integers), compare);
    char line[64];
    snprintf(line, sizeof(line), "%d %.20s", integers[0], text);
}

/* Cases that fall through are reached both from the table and from the case above. */
static void switches(void)
{
    for (int i = 0; i < COUNT; i++) {
        switch (input[i] % 8) {
        case 0:
            integers[i] = i;
            __attribute__((fallthrough));
        case 1:
            statistics.counts[i % 16] = i;
            __attribute__((fallthrough));
        case 2:
            nodes[i].weight++;
            break;
        case 3:
            reals[i] = i;
            __attribute__((fallthrough));
        case 4:
            statistics.last = (short)i;
            break;
        case 5:
            text[i] = 'x';
            __attribute__((fallthrough));
        case 6:
            statistics.total++;
            break;
        default:
            break;
        }
    }
}

KEEP static long key_of(const struct node *node)
{
    return node->key;
}

KEEP static long weigh(struct node *node, long (*measure)(const struct node *), int depth)
{
    if (!node || !depth)
        return 0;
    long sum = weigh(node->child[0], measure, depth - 1) + measure(node);
    node->weight = (short)sum;
    return sum + weigh(node->child[1], measure, depth - 1);
}

static void calls(void)
{
    long (*volatile measure)(const struct node *) = key_of;
    statistics.total = weigh(nodes, measure, 6);
}

/* A store comes just before each loop's head, and before each place where two paths join. */
static void branches(void)
{
    for (int i = 0; i < COUNT; i++) {
        volatile int *slot = &integers[i];
        int left = input[i] % 4;
        *slot = left;
        do
            slot[left + 1] = i;
        while (left--);
        if (input[i] & 16)
            *(volatile double *)&reals[i] = 1;
        *slot = 0;
    }
}

static void set_up(void)
{
    nodes = calloc(COUNT, sizeof(*nodes));
    integers = calloc(1024, sizeof(*integers));
    reals = calloc(1024, sizeof(*reals));
    text = calloc(4096, 1);
    memset(text, 'x', 500);
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        seed = seed * 1664525 + 1013904223;
        input[i] = (unsigned char)(seed >> 24);
        nodes[i].key = input[i] / 2;
        nodes[i * 37 % COUNT].next = i + 1 < COUNT ? &nodes[(i + 1) * 37 % COUNT] : NULL;
        if (i)
            nodes[(i - 1) / 2].child[i % 2] = &nodes[i];
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*round)(void);
    } kinds[] = {
        {"globals", globals},   {"heap", heap},       {"chase", chase},
        {"vectors", vectors},   {"strings", strings}, {"library", library},
        {"switches", switches}, {"calls", calls},     {"branches", branches},
    };
    for (size_t i = 0; argc == 2 && i < sizeof(kinds) / sizeof(kinds[0]); i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        void (*volatile round)(void) = kinds[i].round;
        set_up();
        round();
        printf("%#jx\n", (uintmax_t)(uintptr_t)round);
        fflush(stdout);
        alarm(LIFETIME_SECONDS);
        raise(SIGTRAP);
        for (;;)
            round();
    }
    return EXIT_FAILURE;
}
