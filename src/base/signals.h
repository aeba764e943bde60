/* Holds signals back while a temporary file has a name, so that none leaves it behind. */
#pragma once

#include <signal.h>
#include <stddef.h>

/* Returns what ls_release_signals needs. Both act on the calling thread, and keep errno. */
static inline sigset_t ls_hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static inline void ls_release_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, nullptr);
}
