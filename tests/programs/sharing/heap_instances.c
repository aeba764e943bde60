/*
 * A receiving and a sending thread serve the same few connections, each a separate allocation.
 *
 * Answer: false-sharing connection.bytes_in connection.bytes_out
 */
#include <stdatomic.h>

#include "workers.h"

enum {
    CONNECTIONS = 4,
};

struct connection {
    atomic_long bytes_in;
    atomic_long bytes_out;
    char peer[240];
};

static void receive(void *argument)
{
    struct connection **table = argument;
    for (unsigned i = 0; running(); i++) {
        struct connection *connection = table[i % CONNECTIONS];
        connection->bytes_in += 512;
    }
}

static void transmit(void *argument)
{
    struct connection **table = argument;
    for (unsigned i = 0; running(); i++) {
        struct connection *connection = table[i % CONNECTIONS];
        connection->bytes_out += 512;
    }
}

int main(void)
{
    struct connection *table[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++) {
        table[i] = malloc(sizeof(struct connection));
        *table[i] = (struct connection){0};
    }
    run_threads(receive, table, transmit, table);
    for (int i = 0; i < CONNECTIONS; i++)
        free(table[i]);
    return 0;
}
