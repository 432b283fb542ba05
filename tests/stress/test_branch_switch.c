/* Hot reload when thousands of files change at once. */
#include "watched.h"

#include "base/os/file.h"

#define BRANCH_FILES (ON_WINDOWS ? 600 : 2000) /* Wine takes 30 ms over each */

/* As git does it: each file is deleted and made again, while the game goes on. */
static void check_out(world *w, const char *commands)
{
    for (int i = 0; i < BRANCH_FILES; i++) {
        char path[1024];
        (void)snprintf(path, sizeof path, "assets/%d", i / 50);
        if (i % 50 == 0) {
            scratch_make_folder(w->f->folder, path);
            assert_ok(rm_update(w->rm, 1000));
        }
        (void)snprintf(path, sizeof path, "%s/assets/%d/%d.txt", scratch_root(w->f->folder), i / 50, i);
        (void)rmi_remove_file(path); /* Wine's remove is delayed, and would delete the new file too */
        FILE *file = fopen(path, "wb");
        assert_true(file && fputs(commands, file) >= 0 && fclose(file) == 0);
    }
}

static void a_branch_switch_reloads_thousands_of_files(void **state)
{
    static rm_handle nodes[BRANCH_FILES];
    world *w = *state;
    w->quiet = true;
    check_out(w, "value 1");
    for (int i = 0; i < BRANCH_FILES; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%d/%d.txt", i / 50, i);
        nodes[i] = hold_value(w, name, 1);
    }
    check_out(w, "value 2");
    for (int i = 0; i < BRANCH_FILES; i++)
        AWAIT_VALUE(w, nodes[i], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EACH_WATCHER(a_branch_switch_reloads_thousands_of_files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
