#include "frontends/cli/console.h"

#include "base/clock.h"
#include "base/unicode.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program_name = "adjoin";
static volatile sig_atomic_t interrupted;

static struct {
    double started, drawn; /* 0 before the first report, and before the first drawing */
} bar;

/* ---- Signals ---- */

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

static void end_by(int number) {
    handle(number, SIG_DFL);
    raise(number);
}

static void give_up(__attribute__((unused)) int number) { end_by(SIGINT); }

/* A run stops at its next progress report. Recording and compiling make none, so they get a second
 * to return and tidy up, and no more. A second Ctrl-C does not wait. */
static void interrupt(int number) {
    interrupted = 1;
    handle(number, SIG_DFL);
    handle(SIGALRM, give_up);
    alarm(1);
}

/* Turns the signal into a failed write. Unlike SIG_IGN, a compiler that we start does not inherit
 * it. */
static void do_nothing(__attribute__((unused)) int number) {}

void cli_console_open(const char *program) {
    program_name = program;
    struct sigaction inherited;
    if (sigaction(SIGINT, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        handle(SIGINT, interrupt);
    handle(SIGPIPE, do_nothing);
    handle(SIGXFSZ, do_nothing);
}

int cli_console_close(int status) {
    if (interrupted) {
        cli_say("interrupted");
        end_by(SIGINT);
    }
    /* After a failed write the buffer is empty and errno is stale, so write again to learn why. */
    if (ferror(stdout))
        putchar('\n');
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno == EPIPE)
        end_by(SIGPIPE);
    cli_say("cannot write the results: %s", strerror(errno));
    return CLI_BAD_INPUT;
}

/* ---- Messages ---- */

void cli_say(const char *format, ...) {
    cli_progress_erase();
    fflush(stdout); /* so that a shared terminal or log keeps the order */
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < length; i++) /* a label from a file must not control the terminal */
        if (aj_is_control(text[i]) && text[i] != '\n')
            text[i] = '?';
    fprintf(stderr, "%s: %s\n", program_name, length < 0 ? "out of memory" : text);
    if (length >= 0)
        free(text);
}

int cli_fail(const aj_error *error) {
    if (!interrupted) /* else the failure is only a consequence */
        cli_say("%s", error->message);
    switch (error->status) {
    case AJ_NOT_FINITE: return CLI_WRONG_FIGURE;
    case AJ_INVALID: return CLI_BAD_INPUT;
    default: return CLI_BACKEND_FAILED;
    }
}

/* ---- Progress ---- */

static void draw_bar(double fraction, double elapsed) {
    static const char full[] = "##############################";
    int width = sizeof full - 1;
    fprintf(stderr, "\r[%-*.*s] %3d%%", width, (int)(fraction * width), full,
            (int)(100 * fraction));
    double left = elapsed * (1 - fraction) / fraction;
    if (left < 120)
        fprintf(stderr, "  %.0f s left", left);
    else if (left < 7200)
        fprintf(stderr, "  %.0f min left", left / 60);
    else if (fraction > 0)
        fprintf(stderr, "  %.3g h left", left / 3600);
    fputs("\033[K", stderr);
}

bool cli_progress(double fraction_done, __attribute__((unused)) void *unused) {
    double now = aj_seconds();
    if (!bar.started)
        bar.started = now;
    bool is_long_run = now - bar.started > 1, is_due = now - bar.drawn > 0.1;
    if (is_long_run && is_due && isatty(STDERR_FILENO)) {
        draw_bar(fraction_done, now - bar.started);
        bar.drawn = now;
    }
    return !interrupted;
}

void cli_progress_erase(void) {
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.started = bar.drawn = 0;
}
