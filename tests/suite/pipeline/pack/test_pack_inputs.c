/* What a pack takes from a folder by default, and what it refuses. */
#include "packs.h"

#include <unistd.h>

#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 977\n"
#define WEB_PAGE "<!DOCTYPE html>\n<html><body>Sign in</body></html>"

static void make_link(fixture *f, const char *name, const char *target)
{
    assert_int_equal(symlink(target, scratch_path(f->folder, name)), 0);
}

static rm_pack_desc from_folder(fixture *f)
{
    return (rm_pack_desc){.folder = scratch_path(f->folder, "in"), .log = log_capture_write, .user = f};
}

static void assert_refused(fixture *f, rm_pack_desc desc, rm_result result, const char *name, const char *words)
{
    assert_result(rm_pack_build(scratch_path(f->folder, "refused.rmpak"), &desc, NULL), result);
    assert_contains(rm_last_message(), name);
    assert_contains(rm_last_message(), words);
    assert_false(scratch_exists(f->folder, "refused.rmpak"));
}

static void private_files_are_left_out_and_counted(void **state)
{
    fixture *f = *state;
    const char *const names[] = {"in/.env", "in/.git/config", "in/ui/a.txt", "in/ui/a.txt~", "in/ui/Thumbs.db"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        scratch_write_text(f->folder, names[i], "x");
    rm_pack_desc desc = from_folder(f);
    desc.files = &(rm_memory_file){".named", "x", 1};
    desc.file_count = 1;
    rm_pack_progress totals;
    assert_holds(f, write_pack(f, desc, &totals), ".named:store ui/a.txt:store");
    assert_int_equal(totals.left_out_files, 4);

    desc.dot_files = true;
    write_pack(f, desc, &totals);
    assert_int_equal(totals.files, 6);
    assert_int_equal(totals.left_out_files, 0);
}

static void a_link_may_leave_only_a_trusted_folder(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "home/key", "secret");
    scratch_write_text(f->folder, "real/art/a", "a");
    make_link(f, "in", "real");
    make_link(f, "real/alias", "art");
    make_link(f, "real/art/up", "..");
    rm_pack_desc desc = from_folder(f);
    assert_holds(f, write_pack(f, desc, NULL), "alias/a:store art/a:store");

    make_link(f, "real/key", "../home/key");
    assert_refused(f, desc, RM_ERR_IO, "\"key\"", "--trusted");
    assert_int_equal(unlink(scratch_path(f->folder, "real/key")), 0);
    make_link(f, "real/shared", "../home");
    assert_refused(f, desc, RM_ERR_IO, "\"shared\"", "--trusted");
    desc.trusted = true;
    assert_holds(f, write_pack(f, desc, NULL), "alias/a:store art/a:store shared/key:store");
}

static void a_link_does_not_carry_a_dot_file_past_the_filter(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/.git/config", "token");
    make_link(f, "in/notes.txt", ".git/config");
    rm_pack_desc desc = from_folder(f);
    assert_refused(f, desc, RM_ERR_NAME, "notes.txt", "--dot-files");
    desc.trusted = true;
    assert_holds(f, write_pack(f, desc, NULL), "notes.txt:store");
}

static bool log_problem(const char *name, rm_result result, const char *message, void *user)
{
    (void)result;
    rm_log(((fixture *)user)->rm, RM_LOG_ERROR, "problem with %s: %s", name, message);
    return true;
}

static bool is_not_music(const char *name, void *user)
{
    (void)user;
    return strcmp(name, "music") != 0;
}

static void a_dangling_link_is_a_problem_unless_it_is_left_out(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/a", "a");
    make_link(f, "in/music", "../moved");
    make_link(f, "in/.#lock", "editor@host");
    rm_pack_desc desc = from_folder(f);
    assert_refused(f, desc, RM_ERR_NOT_FOUND, "music", "leads nowhere");
    desc.on_problem = log_problem;
    assert_holds(f, write_pack(f, desc, NULL), "a:store");
    assert_int_equal(log_capture_count(&f->log, RM_LOG_ERROR, "problem with music"), 1);
    desc.on_problem = NULL;
    desc.filter = is_not_music;
    assert_holds(f, write_pack(f, desc, NULL), "a:store");
}

static void a_pack_replaces_an_input_only_with_force(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/a", "a");
    rm_pack_desc desc = from_folder(f);
    const char *const inputs[] = {"in/story.txt", "in/.env"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_result(rm_pack_build(scratch_write_text(f->folder, inputs[i], "Once"), &desc, NULL), RM_ERR_EXISTS);
        assert_contains(rm_last_message(), "--force");
        assert_file_is(f->folder, inputs[i], "Once");
    }
    desc.force = true;
    assert_ok(rm_pack_build(scratch_path(f->folder, "in/story.txt"), &desc, NULL));
    assert_holds(f, scratch_path(f->folder, "in/story.txt"), "a:store");
}

static void a_pointer_or_a_page_under_an_assets_name_is_a_problem(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/credits.html", WEB_PAGE);
    scratch_write_text(f->folder, "in/mail.template", WEB_PAGE);
    rm_pack_desc desc = from_folder(f);
    write_pack(f, desc, NULL);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "HTML"), 1);
    assert_logged(&f->log, "mail.template");

    scratch_write_text(f->folder, "in/wall.png", WEB_PAGE);
    assert_refused(f, desc, RM_ERR_CORRUPT, "wall.png", "HTML");
    scratch_write_text(f->folder, "in/level.dat", LFS_POINTER);
    assert_refused(f, desc, RM_ERR_CORRUPT, "level.dat", "Git LFS");

    desc.on_problem = log_problem;
    desc.cooker = rm_cook_image;
    rm_pack_progress totals;
    write_pack(f, desc, &totals);
    assert_int_equal(totals.files, 4);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_ERROR, "problem with"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(private_files_are_left_out_and_counted),
        WITH_MANAGER(a_link_may_leave_only_a_trusted_folder),
        WITH_MANAGER(a_link_does_not_carry_a_dot_file_past_the_filter),
        WITH_MANAGER(a_dangling_link_is_a_problem_unless_it_is_left_out),
        WITH_MANAGER(a_pack_replaces_an_input_only_with_force),
        WITH_MANAGER(a_pointer_or_a_page_under_an_assets_name_is_a_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
