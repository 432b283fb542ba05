/* What a publish refuses to leak or to destroy, and what it keeps for players who have an old index. */
#include "published.h"

#include <unistd.h>

#define INDEX "site/" RMI_INDEX_NAME

static rm_result publish_to(scratch_folder *disk, const char *site, rm_publish_desc desc)
{
    return rm_publish(scratch_path(disk, "in"), scratch_path(disk, site), &desc);
}

static void publish(scratch_folder *disk)
{
    assert_ok(publish_to(disk, "site", (rm_publish_desc){0}));
    assert_site_serves(scratch_path(disk, "site"), scratch_path(disk, INDEX), READS_PATHS);
    assert_site_serves(scratch_path(disk, "site"), scratch_path(disk, INDEX), READS_BY_HASH);
}

static void assert_refused(scratch_folder *disk, rm_result result, const char *name, const char *words)
{
    assert_result(publish_to(disk, "site", (rm_publish_desc){0}), result);
    assert_contains(rm_last_message(), name);
    assert_contains(rm_last_message(), words);
}

static size_t count_in_site(scratch_folder *disk, const char *text)
{
    return count_files_with(scratch_path(disk, "site"), text);
}

/* As a CDN would. Returns the copy's path. */
static const char *keep_index(scratch_folder *disk)
{
    char *index = slurp_file(scratch_path(disk, INDEX), NULL);
    const char *path = scratch_write_text(disk, "cached-index", index);
    free(index);
    return path;
}

static void a_link_may_leave_only_a_trusted_folder(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "home/key", "secret");
    scratch_write_text(disk, "in/a", "a");
    assert_int_equal(symlink("a", scratch_path(disk, "in/alias")), 0);
    assert_int_equal(symlink("../home", scratch_path(disk, "in/shared")), 0);
    assert_refused(disk, RM_ERR_IO, "shared", "--trusted");
    assert_false(scratch_exists(disk, "site"));
    assert_ok(publish_to(disk, "site", (rm_publish_desc){.trusted = true}));
    assert_file_is(disk, "site/shared/key", "secret");
    assert_file_is(disk, "site/alias", "a");
}

static void a_manifest_publishes_no_private_file_unasked(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/.env", "secret");
    scratch_write_text(disk, "in/Ann/maps/pit.xml",
                       "<Resource author='Ann' category='maps' name='pit'><Files><File src='../../.env' type='blob'/>"
                       "</Files></Resource>");
    assert_refused(disk, RM_ERR_NAME, "pit.xml", "--dot-files");
    assert_contains(rm_last_message(), ".env");
    assert_ok(publish_to(disk, "asked", (rm_publish_desc){.dot_files = true}));
    assert_file_is(disk, "asked/.env", "secret");

    scratch_write_text(disk, "in/Ann/maps/pit.xml", "<Resource author='" RMI_BY_HASH_FOLDER "' name='pit'/>");
    assert_refused(disk, RM_ERR_NAME, "pit.xml", RMI_BY_HASH_FOLDER);
    scratch_write_text(disk, "in/Ann/maps/pit.xml", "<Resource author='.git' category='hooks' name='pit'/>");
    assert_result(publish_to(disk, "site", (rm_publish_desc){0}), RM_ERR_NAME);
    assert_false(scratch_exists(disk, "site"));
}

static void a_dangling_link_or_a_pointer_withdraws_and_replaces_nothing(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/music/a", "song");
    publish(disk);
    scratch_remove(disk, "in/music");
    assert_int_equal(symlink("../moved", scratch_path(disk, "in/music")), 0);
    assert_refused(disk, RM_ERR_NOT_FOUND, "music", "leads nowhere");
    assert_int_equal(unlink(scratch_path(disk, "in/music")), 0);
    scratch_write_text(disk, "in/music/a", "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 4\n");
    assert_refused(disk, RM_ERR_CORRUPT, "music/a", "Git LFS");
    assert_file_is(disk, "site/music/a", "song");
}

static void a_file_that_no_publish_wrote_is_replaced_only_with_force(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "site/README", "the project's");
    scratch_write_text(disk, "site/NEWS", "the project's");
    scratch_write_text(disk, "in/README", "the content's");
    assert_refused(disk, RM_ERR_EXISTS, "README", "--force");
    assert_int_equal(count_in_site(disk, ""), 2);
    assert_ok(publish_to(disk, "site", (rm_publish_desc){.force = true}));
    assert_file_is(disk, "site/README", "the content's");

    scratch_write_text(disk, "in/NEWS", "the content's");
    assert_refused(disk, RM_ERR_EXISTS, "NEWS", "--force");
    assert_file_is(disk, "site/NEWS", "the project's");
}

