/* What every test includes: cmocka, the public API and the helpers.
 *
 *     static void a_text_file_loads(void **state)
 *     {
 *         fixture *f = *state;
 *         scratch_write_text(f->folder, "story/intro.txt", "Once");
 *         rm_handle intro = rm_acquire_async(f->rm, rm_register_text(f->rm), "story/intro.txt");
 *         UPDATE_UNTIL(f->rm, rm_status(f->rm, intro) == RM_OK);
 *         assert_ok(rm_release(f->rm, intro));
 *     }
 *
 *     const struct CMUnitTest tests[] = {WITH_EACH_MANAGER(a_text_file_loads)};
 *
 * A helper that cannot do its job fails the test. cmocka fails by longjmp, so only the test's own thread may assert:
 * a loader or another thread records what it saw, for the test to check. PROJECT_ROOT is the checkout's path. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <resmgr/resmgr.h>

#include "system.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#if ON_WINDOWS /* GCC would check cmocka's formats against those of the old msvcrt.dll, which has no %zu */
#define print_message printf
#endif

/* ---- Assertions ---- */

/* Like assert_int_equal, but a failure shows the results' names and rm_last_message(). */
#define assert_result(actual, expected) check_result(actual, expected, #actual, __FILE__, __LINE__)
#define assert_ok(actual) assert_result(actual, RM_OK)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

static inline void check_result(rm_result actual, rm_result expected, const char *call, const char *file, int line)
{
    if (actual == expected)
        return;
    print_error("%s gave %s, not %s; the last message is \"%s\"\n", call, rm_result_name(actual),
                rm_result_name(expected), rm_last_message());
    _fail(file, line);
}

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

/* ---- Files ---- */

/* Two names with the same 64-bit id, from a search for a cycle of XXH3. */
#define COLLIDING_NAME_1 "gikljfoekeegdcdl"
#define COLLIDING_NAME_2 "oopkbajficenlhdf"

/* A new, empty folder in TMPDIR. One that a failed test leaves behind is removed at exit. */
typedef struct scratch_folder scratch_folder;

scratch_folder *scratch_create(void);
void scratch_destroy(scratch_folder *folder);
const char *scratch_root(const scratch_folder *folder);
/* root/name, valid until the folder is destroyed. */
const char *scratch_path(scratch_folder *folder, const char *name);
/* These make the folders above the file, write it in place, and return its path. */
const char *scratch_write(scratch_folder *folder, const char *name, const void *data, size_t size);
const char *scratch_write_text(scratch_folder *folder, const char *name, const char *text);
const char *scratch_make_folder(scratch_folder *folder, const char *name);
/* Removes a file, or a folder with all that is in it. */
void scratch_remove(scratch_folder *folder, const char *name);
bool scratch_exists(scratch_folder *folder, const char *name);
void assert_file_is(scratch_folder *folder, const char *name, const char *text);
/* Of any kind, in the folder at a path. */
size_t count_entries(const char *path);

/* For cmocka_unit_test_setup_teardown: *state is a scratch_folder. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define WITH_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* A whole file, followed by a NUL, for the caller to free. size may be NULL. */
char *slurp_file(const char *path, size_t *size);

/* Skips the test. tests/run lists it with the reason. */
#define skip_because(reason) (print_message("Skipped because %s\n", reason), skip())

#define skip_on_windows(reason) (ON_WINDOWS ? skip_because(reason) : (void)0)
/* Stands in for a test that can't be compiled on this system. */
#define ABSENT(test, reason)                                                                                           \
    static void test(void **state)                                                                                     \
    {                                                                                                                  \
        (void)state;                                                                                                   \
        skip_because(reason);                                                                                          \
    }

/* $RESMGR_CORPUS/name, valid for the next seven calls. Without that variable it skips the test, so call it first. */
const char *corpus_path(const char *name);

/* ---- An allocator that counts, checks the sizes that free is given, and fails on request ---- */

typedef struct allocation_counts {
    size_t allocations; /* calls of alloc so far, refused ones included */
    size_t refused;
    size_t live_blocks, live_bytes, peak_bytes, largest_block;
    size_t wrong_frees; /* frees with another size than the block's */
} allocation_counts;

typedef struct counting_allocator {
    pthread_mutex_t mutex;
    allocation_counts counts;
    size_t refuse_from, refuse_until; /* a range of counts.allocations */
} counting_allocator;

/* Resets it, and returns what to give to the library. Any thread may use that. */
rm_allocator counting_allocator_init(counting_allocator *allocator);
allocation_counts counting_allocator_counts(counting_allocator *allocator);
/* Lets `after` more allocations through, then refuses `count` of them: SIZE_MAX for all, 0 for none. */
void counting_allocator_refuse(counting_allocator *allocator, size_t after, size_t count);
void assert_all_freed(counting_allocator *allocator);

