#include "cli/last_resort.h"

#include "output/browser/browser.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    STACK_NEEDED = 512 << 10, /* libdw has a frame of 150 KiB */
};

/* A signal handler and malloc can reach only what is global. */
static struct {
    atomic_bool armed;
    atomic_bool ending;
} state; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void say(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

[[noreturn]] static void end_with(const char *line)
{
    while (atomic_exchange(&state.ending, true))
        pause(); /* another thread is about to exit */
    ls_browser_abandon();
    if (isatty(STDERR_FILENO))
        say("\r\033[K"); /* the progress bar */
    say(line);
    _exit(EXIT_FAILURE);
}

static void on_bus_error(int number, siginfo_t *cause, void *)
{
    if (cause->si_code == BUS_ADRERR)
        end_with("linesight: a binary or a debug file shrank, or its disk failed, "
                 "while it was being read\n");
    ls_browser_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((noinline)) static void touch_stack(void)
{
    volatile char depth[STACK_NEEDED];
    depth[0] = 0;
    (void)depth[0];
}

/* The first thread's stack grows on demand, and with no memory left that is a SIGSEGV. */
static void claim_stack(void)
{
    void *room = mmap(nullptr, STACK_NEEDED, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        ls_last_resort_no_memory();
    munmap(room, STACK_NEEDED);
    touch_stack();
}

void ls_last_resort_arm(void)
{
    if (atomic_exchange(&state.armed, true))
        return;
    claim_stack();
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              nullptr);
}

void ls_last_resort_no_memory(void)
{
    if (state.armed)
        end_with("linesight: out of memory\n");
}