static void a_site_around_the_folder_never_changes_it(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/x", "outer");
    assert_ok(publish_to(disk, ".", (rm_publish_desc){0}));
    assert_false(scratch_exists(disk, ".gitattributes"));
    const char *const nested[] = {"in/in/x", "in/in/new"};
    for (size_t i = 0; i < 2; i++) {
        scratch_write_text(disk, nested[i], "inner");
        assert_result(publish_to(disk, ".", (rm_publish_desc){.force = true}), RM_ERR_EXISTS);
        scratch_remove(disk, "in/in");
    }
    assert_file_is(disk, "in/x", "outer");
    assert_int_equal(count_entries(scratch_path(disk, "in")), 1);
}

static void publishing_in_place_deletes_none_of_the_folder(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/.env", "secret");
    assert_ok(publish_to(disk, "in", (rm_publish_desc){.dot_files = true}));
    assert_ok(publish_to(disk, "in", (rm_publish_desc){0}));
    assert_file_is(disk, "in/.env", "secret");
    assert_int_equal(count_files_with(scratch_path(disk, "in"), "secret"), 1);
}

static void a_withdrawn_file_leaves_the_site_in_all_its_versions(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "site/index.html", "the owner's");
    scratch_write_text(disk, "in/a", "a");
    scratch_write_text(disk, "in/deep/leak", "secret 1");
    publish(disk);
    scratch_write_text(disk, "in/deep/leak", "secret 2");
    publish(disk);
    scratch_remove(disk, "in/deep");
    publish(disk);
    assert_int_equal(count_in_site(disk, "secret"), 0);
    assert_int_equal(count_in_site(disk, "leak"), 0);
    assert_false(scratch_exists(disk, "site/deep"));
    assert_file_is(disk, "site/index.html", "the owner's");
}

static void a_withdrawn_file_that_was_edited_in_the_site_stays(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/index.html", "generated");
    publish(disk);
    scratch_write_text(disk, "site/index.html", "edited");
    scratch_remove(disk, "in/index.html");
    log_capture log;
    log_capture_init(&log);
    assert_ok(publish_to(disk, "site", (rm_publish_desc){.log = log_capture_write, .user = &log}));
    assert_logged(&log, "index.html");
    assert_file_is(disk, "site/index.html", "edited");
    log_capture_clear(&log);
}

static void a_file_may_become_a_folder_and_back(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/music", "one");
    publish(disk);
    scratch_remove(disk, "in/music");
    scratch_write_text(disk, "in/music/loud/a", "two");
    publish(disk);
    scratch_remove(disk, "in/music");
    scratch_write_text(disk, "in/music", "three");
    scratch_write_text(disk, "site/music/notes", "the owner's");
    assert_refused(disk, RM_ERR_EXISTS, "notes", "in the way");
    scratch_remove(disk, "site/music/notes");
    scratch_make_folder(disk, "site/music/empty");
    publish(disk);

    scratch_write_text(disk, "in/pit.xml", "<Resource author='music' name='pit'/>");
    assert_refused(disk, RM_ERR_AMBIGUOUS, "pit.xml", "music");
}

static void an_old_index_is_served_for_eight_changes_or_a_week(void **state)
{
    scratch_folder *disk = *state;
    const char *old_index = NULL;
    for (int version = 0; version <= 11; version++) {
        char text[32];
        (void)snprintf(text, sizeof text, "version %d", version);
        scratch_write_text(disk, "in/a", text);
        publish(disk);
        if (version == 3)
            old_index = keep_index(disk);
    }
    assert_site_serves(scratch_path(disk, "site"), old_index, READS_AS_DECLARED);
    assert_int_equal(count_in_site(disk, "version"), 8 + 2);

    /* Each time loses a billion seconds. */
    char *history = slurp_file(scratch_path(disk, "site/.resmgr/published"), NULL);
    for (char *line = strchr(history, '\n') + 1; *line; line = strchr(line, '\n') + 1)
        line[RMI_SHA256_HEX]--;
    scratch_write_text(disk, "site/.resmgr/published", history);
    free(history);
    publish(disk);
    assert_int_equal(count_in_site(disk, "version"), 2);
    assert_false(scratch_exists(disk, "site/.resmgr"));
}

