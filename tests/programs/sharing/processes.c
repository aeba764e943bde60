/*
 * Two processes count in one shared mapping.
 *
 * Answer: false-sharing scoreboard.accepted scoreboard.closed
 */
#include <stdatomic.h>
#include <sys/mman.h>

#include "workers.h"

struct scoreboard {
    atomic_long accepted;
    atomic_long closed;
};

static void accept_clients(void *argument)
{
    struct scoreboard *board = argument;
    while (running())
        board->accepted++;
}

static void close_clients(void *argument)
{
    struct scoreboard *board = argument;
    while (running())
        board->closed++;
}

int main(void)
{
    struct scoreboard *board =
        mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return 1;
    run_processes(accept_clients, close_clients, board);
    return 0;
}
