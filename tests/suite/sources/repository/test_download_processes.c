/* The download cache under other processes: ones that are killed, that find the disk full, and that share it. Each is
 * this program again. The linker sends the library's writes through the wrappers here. */
#include "site.h"

#include "base/log.h"
#include "base/os/file.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE 150000
#define SHARED_FILES 20

enum { LOADED = 0, FAILED_TO_WRITE = 10, FAILED_OTHERWISE, NEVER_STRUCK };

static const char *program;
static long steps_left = -1; /* changes to the disk until the fault strikes */
static bool fatal;

static bool strikes(void)
{
    if (steps_left > 0 && --steps_left == 0 && fatal)
        (void)raise(SIGKILL);
    return steps_left == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chose these names. */
#define WRAP(function, parameters, arguments)                                                                          \
    rm_result __real_##function parameters;                                                                            \
    rm_result __wrap_##function parameters;                                                                            \
    rm_result __wrap_##function parameters                                                                             \
    {                                                                                                                  \
        return strikes() ? rm_fail(RM_ERR_IO, "no space left") : __real_##function arguments;                          \
    }

WRAP(rmi_file_write, (rmi_file file, const char *path, uint64_t at, const void *data, size_t size),
     (file, path, at, data, size))
WRAP(rmi_rename_file, (const char *from, const char *to), (from, to))
WRAP(rmi_touch_file, (const char *path, int64_t earliest_ns), (path, earliest_ns))
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* Arguments: the URL, the cache, "kill" or "full" and the step at which; or "share" and how many files. */
static int run_child(char **argv)
{
    bool sharing = strcmp(argv[3], "share") == 0;
    long number = strtol(argv[4], NULL, 10);
    steps_left = sharing ? -1 : number;
    fatal = strcmp(argv[3], "kill") == 0;
    size_t threads = count_entries("/proc/self/task");
    rm_manager *rm = rm_create(&(rm_config){.log = rmi_log_nothing});
    rm_repository_desc desc = {argv[1], argv[2], .max_cache_bytes = sharing ? 3 * SIZE : 0, .proxy = "",
                               .timeout_ms = PATIENCE_SECONDS * 1000};
    rm_result result = rm_refresh_repository(rm, rm_mount_repository(rm, &desc), RM_FOREVER);
    for (long i = 0; result == RM_OK && i < (sharing ? number : 1); i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "file%ld", i);
        rm_handle handle = rm_acquire(rm, rm_register_blob(rm), name);
        result = rm_status(rm, handle);
        const rm_bytes *bytes = rm_get(rm, handle);
        if (result == RM_OK && (bytes->size != SIZE || (sharing && ((const char *)bytes->data)[SIZE - 1] != 'a' + i)))
            result = RM_ERR_CORRUPT;
    }
    if (count_entries("/proc/self/task") != threads) /* with no workers, a download starts none */
        result = RM_ERR_WRONG_THREAD;
    rm_destroy(rm);
    if (result != RM_OK)
        return result == RM_ERR_IO ? FAILED_TO_WRITE : FAILED_OTHERWISE;
    return steps_left > 0 ? NEVER_STRUCK : LOADED;
}

static pid_t start_child(site *s, const char *mode, int number)
{
    const char *argv[] = {program, s->desc.url, s->desc.cache_dir, mode, site_format(s, "%d", number), NULL};
    pid_t child;
    assert_int_equal(posix_spawn(&child, program, NULL, NULL, (char **)argv, environ), 0);
    return child;
}

