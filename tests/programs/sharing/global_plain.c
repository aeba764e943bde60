/*
 * Two threads add to plain members of one global.
 *
 * Answer: false-sharing traffic.sent traffic.received
 */
#include "workers.h"

struct traffic {
    long sent;
    long received;
};

struct traffic traffic;

static void transmit(void *unused)
{
    (void)unused;
    while (running())
        traffic.sent += 1500;
}

static void receive(void *unused)
{
    (void)unused;
    while (running())
        traffic.received += 576;
}

int main(void)
{
    run_threads(transmit, NULL, receive, NULL);
    return 0;
}
