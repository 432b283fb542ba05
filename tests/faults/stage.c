/* Sweeping a chapter with each kind of fault, and judging its steps. */
#include "stage.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS 2
#define DESCRIPTORS 64
/* The short form strikes one call in so many. */
#define LASTING_STRIDE 5
#define SANITIZED_STRIDE 4
#define THREADED_STRIDE 13

static const char *const fault_names[] = {"none", "memory", "system", "full disk", "kill", "stutter"};

/* ---- Judging a step ---- */

static bool names_the_cause(const stage *s, rm_result result, const char *message)
{
    if (s->fault.kind == NO_MEMORY)
        return (result == RM_ERR_NO_MEMORY || result == RM_ERR_DEPENDENCY) && strstr(message, "memory");
    if (s->fault.kind == BAD_SYSTEM && result == RM_ERR_LIMIT)
        return strstr(message, "refused to start the thread");
    if (s->fault.kind != BAD_SYSTEM && s->fault.kind != FULL_DISK)
        return false;
    bool has_cause = strstr(message, strerror(s->fault.kind == FULL_DISK ? ENOSPC : EIO)) ||
                     strstr(message, "is the disk full?"); /* stdio doesn't keep the reason */
    bool has_file = strchr(message, '"') || strchr(message, '/');
    return (result == RM_ERR_IO || result == RM_ERR_DEPENDENCY) && has_cause && has_file;
}

void let_faults_in(stage *s)
{
    s->armed = true;
    injector_arm(s->fault);
}

/* A step that is to be killed runs in a child. Returns whether this is that child. */
static bool fork_victim(stage *s)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        return s->is_child = true;
    injector_disarm();
    s->armed = false;
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    s->killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    assert_true(s->killed || status == 0);
    return false;
}

bool step_starts(stage *s)
{
    if (s->armed && s->fault.kind == KILL && !fork_victim(s))
        return false;
    rm_fail(RM_ERR_STALE, "the step set no error");
    injector_spare_thread(false);
    return true;
}

bool step_failed(stage *s, rm_result result, const char *call, const char *file, int line)
{
    injector_spare_thread(true);
    if (s->is_child)
        _exit((int)result);
    if (s->killed && s->failures == 0 && result == RM_OK)
        return ++s->failures;
    if (result == RM_OK)
        return false;
    injector_disarm();
    /* A load on a worker may still hold a failure, which is not tried again until that load has ended. */
    bool excused = injector_victim() && (s->failures++ == 0 || s->workers > 0);
    if (!excused || result != rm_last_result() || !names_the_cause(s, result, rm_last_message())) {
        print_error("%s gave %s%s; the last error is %s, \"%s\"\n", call, rm_result_name(result),
                    excused ? "" : " with no fault in force", rm_result_name(rm_last_result()), rm_last_message());
        _fail(file, line);
    }
    (void)take_warning(s, ""); /* so that it can't excuse a later step */
    if (s->failures == 1)
        s->retrying = (test_wait){0};
    else
        keep_waiting(&s->retrying, call, file, line);
    return true;
}

/* ---- Sweeping ---- */

static int count_open_objects(void)
{
    struct pollfd descriptors[DESCRIPTORS];
    for (int i = 0; i < DESCRIPTORS; i++)
        descriptors[i] = (struct pollfd){.fd = i};
    assert_true(poll(descriptors, DESCRIPTORS, 0) >= 0);
    int count = injector_open_objects();
    for (int i = 0; i < DESCRIPTORS; i++)
        count += !(descriptors[i].revents & POLLNVAL);
    return count;
}

/* Returns whether the fault struck. */
static bool play(stage *s, void (*act)(stage *s), fault planned)
{
    int open_objects = count_open_objects();
    alarm(PATIENCE_SECONDS);
    injector_simulate_time(s->workers == 0);
    injector_arm((fault){NO_FAULT});
    s->allocator = counting_allocator_init(&s->memory);
    s->fault = planned;
    s->warnings[0] = '\0';
    s->armed = s->killed = false;
    s->playing = true;
    act(s);
    close_manager(s);
    injector_disarm();
    assert_all_freed(&s->memory);
    if (act == s->chapter->play)
        assert_int_equal(count_open_objects(), open_objects);
    s->playing = false;
    return s->killed || injector_victim();
}

