#include "harness.h"

#include "analysis/session.h"
#include "decode/dump.h"
#include "output/inspect/inspect.h"
#include "symbols/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define DESCRIPTORS "/proc/self/fd/"

static int input_fd;
static char input_path[32];
static int null_fd;

/* It may be opened again through another descriptor. */
static bool is_input(const char *path)
{
    struct stat named, input;
    return !strncmp(path, DESCRIPTORS, strlen(DESCRIPTORS)) && !stat(path, &named) &&
           !fstat(input_fd, &input) && named.st_dev == input.st_dev && named.st_ino == input.st_ino;
}

/* The linker sends our calls of open here. --symfs alone would let "../" and JIT maps out. */
/* NOLINTNEXTLINE(misc-use-internal-linkage) */
int confined_open(const char *path, int flags, mode_t mode) __asm__("__wrap_open64");

int confined_open(const char *path, int flags, mode_t mode)
{
    if (is_input(path) || (flags & O_TMPFILE) == O_TMPFILE)
        return openat(AT_FDCWD, path, flags, mode);
    errno = ENOENT;
    return -1;
}

int LLVMFuzzerInitialize(int *, char ***)
{
    unsetenv("DEBUGINFOD_URLS");
    setenv("HOME", EMPTY_FOLDER, true);
    input_fd = memfd_create("input", 0);
    null_fd = openat(AT_FDCWD, "/dev/null", O_WRONLY);
    assert(input_fd >= 0 && null_fd >= 0);
    snprintf(input_path, sizeof(input_path), DESCRIPTORS "%d", input_fd);

    /* A target that could not read its input would pass whatever it was given. */
    ls_auto_close int allowed = ls_open_regular(input_path);
    ls_auto_close int refused = ls_open_regular("/proc/self/exe");
    assert(allowed >= 0 && refused < 0);
    return 0;
}

static int lowest_free_fd(void)
{
    ls_auto_close int fd = dup(null_fd);
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int free_fd = lowest_free_fd();
    LS_AUTO(ls_error_cleanup) struct ls_error *error = fuzz(ls_cursor_over(bytes, size, false));
    assert(!error || error->code == LS_ERROR_INPUT || error->code == LS_ERROR_USAGE);
    assert(lowest_free_fd() == free_fd);
    return 0;
}

/*
 * Half the time, puts an extreme value in one field, or in the same field of several records.
 * Fields are aligned from the end, as an input starts with its choices. A target may define its
 * own.
 */
[[gnu::weak]] size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size,
                                             unsigned seed)
{
    static const uint64_t extremes[] = {
        0, 1, INT32_MAX, LS_BIT(31), UINT32_MAX, LS_BIT(62), INT64_MAX, LS_BIT(63), -4096, -64, -1,
    };
    if (size < sizeof(uint64_t) || rand_r(&seed) % 2)
        return LLVMFuzzerMutate(bytes, size, max_size);
    uint64_t value = extremes[rand_r(&seed) % LS_COUNT(extremes)];
    size_t width = rand_r(&seed) % 4 ? sizeof(uint64_t) : sizeof(uint32_t);
    size_t back = width * (1 + rand_r(&seed) % (size / width));
    uint8_t old[sizeof(value)];
    memcpy(old, bytes + size - back, width);
    bool everywhere = rand_r(&seed) % 2 && memcmp(old, &extremes[0], width) != 0;
    do {
        if (!memcmp(bytes + size - back, old, width))
            memcpy(bytes + size - back, &value, width);
        back -= width;
    } while (back && everywhere);
    return size;
}

const char *fuzz_file(struct ls_cursor input)
{
    ssize_t size = (ssize_t)ls_cursor_left(&input);
    bool written = pwrite(input_fd, input.at, size, 0) == size && !ftruncate(input_fd, size);
    assert(written);
    return input_path;
}

/* Everything past the decoders uses these as indices, unchecked. */
static struct ls_error *check_batch(void *context, unsigned, struct ls_batch *batch)
{
    const struct ls_session *session = context;
    for (size_t row = 0; row < batch->count; row++) {
        assert(batch->event[row] < session->capture->events.count);
        assert(batch->code_map[row] < session->timeline->mappings.count);
        assert(batch->data_map[row] < session->timeline->mappings.count);
    }
    return nullptr;
}

static struct ls_error *discard(void *text)
{
    ((struct ls_text *)text)->length = 0;
    return nullptr;
}

struct ls_error *fuzz_decode(struct ls_session_options options)
{
    options.threads = 1;
    options.symbols.symfs = EMPTY_FOLDER;
    options.itrace = (struct ls_itrace){.groups = LS_GROUP_ALL, .period = 1, .branch_depth = 4};
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_session_open(&options, &session));

    struct ls_pass pass = {.visit = check_batch, .context = session};
#define X(type, member, NAME) pass.columns |= LS_COLUMN(NAME);
    LS_BATCH_COLUMNS(X)
#undef X
    LS_TRY(ls_session_scan(session, &pass));
    ls_source_warn_of_losses(session->source, &session->log);

    LS_AUTO(ls_text_free) struct ls_text text = {};
    if (!options.raw) {
        LS_AUTO(ls_description_free) struct ls_description description = {};
        LS_TRY(ls_description_read(session->capture, &description));
        ls_header_put(session->capture, &description, true, &text);
    }
    return ls_dump(session->capture, &text, discard, &text);
}
