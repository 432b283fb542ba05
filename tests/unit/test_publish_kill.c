/* Publishing whose process dies at each of its renames in turn. */
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

#define DIED 42

static size_t renames_left = SIZE_MAX;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);

int __wrap_rename(const char *from, const char *to)
{
    if (renames_left-- == 0)
        _exit(DIED);
    return __real_rename(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* In place, where what a killed run leaves lies among the files to publish. */
static rm_result publish(scratch_folder *disk)
{
    return rm_publish(scratch_path(disk, "site"), scratch_path(disk, "site"), &(rm_publish_desc){.dot_files = true});
}

static bool index_lists(scratch_folder *disk, const char *part)
{
    char *index = slurp_file(scratch_path(disk, "site/resmgr-index.txt"), NULL);
    bool listed = strstr(index, part) != NULL;
    free(index);
    return listed;
}

static void a_kill_leaves_the_old_index_and_publishing_again_completes_the_site(void **state)
{
    scratch_folder *disk = *state;
    int status = -1;
    for (size_t renames = 0; status != 0; renames++) {
        scratch_write_text(disk, "site/old.txt", "old");
        assert_ok(publish(disk));
        scratch_write_text(disk, "site/floor.txt", "floor");
        scratch_write_text(disk, "site/pit.xml",
                           "<Resource author='Ann' category='' name='pit'><Files><File src='./floor.txt'/></Files>"
                           "</Resource>");
        pid_t child = fork();
        if (child == 0) {
            renames_left = renames;
            _exit((int)publish(disk));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFEXITED(status) && (status == 0 ? renames == 3 : WEXITSTATUS(status) == DIED));
        assert_true(index_lists(disk, "old.txt") && index_lists(disk, "Ann/") == (status == 0));

        assert_ok(publish(disk));
        assert_true(index_lists(disk, "Ann/floor.txt") && index_lists(disk, "Ann/pit-1.0.xml"));
        assert_false(index_lists(disk, ".tmp"));
        char *floor = slurp_file(scratch_path(disk, "site/Ann/floor.txt"), NULL);
        assert_string_equal(floor, "floor");
        free(floor);
        scratch_remove(disk, "site");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_kill_leaves_the_old_index_and_publishing_again_completes_the_site),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
