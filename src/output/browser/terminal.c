#include "output/browser/terminal.h"

#include "output/browser/browser.h"

#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <term.h>
#include <termios.h>
#include <wchar.h>

enum {
    ESCAPE_MILLISECONDS = 50,
    WAIT_MILLISECONDS = 1000,
    FAREWELL_BYTES = 256,
    SIGNAL_STACK_BYTES = 1 << 16,
};

/* ncurses itself handles SIGWINCH, and the caller SIGBUS. */
static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2,
                                    SIGXCPU, SIGSEGV, SIGILL,  SIGFPE,  SIGABRT, SIGTRAP};

/* A signal handler can reach only what is global, and cannot call ncurses. */
static struct {
    struct termios modes;
    char farewell[FAREWELL_BYTES];
    size_t farewell_length;
    struct sigaction actions[LS_COUNT(fatal_signals)];
    struct sigaction stop_action;
    volatile sig_atomic_t is_open;
    volatile sig_atomic_t wants_stop;
    stack_t former_stack;
    char stack[SIGNAL_STACK_BYTES];
} rescue; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

const char *ls_browser_obstacle(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return "standard input and output must be a terminal";
    int status;
    if (setupterm(nullptr, STDOUT_FILENO, &status) != OK)
        return "TERM names no known terminal";
    bool capable = tigetstr("cup");
    del_curterm(cur_term);
    return capable ? nullptr : "the terminal that TERM names cannot move its cursor";
}

static void release_signals(void)
{
    rescue.is_open = false;
    for (size_t i = 0; i < LS_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.actions[i], nullptr);
    sigaction(SIGTSTP, &rescue.stop_action, nullptr);
}

/* ncurses's own handler for Ctrl-Z allocates memory, which a handler may not. */
static void note_stop(int)
{
    rescue.wants_stop = true;
}

static void stop_if_asked(void)
{
    if (!rescue.wants_stop)
        return;
    rescue.wants_stop = false;
    endwin();
    struct sigaction ours;
    sigaction(SIGTSTP, &rescue.stop_action, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, nullptr);
    doupdate();
}

void ls_browser_abandon(void)
{
    if (!rescue.is_open)
        return;
    /* After Ctrl-Z, the terminal is already restored, and is the shell's. */
    pid_t owner = tcgetpgrp(STDOUT_FILENO);
    if ((owner < 0 || owner == getpgrp()) && !tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes))
        (void)!write(STDOUT_FILENO, rescue.farewell, rescue.farewell_length);
}

static void leave_on_signal(int number)
{
    ls_browser_abandon();
    release_signals();
    raise(number);
}

static void catch_signals(void)
{
    rescue.is_open = true;
    sigaltstack(&(stack_t){.ss_sp = rescue.stack, .ss_size = sizeof(rescue.stack)},
                &rescue.former_stack);
    struct sigaction action = {.sa_handler = leave_on_signal, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < LS_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i], nullptr, &rescue.actions[i]);
        if (rescue.actions[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, nullptr);
    }
    sigaction(SIGTSTP, nullptr, &rescue.stop_action);
    if (rescue.stop_action.sa_handler != SIG_IGN)
        signal(SIGTSTP, note_stop);
}

static int add_to_farewell(int byte)
{
    if (rescue.farewell_length < sizeof(rescue.farewell))
        rescue.farewell[rescue.farewell_length++] = (char)byte;
    return byte;
}

static void prepare_farewell(void)
{
    static const char *const capabilities[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < LS_COUNT(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence)
            tputs(sequence, 1, add_to_farewell);
    }
}

static void start_colours(void)
{
    const char *refusal = getenv("NO_COLOR");
    if ((refusal && *refusal) || !has_colors())
        return;
    start_color();
    use_default_colors();
    init_pair(LS_PAIR_HOT, COLOR_RED, -1);
    init_pair(LS_PAIR_WARM, COLOR_GREEN, -1);
}

struct ls_error *ls_terminal_open(SCREEN **screen)
{
    if (tcgetattr(STDOUT_FILENO, &rescue.modes))
        return ls_fail_errno("cannot use the terminal");
    setlocale(LC_CTYPE, "");
    rescue.farewell_length = 0;
    catch_signals();
    *screen = newterm(nullptr, stdout, stdin);
    if (!*screen) {
        release_signals();
        return ls_fail(LS_ERROR_SYSTEM, "cannot use the terminal: try --stdio");
    }
    prepare_farewell();
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    curs_set(0);
    start_colours();

    struct termios modes;
    if (tcgetattr(STDOUT_FILENO, &modes))
        return ls_fail_errno("cannot use the terminal");
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
    def_prog_mode();
    return nullptr;
}

void ls_terminal_close(SCREEN **screen)
{
    if (!*screen)
        return;
    endwin();
    release_signals();
    sigaltstack(&rescue.former_stack, nullptr);
    delscreen(*screen);
    setlocale(LC_CTYPE, "C");
}

/* It waits in poll, which every signal ends. The timeout catches one that came just before. */
int ls_terminal_key(void)
{
    int key = wgetch(stdscr);
    for (bool ready = false; key == ERR && !ready; key = wgetch(stdscr)) {
        ready = poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, WAIT_MILLISECONDS) > 0;
        stop_if_asked();
    }
    return key == '\r' || key == KEY_ENTER ? '\n' : key;
}

/* Characters with no width include those that reverse the direction of the text around them. */
static wchar_t take_character(const char **bytes, const char *end)
{
    wchar_t character;
    size_t left = end - *bytes;
    size_t length = mbrtowc(&character, *bytes, left, &(mbstate_t){});
    bool valid = length && length <= left;
    *bytes += valid ? length : 1;
    return valid && wcwidth(character) > 0 ? character : L'?';
}

int ls_terminal_width(const char *bytes, size_t length)
{
    int width = 0;
    for (size_t done = 0; done < length && width < INT16_MAX;) {
        const char *next = bytes + done;
        width += wcwidth(take_character(&next, bytes + length));
        done = next - bytes;
    }
    return width;
}

void ls_terminal_put(int y, int x, int room, const char *bytes, size_t length)
{
    room = LS_MIN(room, COLS - x);
    if (!length || room < 1 || wmove(stdscr, y, x) == ERR)
        return;
    bool cut = ls_terminal_width(bytes, length) > room;
    room -= cut;
    for (const char *end = bytes + length; bytes < end;) {
        wchar_t character = take_character(&bytes, end);
        room -= wcwidth(character);
        if (room < 0)
            break;
        waddnwstr(stdscr, &character, 1);
    }
    if (cut)
        waddch(stdscr, '~');
}
