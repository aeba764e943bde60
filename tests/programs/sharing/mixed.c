/*
 * Both threads add to a total, and each to a member of its own beside it.
 *
 * Answer: mixed-sharing votes.total votes.ayes votes.noes
 */
#include <stdatomic.h>

#include "workers.h"

struct votes {
    atomic_int total;
    atomic_int ayes;
    atomic_int noes;
};

alignas(16) struct votes votes;

static void agree(void *unused)
{
    (void)unused;
    while (running()) {
        votes.ayes++;
        votes.total++;
    }
}

static void object(void *unused)
{
    (void)unused;
    while (running()) {
        votes.noes++;
        votes.total++;
    }
}

int main(void)
{
    run_threads(agree, NULL, object, NULL);
    return 0;
}