/* ---- A log that keeps its lines ---- */

typedef struct log_capture {
    pthread_mutex_t mutex;
    struct log_line *lines;
} log_capture;

void log_capture_init(log_capture *capture);
void log_capture_clear(log_capture *capture); /* frees the lines */
/* For rm_config.log, with the capture, or a struct that starts with one, as the user pointer. */
void log_capture_write(rm_log_level level, const char *message, void *user);
/* How many lines of at least that level contain part, which may be "". */
size_t log_capture_count(log_capture *capture, rm_log_level least, const char *part);
/* A failure prints the whole log. */
void assert_logged(log_capture *capture, const char *part);

/* ---- Waiting ---- */

/* No wait lasts longer: it is there to end a test that hangs, not to time one. */
#define PATIENCE_SECONDS 120

/* Holds other threads, such as a worker inside a loader, until the test opens it. */
typedef struct test_gate {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t arrivals;
    bool open;
} test_gate;

void gate_init(test_gate *gate); /* closed */
void gate_destroy(test_gate *gate);
/* Any thread. Counts an arrival and blocks while the gate is closed. False if patience ran out. */
bool gate_pass(test_gate *gate);
void gate_open(test_gate *gate);
void gate_close(test_gate *gate);
size_t gate_arrivals(test_gate *gate);
/* Blocks until gate_pass has been called count times in all. */
void gate_await(test_gate *gate, size_t count);

typedef struct test_wait {
    double deadline;
    unsigned rounds;
} test_wait;

/* One round of a polling loop: lets other threads run, and fails the test once patience has run out. */
void keep_waiting(test_wait *wait, const char *condition, const char *file, int line);

#define WAIT_UNTIL(condition)                                                                                          \
    for (test_wait wait_ = {0, 0}; !(condition);)                                                                      \
    keep_waiting(&wait_, #condition, __FILE__, __LINE__)

/* Calls rm_update until the condition holds; not at all if it holds already. */
#define UPDATE_UNTIL(rm, condition)                                                                                    \
    for (test_wait wait_ = {0, 0}; !(condition); rm_update(rm, 1000))                                                  \
    keep_waiting(&wait_, #condition, __FILE__, __LINE__)

/* ---- Running one test with 0, 1 and 4 workers ---- */

/* clang-format off */
#define WORKERS_CASE(test, workers, setup, teardown)                                                                   \
    {#test " (workers: " #workers ")", test, setup, teardown, (void *)&worker_counts[workers]}
/* clang-format on */
#define EACH_WORKERS_CASE(test, setup, teardown)                                                                       \
    WORKERS_CASE(test, 0, setup, teardown), WORKERS_CASE(test, 1, setup, teardown),                                    \
        WORKERS_CASE(test, 4, setup, teardown)

extern const uint32_t worker_counts[5];

/* For a test that makes its own manager, with workers_of(state). */
#define WITH_EACH_WORKER_COUNT(test) EACH_WORKERS_CASE(test, NULL, NULL)

static inline uint32_t workers_of(void **state)
{
    return *(const uint32_t *)*state;
}

/* For a test that is given one: *state is a fixture. Afterwards the manager is destroyed, and the test fails if memory
 * or a reference is left. */
#define WITH_EACH_MANAGER(test) EACH_WORKERS_CASE(test, fixture_setup, fixture_teardown)
#define WITH_THREADED_MANAGERS(test)                                                                                   \
    WORKERS_CASE(test, 1, fixture_setup, fixture_teardown), WORKERS_CASE(test, 4, fixture_setup, fixture_teardown)
#define WITH_MANAGER(test) WORKERS_CASE(test, 0, fixture_setup, fixture_teardown)

typedef struct fixture {
    log_capture log; /* first, so that the fixture serves as log_capture_write's user pointer */
    counting_allocator memory;
    scratch_folder *folder;
    uint32_t workers;
    rm_manager *rm; /* set it to NULL if the test destroys it */
    rm_mount mount; /* of the folder, at the root */
    void *user;     /* the test's own, for callbacks of rm_config, whose user pointer is the fixture */
    rm_handle *held;
    size_t held_count;
} fixture;

/* Gives a reference to the fixture, which releases it when the test ends or restarts. Returns the handle. */
rm_handle fixture_hold(fixture *f, rm_handle handle);

int fixture_setup(void **state);
int fixture_teardown(void **state);
/* Replaces the manager with one made from config, whose workers, allocator, log and user are the fixture's, and mounts
 * the folder with desc. Either may be NULL. */
void fixture_restart(fixture *f, const rm_config *config, const rm_mount_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
