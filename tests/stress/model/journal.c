/* What a game leaves for its reader: the last moves before a failure, and counts of all that was exercised. */
#include "model.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#define MOST_MOVES 128

static const move *const move_tables[] = {reference_moves, data_moves,   frame_moves, file_moves,
                                          bank_moves,      saving_moves, tool_moves,  pool_moves};

static const char *const sight_names[SIGHTS] = {
    "a failed reload",
    "a cycle",
    "a failed dependency",
    "a failure that recovers",
    "a cached ring",
    "replaced data that is still in use",
    "a stand-in",
    "a clone",
    "restored data",
    "data lost with its device",
    "a download",
    "a veto",
    "an eviction by age",
    "an eviction by budget",
    "an eviction for a load with no memory",
    "a load that failed with no memory",
    "a resource that the cache must keep",
    "a resource that must not reload",
    "an input that its holder has let go of",
    "an upload that is cancelled halfway",
    "a move between levels of detail",
    "a wish that its pool can't afford",
    "a move inside a callback",
    "rm_destroy during a load",
};

static game *_Atomic watched;
static bool verbose;
static _Atomic uint64_t move_counts[MOST_MOVES], sight_counts[SIGHTS];
static _Thread_local item audited;

/* ---- Failures ---- */

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): a signal ends the process anyway, so this dares to print */
static void print_journals(void)
{
    const game *g = atomic_exchange(&watched, NULL);
    if (!g)
        return;
    for (const player *p = g->players; p < g->players + g->player_count; p++) {
        fprintf(stderr, "The last moves of player %zu:\n", p->number);
        for (size_t i = p->journal_count > JOURNAL_LINES ? p->journal_count - JOURNAL_LINES : 0; i < p->journal_count;
             i++)
            fprintf(stderr, "    %s\n", p->journal[i % JOURNAL_LINES]);
    }
    if (audited.handle.bits)
        fprintf(stderr, "The audit was at \"%s\" %x.\n", name_of(audited.subject), audited.handle.bits);
    fprintf(stderr, "To play it again, and see every step: test_stress_model %s %" PRIu64 " %u %zu\n",
            g->eras > 1 ? "eras" : "game", g->seed, (unsigned)g->config.workers, g->player_count);
}

void fail_game(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    print_journals();
    _Exit(1);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

void expect_result(rm_result actual, rm_result expected, const char *call, const char *file, int line)
{
    if (actual != expected)
        fail_game(file, line, "%s gave %s, not %s; the last message is \"%s\"", call, rm_result_name(actual),
                  rm_result_name(expected), rm_last_message());
}

static void on_signal(int number)
{
    fail_game(__FILE__, __LINE__,
              number == SIGSEGV || number == SIGABRT ? "the game crashed" : "the round never ended");
}

#if SANITIZED
#include <sanitizer/common_interface_defs.h>
#endif

void watch_game(game *g)
{
    watched = g;
#if !ON_WINDOWS
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    alarm(g ? PATIENCE_SECONDS - 10 : 0); /* before keep_waiting gives up */
#endif
#if SANITIZED
    __sanitizer_set_death_callback(print_journals);
#else
    (void)signal(SIGSEGV, on_signal);
    (void)signal(SIGABRT, on_signal);
#endif
}

/* ---- The journals ---- */

void set_verbose(void)
{
    verbose = true;
}

void note(player *p, const char *format, ...)
{
    char *line = p->journal[p->journal_count++ % JOURNAL_LINES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof *p->journal, format, arguments);
    va_end(arguments);
    audited.handle.bits = 0;
    if (verbose)
        fprintf(stderr, "%zu: %s\n", p->number, line);
}

void note_item(player *p, const char *verb, item it)
{
    static const char *const forms[FORMS] = {"", "variant ", "part of ", "", "", "nameless "};
    note(p, "    %s %s%s%s %x", verb, it.unique ? "unique " : "", forms[it.subject.form], name_of(it.subject),
         it.handle.bits);
}

void note_audited(item it)
{
    audited = it;
}

void remark(const char *format, ...)
{
    if (!verbose)
        return;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "           %s\n", line);
}

/* ---- Counts. They are relaxed, or they would order the threads and hide races from ThreadSanitizer. ---- */

void saw(sight s)
{
    atomic_fetch_add_explicit(&sight_counts[s], 1, memory_order_relaxed);
}

const move *move_at(size_t number)
{
    for (size_t table = 0; table < COUNT_OF(move_tables); table++) {
        for (const move *m = move_tables[table]; m->name; m++) {
            if (number-- == 0)
                return m;
        }
    }
    return NULL;
}

void count_move(size_t number)
{
    EXPECT(number < MOST_MOVES);
    atomic_fetch_add_explicit(&move_counts[number], 1, memory_order_relaxed);
}

uint64_t moves_made(void)
{
    uint64_t total = 0;
    for (size_t number = 0; number < MOST_MOVES; number++)
        total += move_counts[number];
    return total;
}

size_t report_unexercised(void)
{
    size_t missing = 0;
    for (size_t number = 0; move_at(number); number++) {
        if (!move_counts[number])
            missing += fprintf(stderr, "no game made the move %s\n", move_at(number)->name) > 0;
    }
    for (size_t s = 0; s < SIGHTS; s++) {
        if (!sight_counts[s])
            missing += fprintf(stderr, "no game saw %s\n", sight_names[s]) > 0;
    }
    return missing;
}