/* Returns how many plays were struck. */
static size_t sweep(stage *s, fault_kind kind, bool lasts, size_t stride)
{
    size_t struck = 0;
    while (play(s, s->chapter->play, (fault){kind, struck * stride, lasts}))
        struck++;
    return struck;
}

static int backdate(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    const struct timespec long_ago[2] = {{.tv_nsec = UTIME_OMIT}, {time(NULL) - 3600, 1}};
    return utimensat(AT_FDCWD, path, long_ago, AT_SYMLINK_NOFOLLOW);
}

static bool is_long(void)
{
    return getenv("RESMGR_LONG_TESTS") != NULL;
}

static void sweep_each_kind(stage *s, size_t stride)
{
    size_t struck[STUTTER + 1] = {0};
    play(s, s->chapter->play, (fault){NO_FAULT});
    for (fault_kind kind = NO_MEMORY; kind <= BAD_SYSTEM; kind++)
        struck[kind] = sweep(s, kind, false, stride) + sweep(s, kind, true, is_long() ? 1 : stride * LASTING_STRIDE);
    struck[FULL_DISK] = sweep(s, FULL_DISK, true, stride);
    if (s->chapter->writes && s->workers == 0) /* a child would have none of the workers */
        struck[KILL] = sweep(s, KILL, false, stride);
    struck[STUTTER] = play(s, s->chapter->play, (fault){STUTTER, 0, true});

    assert_true(struck[NO_MEMORY] + struck[BAD_SYSTEM] > 0);
    assert_true(!s->chapter->writes || (struck[FULL_DISK] > 0 && (struck[KILL] > 0 || s->workers > 0)));
    for (fault_kind kind = NO_MEMORY; kind <= STUTTER; kind++)
        print_message("%s: %zu%s", fault_names[kind], struck[kind], kind < STUTTER ? ", " : "\n");
}

void sweep_chapter(void **state)
{
    stage *s = *state;
    if (s->chapter->prepare)
        play(s, s->chapter->prepare, (fault){NO_FAULT});
    /* The library looks again at what is fresh, so its calls would depend on the time. */
    assert_int_equal(nftw(".", backdate, 16, FTW_PHYS), 0);
    if (is_long() || !FINDS_RACES)
        sweep_each_kind(s, is_long() || !SANITIZED ? 1 : SANITIZED_STRIDE);
    s->workers = WORKERS;
    if (is_long() || FINDS_RACES)
        sweep_each_kind(s, is_long() ? 1 : THREADED_STRIDE);
}

int stage_setup(void **state)
{
    injector_spare_thread(true);
    stage *s = calloc(1, sizeof *s);
    assert_non_null(s);
    s->chapter = *state;
    if (access("/dev/shm", W_OK) == 0) /* a disk would take most of the time */
        setenv("TMPDIR", "/dev/shm", 0);
    s->disk = scratch_create();
    pthread_mutex_init(&s->mutex, NULL);
    *state = s;
    return chdir(scratch_root(s->disk));
}

int stage_teardown(void **state)
{
    stage *s = *state;
    injector_disarm();
    injector_spare_thread(true);
    alarm(0);
    if (s->playing)
        print_error("The fault was \"%s\"%s after %zu calls, in %s, with %u workers. The warnings:\n%s",
                    fault_names[s->fault.kind], s->fault.lasts ? ", lasting," : "", s->fault.after,
                    injector_victim() ? injector_victim() : "no call", s->workers, s->warnings);
    rm_destroy(s->rm);
    scratch_destroy(s->disk);
    pthread_mutex_destroy(&s->mutex);
    free(s);
    return chdir("/");
}
