/* An install whose process dies, whose disk fails, or that another one meets, between its renames. */
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

#define DIED 42
#define PIT "Ann/pit-1.xml"
#define HUM "Bob/hum-1.xml"

static size_t renames_left = SIZE_MAX;
static bool die; /* instead of failing */
static void (*before_next_rename)(void);
static int tell_of_waiting = -1; /* a pipe */

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);
void __real_rmi_sleep_us(uint32_t time_us);
void __wrap_rmi_sleep_us(uint32_t time_us);

void __wrap_rmi_sleep_us(uint32_t time_us)
{
    if (tell_of_waiting >= 0 && write(tell_of_waiting, "w", 1) == 1)
        tell_of_waiting = -1;
    __real_rmi_sleep_us(time_us);
}

int __wrap_rename(const char *from, const char *to)
{
    void (*before)(void) = before_next_rename;
    before_next_rename = NULL;
    if (before)
        before();
    if (renames_left-- > 0)
        return __real_rename(from, to);
    if (die)
        _exit(DIED);
    return __real_rename("", to);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* The first letter of a file in the user's folder, or '-' if there is none. */
static char first_of(fixture *f, const char *name)
{
    char path[256];
    snprintf(path, sizeof path, "user/%s", name);
    if (access(scratch_path(f->folder, path), F_OK) != 0)
        return '-';
    char *text = slurp_file(scratch_path(f->folder, path), NULL), first = text[0];
    free(text);
    return first;
}

/* The floor, the song's file, the song and the map, in which order each needs those before it. */
static const char *state_of(fixture *f)
{
    static char state[5];
    snprintf(state, sizeof state, "%c%c%c%c", first_of(f, "Ann/floor.txt"), first_of(f, "Bob/hum.txt"),
             first_of(f, HUM), first_of(f, PIT));
    return state;
}

static rm_result install(fixture *f)
{
    rm_install_desc desc = {.folder = scratch_path(f->folder, "user"), .force = true};
    return rm_install_file(f->rm, scratch_path(f->folder, "in/" PIT), &desc);
}

static void start_over(fixture *f)
{
    scratch_make_folder(f->folder, "user");
    scratch_remove(f->folder, "user");
    scratch_write_text(f->folder, "user/Ann/floor.txt", "old");
    scratch_write_text(f->folder, "in/Ann/floor.txt", "new");
    scratch_write_text(f->folder, "in/Bob/hum.txt", "hum");
    scratch_write_text(f->folder, "in/" PIT,
                       "<Resource author='Ann' category='' name='pit' version='1'><Files><File src='./floor.txt'/>"
                       "<File src='" HUM "'/></Files></Resource>");
    scratch_write_text(f->folder, "in/" HUM,
                       "<Resource author='Bob' category='' name='hum' version='1'><Files><File src='Ann/floor.txt'/>"
                       "<File src='./hum.txt'/></Files></Resource>");
}

static void a_kill_leaves_whole_files_and_no_manifest_without_its_own(void **state)
{
    fixture *f = *state;
    int status = -1;
    for (size_t renames = 0; status != 0; renames++) {
        start_over(f);
        pid_t child = fork();
        if (child == 0) {
            renames_left = renames;
            die = true;
            _exit((int)install(f));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFEXITED(status) && (status == 0 ? renames > 4 : WEXITSTATUS(status) == DIED));
        assert_contains("o--- n--- nh-- nh<- nh<<", state_of(f));

        assert_ok(install(f));
        assert_string_equal(state_of(f), "nh<<");
        assert_ok(rm_uninstall(f->rm, PIT, &(rm_install_desc){.folder = scratch_path(f->folder, "user")}));
        assert_string_equal(state_of(f), "n---");
    }
}

static void a_failing_rename_leaves_the_folder_as_it_was(void **state)
{
    fixture *f = *state;
    start_over(f);
    size_t renames = 0;
    for (renames_left = renames; install(f) != RM_OK; renames_left = ++renames) {
        assert_string_equal(state_of(f), "o---");
        assert_int_not_equal(access(scratch_path(f->folder, "user/.resmgr"), F_OK), 0);
        assert_int_not_equal(access(scratch_path(f->folder, "user/Bob"), F_OK), 0);
    }
    renames_left = SIZE_MAX;
    assert_true(renames > 4);
    assert_string_equal(state_of(f), "nh<<");
}

static struct {
    fixture *f;
    rm_result (*act)(fixture *f);
    pid_t process;
} rival;

/* Returns once the rival is waiting for its turn, or has ended. */
static void start_rival(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    rival.process = fork();
    if (rival.process == 0) {
        tell_of_waiting = ends[1];
        _exit((int)rival.act(rival.f));
    }
    char sign;
    close(ends[1]);
    assert_true(read(ends[0], &sign, 1) >= 0);
    close(ends[0]);
}

/* Installs, while another process tries something from the first rename on. Returns the result of that. */
static rm_result install_against(fixture *f, rm_result (*act)(fixture *f))
{
    rival.f = f;
    rival.act = act;
    before_next_rename = start_rival;
    assert_ok(install(f));
    int status;
    assert_int_equal(waitpid(rival.process, &status, 0), rival.process);
    assert_true(WIFEXITED(status));
    return (rm_result)WEXITSTATUS(status);
}

static rm_result install_another_song(fixture *f)
{
    scratch_write_text(f->folder, "other/Bob/hum.txt", "whistle");
    rm_install_desc desc = {.folder = scratch_path(f->folder, "user")};
    return rm_install_file(f->rm, scratch_path(f->folder, "other"), &desc);
}

static rm_result uninstall_the_floor(fixture *f)
{
    return rm_uninstall(f->rm, "Ann/floor.txt", &(rm_install_desc){.folder = scratch_path(f->folder, "user")});
}

static void a_second_process_waits_its_turn_and_sees_what_the_first_installed(void **state)
{
    fixture *f = *state;
    start_over(f);
    assert_result(install_against(f, install_another_song), RM_ERR_EXISTS);
    assert_string_equal(state_of(f), "nh<<");

    start_over(f);
    assert_result(install_against(f, uninstall_the_floor), RM_ERR_DEPENDENCY);
    assert_string_equal(state_of(f), "nh<<");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_kill_leaves_whole_files_and_no_manifest_without_its_own),
        WITH_MANAGER(a_failing_rename_leaves_the_folder_as_it_was),
        WITH_MANAGER(a_second_process_waits_its_turn_and_sees_what_the_first_installed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
