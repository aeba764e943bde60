#include "capture/spool.h"

#include "base/pool.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    STAGES = 2, /* producing and writing */
};

struct relay {
    struct ls_spool *spool;
    struct ls_producer producer;
    pthread_mutex_t producing;
    pthread_mutex_t writing;
    atomic_bool ended;
};

static const char *spool_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static struct ls_error *open_spool(struct ls_spool *spool)
{
    if (spool->is_open)
        return nullptr;
    ls_auto_free char *path = nullptr;
    LS_NEED(asprintf(&path, "%s/linesight-XXXXXX", spool_folder()) >= 0);
    sigset_t before = ls_hold_signals();
    spool->fd = mkostemp(path, O_CLOEXEC);
    spool->is_open = spool->fd >= 0;
    if (spool->is_open)
        unlink(path);
    ls_release_signals(&before);
    return spool->is_open ? nullptr
                          : ls_fail_errno("cannot create a temporary file in %s", spool_folder());
}

static struct ls_error *write_block(struct ls_spool *spool, const struct ls_spool_block *block)
{
    for (size_t done = 0; done < block->size;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(spool->fd, block->bytes + done, block->size - done));
        if (written < 0)
            return ls_fail_errno("cannot write a temporary file in %s", spool_folder());
        done += written;
    }
    spool->size += block->size;
    return nullptr;
}

/* Taking the second lock before the first is given up keeps the blocks in order. */
static struct ls_error *relay_block(struct relay *relay, struct ls_spool_block block)
{
    struct ls_error *error = nullptr;
    pthread_mutex_lock(&relay->producing);
    if (!relay->ended)
        error = relay->producer.produce(relay->producer.context, &block);
    if (error || block.is_last)
        relay->ended = true;
    pthread_mutex_lock(&relay->writing);
    pthread_mutex_unlock(&relay->producing);

    if (!error)
        error = write_block(relay->spool, &block);
    if (error)
        relay->ended = true;
    pthread_mutex_unlock(&relay->writing);
    return error;
}

static struct ls_error *relay_blocks(void *context, unsigned, size_t)
{
    struct relay *relay = context;
    /* Some CPUs copy from a pipe's pages several times slower to just past a page's start. */
    ls_auto_free uint8_t *bytes = aligned_alloc(getpagesize(), LS_SPOOL_BLOCK);
    LS_NEED(bytes);
    while (!relay->ended)
        LS_TRY(relay_block(relay, (struct ls_spool_block){bytes}));
    return nullptr;
}

struct ls_error *ls_spool_append(struct ls_spool *spool, struct ls_producer producer,
                                 unsigned threads)
{
    LS_TRY(open_spool(spool));
    struct relay relay = {spool, producer, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    return ls_parallel_for(threads, STAGES, relay_blocks, &relay);
}

void ls_spool_close(struct ls_spool *spool)
{
    if (spool->is_open)
        close(spool->fd);
    *spool = (struct ls_spool){};
}
