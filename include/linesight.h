/*
 * liblinesight reads the memory accesses that a perf.data file holds, whatever hardware sampled
 * them, and names their code and data. Build with `pkg-config --cflags --libs linesight`.
 *
 * Threads. Threads may share a capture, but none may use it while it is being closed. A reader is
 * for one thread at a time. Captures share nothing.
 *
 * Errors. A function that can fail returns NULL, or an error that the caller frees. It then sets
 * its result to NULL. A NULL argument is an error unless its comment allows it. The library never
 * prints, exits or handles signals. But elfutils reads the binaries, for names and for a timer's
 * samples: if memory runs out there, names may be missing, or libdw may exit or crash, and a binary
 * that shrinks raises SIGBUS.
 *
 * Text. Every string is valid UTF-8 and safe for a terminal: each byte of a control character or of
 * invalid UTF-8 becomes '?'. Names last until their capture is closed.
 *
 * Growth. Later versions add functions, constants, and members at the ends of structs. Start an
 * options struct as zeros, and set its `size` to its sizeof. Other structs, but for linesight_ref,
 * are the library's to allocate. An older library refuses the options, columns and names that it
 * does not know.
 */
#ifndef LINESIGHT_H
#define LINESIGHT_H

#include <stddef.h>
#include <stdint.h>

#define LINESIGHT_API __attribute__((visibility("default")))
#define LINESIGHT_CHECKED LINESIGHT_API __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
LINESIGHT_API const char *linesight_version(void);

enum {
    LINESIGHT_ERROR_USAGE = 1,  /* the call is wrong */
    LINESIGHT_ERROR_INPUT = 2,  /* the file is no capture, is damaged, or is past a limit */
    LINESIGHT_ERROR_SYSTEM = 3, /* a system call failed */
    LINESIGHT_ERROR_NO_MEMORY = 4,
};

struct linesight_error {
    int code;            /* LINESIGHT_ERROR_* */
    int errnum;          /* errno, for the last two codes; otherwise 0 */
    const char *message; /* one line, with no newline */
};

/* Allows NULL. */
LINESIGHT_API void linesight_error_free(struct linesight_error *error);

/* ---- Captures ---- */

struct linesight_capture;

struct linesight_options {
    size_t size;
    /*
     * Opening works on this many threads, and as many readers may be open at once. At most 1024.
     * 0 means 1, with which the library starts no thread.
     */
    size_t threads;
    /*
     * Told of what does not stop the work: a file that is cut short, lost samples, a binary that is
     * missing. The last two come during linesight_close. It may run on several threads at once, and
     * must not call the library. The message lasts until it returns.
     */
    void (*warn)(void *context, const char *message);
    void *warn_context;
    /* Where names come from, as the command's options of these names say. Each may be NULL. */
    const char *symfs;
    const char *const *binaries; /* folders, and then NULL */
    const char *buildid_dir;
    const char *vmlinux;
    const char *kallsyms;
};

/*
 * Opens a file, a directory that `perf record --threads` wrote, or a pipe, which is first read to
 * its end. "-" is standard input. `options` may be NULL, and its strings are copied.
 */
LINESIGHT_CHECKED struct linesight_error *linesight_open(const char *path,
                                                         const struct linesight_options *options,
                                                         struct linesight_capture **capture);
/* Also closes the capture's readers. Allows NULL. */
LINESIGHT_API void linesight_close(struct linesight_capture *capture);

struct linesight_info {
    size_t size;      /* of the struct that this version of the library has */
    const char *host; /* these two are of the recorded machine, and NULL when unknown */
    const char *arch;
    size_t line_size; /* its cache line, in bytes */
    size_t event_count;
    const char *const *event_names;
};

/* Lasts until the capture is closed. NULL gives NULL. */
LINESIGHT_API const struct linesight_info *
linesight_capture_info(const struct linesight_capture *capture);

/* ---- Accesses ---- */

/* A set of columns is these bits. Each stands for the member of linesight_batch with its name. */
#define LINESIGHT_COLUMN_TIME (UINT64_C(1) << 0)
#define LINESIGHT_COLUMN_EVENT (UINT64_C(1) << 1)
#define LINESIGHT_COLUMN_CPU (UINT64_C(1) << 2)
#define LINESIGHT_COLUMN_PID (UINT64_C(1) << 3)
#define LINESIGHT_COLUMN_TID (UINT64_C(1) << 4)
#define LINESIGHT_COLUMN_IP (UINT64_C(1) << 5)
#define LINESIGHT_COLUMN_ADDR (UINT64_C(1) << 6)
#define LINESIGHT_COLUMN_PHYS_ADDR (UINT64_C(1) << 7)
#define LINESIGHT_COLUMN_LATENCY (UINT64_C(1) << 8)
#define LINESIGHT_COLUMN_TIMER_NS (UINT64_C(1) << 9)
#define LINESIGHT_COLUMN_PERIOD (UINT64_C(1) << 10)
#define LINESIGHT_COLUMN_DATA_SRC (UINT64_C(1) << 11)
#define LINESIGHT_COLUMN_FLAGS (UINT64_C(1) << 12)
#define LINESIGHT_COLUMN_PLACE (UINT64_C(1) << 13)
#define LINESIGHT_COLUMN_REF (UINT64_C(1) << 14)