/* Its exit code, or minus the signal that ended it. */
static int await_child(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void assert_old_or_new(site *s, const char *old, const char *new)
{
    s->desc.offline = true;
    site_run(s);
    rm_handle handle = fixture_hold(s->f, rm_acquire(s->f->rm, s->blob, "file0"));
    assert_ok(rm_status(s->f->rm, handle));
    const rm_bytes *bytes = rm_get(s->f->rm, handle);
    assert_int_equal(bytes->size, SIZE);
    assert_true(memcmp(bytes->data, old, SIZE) == 0 || memcmp(bytes->data, new, SIZE) == 0);
    s->desc.offline = false;
}

/* Lets the fault strike at each step of replacing a cached file in turn, and returns how many there were. */
static int strike_each_step(site *s, const char *mode, int expected)
{
    int struck = 0, outcome = LOADED;
    const char *old = site_long_text(s, SIZE, 1), *new = site_long_text(s, SIZE, 2);
    for (int step = 1; outcome != NEVER_STRUCK; step++) {
        scratch_write_text(s->disk, "www/file0", old);
        site_run(s);
        assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
        assert_loads(s, "file0", old);
        scratch_write_text(s->disk, "www/file0", new);
        outcome = await_child(start_child(s, mode, step));
        assert_true(outcome == expected || outcome == NEVER_STRUCK);
        struck += outcome != NEVER_STRUCK;
        assert_old_or_new(s, old, new);
    }
    return struck;
}

static void a_kill_at_any_step_leaves_the_old_file_or_the_new_one(void **state)
{
    assert_true(strike_each_step(*state, "kill", -SIGKILL) >= 5);
}

static void a_full_disk_at_any_step_leaves_the_old_file_or_the_new_one(void **state)
{
    site *s = *state;
    assert_true(strike_each_step(s, "full", LOADED) >= 5);
    assert_int_equal(site_cache_count(s, ".rmpart"), 0);
}

static void a_first_download_onto_a_full_disk_fails_and_leaves_nothing(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/file0", site_long_text(s, SIZE, 1));
    assert_int_equal(await_child(start_child(s, "full", 2)), FAILED_TO_WRITE);
    assert_int_equal(site_cache_count(s, ""), 0);
}

static void a_download_that_another_process_holds_is_resumed_once_that_is_killed(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, SIZE, 1);
    site_publish(s, "file0", text);
    scratch_make_folder(s->disk, "cache");
    web_server_break(s->server, (web_fault){"file0", WEB_STALL, 50000, .times = 1});
    pid_t child = start_child(s, "share", 1);
    WAIT_UNTIL(site_cache_bytes(s, ".rmpart") == 50000);
    site_run(s);
    assert_loads(s, "file0", text);
    assert_int_equal(web_server_count(s->server, "Range: "), 0);

    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(await_child(child), -SIGKILL);
    assert_loads(s, "file0", text);
    assert_int_equal(web_server_count(s->server, "Range: bytes=50000-"), 1);
}

static void processes_share_a_cache_that_is_too_small_and_keeps_being_emptied(void **state)
{
    site *s = *state;
    char *text = calloc(1, SIZE + 1);
    for (int i = 0; i < SHARED_FILES; i++)
        scratch_write(s->disk, site_format(s, "source/file%d", i), memset(text, 'a' + i, SIZE), SIZE);
    free(text);
    site_publish(s, "last", "");
    pid_t children[3];
    for (size_t i = 0; i < 3; i++)
        children[i] = start_child(s, "share", SHARED_FILES);
    for (size_t requests = 2; requests < SHARED_FILES; requests += 2) {
        WAIT_UNTIL(web_server_count(s->server, "GET /file") >= requests);
        assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    }
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(await_child(children[i]), LOADED);
}

int main(int argc, char **argv)
{
    if (argc == 5)
        return run_child(argv);
    program = argv[0];
    const struct CMUnitTest tests[] = {
        WITH_SITE(a_kill_at_any_step_leaves_the_old_file_or_the_new_one),
        WITH_SITE(a_full_disk_at_any_step_leaves_the_old_file_or_the_new_one),
        WITH_SITE(a_first_download_onto_a_full_disk_fails_and_leaves_nothing),
        WITH_SITE(a_download_that_another_process_holds_is_resumed_once_that_is_killed),
        WITH_SITE(processes_share_a_cache_that_is_too_small_and_keeps_being_emptied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