static void a_site_of_version_1_is_published_over(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/same", "same");
    scratch_write_text(disk, "in/changed", "old");
    publish(disk);
    make_site_of_version_1(disk, "site");
    const char *old_index = keep_index(disk);
    scratch_write_text(disk, "in/changed", "new");
    publish(disk);
    assert_int_equal(assert_site_serves(scratch_path(disk, "site"), old_index, READS_BY_HASH), 2);
}

static void publishing_again_repairs_a_damaged_site(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/a", "abc");
    publish(disk);
    scratch_write_text(disk, "site/a", "abd");
    scratch_write_text(
        disk, "site/resmgr-by-hash/ba/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.bin", "abd");
    publish(disk);
    scratch_write_text(disk, INDEX, "resmgr-index 1\nfile\tcut");
    scratch_write_text(disk, "site/.resmgr/published", "<<<<<<< HEAD");
    publish(disk);
    scratch_write_text(disk, INDEX, "resmgr-index 2\n");
    assert_refused(disk, RM_ERR_UNSUPPORTED, RMI_INDEX_NAME, "--force");
}

static void git_is_told_to_keep_line_ends_unless_the_owner_has_spoken(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/a", "a\n");
    publish(disk);
    assert_int_equal(count_in_site(disk, "\n* -text\n"), 2);
    scratch_write_text(disk, "site/.gitattributes", "mine");
    publish(disk);
    assert_file_is(disk, "site/.gitattributes", "mine");
    assert_int_equal(count_in_site(disk, "\n* -text\n"), 1);
}

static bool count_down(uint64_t done, uint64_t total, void *user)
{
    int *calls_left = user;
    return done <= total && (*calls_left)-- > 0;
}

static void a_cancel_at_any_point_leaves_the_site_as_it_was(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/a", "old a");
    publish(disk);
    size_t files = count_in_site(disk, "");
    scratch_write_text(disk, "in/a", "new a");
    scratch_write_text(disk, "in/b", "new b");
    int cancels = 0;
    while (publish_to(disk, "site", (rm_publish_desc){.progress = count_down, .user = &(int){cancels}}) != RM_OK) {
        assert_result(rm_last_result(), RM_ERR_CANCELLED);
        assert_int_equal(count_in_site(disk, ""), files);
        assert_int_equal(count_in_site(disk, "new "), 0);
        assert_in_range(++cancels, 1, 100);
    }
    assert_in_range(cancels, 6, 100);
}

static bool edit_once_hashed(uint64_t done, uint64_t total, void *disk)
{
    if (done > total / 2)
        scratch_write_text(disk, "in/a", "other");
    return true;
}

static void a_file_that_changes_meanwhile_is_an_error(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/a", "first");
    assert_result(publish_to(disk, "site", (rm_publish_desc){.progress = edit_once_hashed, .user = disk}), RM_ERR_IO);
    assert_contains(rm_last_message(), "changed while");
    assert_false(scratch_exists(disk, "site"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_link_may_leave_only_a_trusted_folder),
        WITH_SCRATCH(a_manifest_publishes_no_private_file_unasked),
        WITH_SCRATCH(a_dangling_link_or_a_pointer_withdraws_and_replaces_nothing),
        WITH_SCRATCH(a_file_that_no_publish_wrote_is_replaced_only_with_force),
        WITH_SCRATCH(a_site_around_the_folder_never_changes_it),
        WITH_SCRATCH(publishing_in_place_deletes_none_of_the_folder),
        WITH_SCRATCH(a_withdrawn_file_leaves_the_site_in_all_its_versions),
        WITH_SCRATCH(a_withdrawn_file_that_was_edited_in_the_site_stays),
        WITH_SCRATCH(a_file_may_become_a_folder_and_back),
        WITH_SCRATCH(an_old_index_is_served_for_eight_changes_or_a_week),
        WITH_SCRATCH(a_site_of_version_1_is_published_over),
        WITH_SCRATCH(publishing_again_repairs_a_damaged_site),
        WITH_SCRATCH(git_is_told_to_keep_line_ends_unless_the_owner_has_spoken),
        WITH_SCRATCH(a_cancel_at_any_point_leaves_the_site_as_it_was),
        WITH_SCRATCH(a_file_that_changes_meanwhile_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