/* A flag that is clear is false, or was not measured. */
enum {
    LINESIGHT_LOAD = 1 << 0, /* a read-modify-write may have both of these */
    LINESIGHT_STORE = 1 << 1,
    LINESIGHT_LOCKED = 1 << 2,
    LINESIGHT_TLB_MISS = 1 << 3,
    /* What served an access that has an address, as `c2c report` counts it. */
    LINESIGHT_L1_HIT = 1 << 4, /* the others are for loads alone */
    LINESIGHT_FILL_BUFFER_HIT = 1 << 5,
    LINESIGHT_L2_HIT = 1 << 6,
    LINESIGHT_LLC_HIT = 1 << 7,
    LINESIGHT_HITM = 1 << 8, /* another core's cache, where the line was modified */
    LINESIGHT_PEER = 1 << 9, /* another core's cache, modified or not: Arm's form of that */
    LINESIGHT_DRAM = 1 << 10,
    LINESIGHT_REMOTE = 1 << 11, /* another node's cache or DRAM */
};

/*
 * A byte of memory, whichever process touched it and through whatever address. Two accesses touch
 * one cache line if their `memory` is equal, and so is their `offset / line_size`.
 */
struct linesight_place {
    uint64_t memory; /* has meaning only within its capture */
    uint64_t offset;
};

/* All that naming needs of an access. A copy stays good for any reader of the same capture. */
struct linesight_ref {
    uint64_t opaque[5];
};

/*
 * Each column is an array of `count` values, or NULL if it was not asked for. What the capture does
 * not record is 0, or -1 for cpu, pid and tid.
 */
struct linesight_batch {
    size_t count;          /* at least 1 */
    const uint64_t *time;  /* nanoseconds on the recording's clock */
    const uint16_t *event; /* an index into the capture's event_names */
    const int32_t *cpu;
    const int32_t *pid;
    const int32_t *tid;
    const uint64_t *ip;   /* the instruction */
    const uint64_t *addr; /* the data */
    const uint64_t *phys_addr;
    const uint64_t *latency;  /* cycles */
    const uint64_t *timer_ns; /* the time that a timer sample stands for; it has no latency */
    const uint64_t *period;   /* the events that the sample stands for */
    const uint64_t *data_src; /* Linux's union perf_mem_data_src */
    const uint32_t *flags;    /* LINESIGHT_LOAD and the rest */
    const struct linesight_place *place; /* of the data; it means nothing where addr is 0 */
    const struct linesight_ref *ref;
};

struct linesight_reader;

struct linesight_reader_options {
    size_t size;
    /*
     * Reads only one of `parts` runs of the capture, counted from 0. Together and in turn they are
     * the whole, and some may be empty. This is how threads share the work. 0 parts means 1.
     */
    size_t part;
    size_t parts;
};

/*
 * Starts at the first access. There is one for each row of `linesight export`, so samples that are
 * neither loads nor stores are among them. They come in the capture's order, which is not time
 * order. `options` may be NULL.
 */
LINESIGHT_CHECKED struct linesight_error *
linesight_reader_open(struct linesight_capture *capture, uint64_t columns,
                      const struct linesight_reader_options *options,
                      struct linesight_reader **reader);
/* Allows NULL. */
LINESIGHT_API void linesight_reader_close(struct linesight_reader *reader);

/*
 * Gives the next accesses, which last until this reader's next batch or its closing. From the end
 * on it gives NULL. Once reading has failed, it always fails.
 */
LINESIGHT_CHECKED struct linesight_error *linesight_next(struct linesight_reader *reader,
                                                         const struct linesight_batch **batch);

/* ---- Names ---- */

/* A set of names is these bits. The last three read binaries, and the last two their DWARF. */
#define LINESIGHT_NAME_COMM (UINT64_C(1) << 0)
#define LINESIGHT_NAME_CODE (UINT64_C(1) << 1)
#define LINESIGHT_NAME_SOURCE (UINT64_C(1) << 2)
#define LINESIGHT_NAME_DATA (UINT64_C(1) << 3)

/* What is unknown or was not asked for is NULL or 0. */
struct linesight_names {
    /* LINESIGHT_NAME_COMM */
    const char *comm; /* the thread's name at that time */
    /* LINESIGHT_NAME_CODE */
    const char *function; /* demangled */
    const char *dso;      /* the instruction's binary, without its folder */
    const char *build_id; /* that binary's, in hex, as the capture gives it */
    /* LINESIGHT_NAME_SOURCE */
    const char *file; /* the instruction's source */
    uint64_t line;
    /* LINESIGHT_NAME_DATA */
    const char *data;     /* "shards[].hits", "struct queue.head", or only "[heap]" */
    const char *variable; /* the global that holds it: "shards" */
    const char *type;     /* of the whole variable or object: "struct shard[8]" */
    int64_t data_offset;  /* bytes from the start of that; -1, and not 0, when unknown */
    const char *storage;  /* "global", "heap", "stack", "shared", "file" or "kernel" */
    const char *data_dso; /* the binary that defines the variable, or else the type */
};

/*
 * Names an access. The struct lasts until this reader's next names or its closing, and the current
 * batch stays as it is. A ref that is all zeros, or is of another open capture, is refused.
 * After memory has run out here, it may go on failing until the capture is closed.
 */
LINESIGHT_CHECKED struct linesight_error *linesight_resolve(struct linesight_reader *reader,
                                                            const struct linesight_ref *ref,
                                                            uint64_t wanted,
                                                            const struct linesight_names **names);

#ifdef __cplusplus
}
#endif

#endif
