/* Faults, full disks and kills at each point of a publish. Players must find every file of the index that they get. */
#include "published.h"
#include "stage.h"

#define INDEX "site/" RMI_INDEX_NAME

static rm_result publish(const stage *s, const char *folder)
{
    return rm_publish(folder, "site", &(rm_publish_desc){.allocator = s->allocator});
}

static void write_versions(stage *s)
{
    scratch_write_text(s->disk, "old/same", "same");
    scratch_write_text(s->disk, "old/changed", "old text");
    scratch_write_text(s->disk, "old/music", "a secret");
    scratch_write_text(s->disk, "new/same", "same");
    scratch_write_text(s->disk, "new/changed", "new text");
    scratch_write_text(s->disk, "new/music/a", "song");
    scratch_write_text(s->disk, "newer/same", "not the same");
    scratch_write_text(s->disk, "newer/music", "a file again");
}

static void start_over(stage *s)
{
    if (scratch_exists(s->disk, "site"))
        scratch_remove(s->disk, "site");
}

static void assert_complete(size_t files)
{
    assert_int_equal(assert_site_serves("site", INDEX, READS_BY_HASH), files);
    assert_int_equal(assert_site_serves("site", INDEX, READS_PATHS), files);
    assert_int_equal(count_files_with("site", "a secret"), 0);
}

static void publish_new_over_old(stage *s)
{
    let_faults_in(s);
    AFTER_EACH_FAILURE(s, publish(s, "new"))
    {
        assert_site_serves("site", INDEX, READS_AS_DECLARED);
        if (count_files_with(INDEX, "music/a") == 0) /* the old index */
            assert_site_serves("site", INDEX, READS_PATHS);
    }
    assert_complete(3);
    assert_int_equal(count_files_with("site/" RMI_BY_HASH_FOLDER, "old text"), 1);
}

static void a_site_is_published_again(stage *s)
{
    start_over(s);
    assert_ok(publish(s, "old"));
    publish_new_over_old(s);
}

static void a_site_of_version_1_is_published_again(stage *s)
{
    start_over(s);
    assert_ok(publish(s, "old"));
    make_site_of_version_1(s->disk, "site");
    publish_new_over_old(s);
}

/* After a failure the content changes, so the second try meets files that no index lists, and that differ. */
static void a_first_publish_is_completed_with_other_content(stage *s)
{
    start_over(s);
    let_faults_in(s);
    const char *folder = "new";
    AFTER_EACH_FAILURE(s, publish(s, folder))
    {
        if (scratch_exists(s->disk, INDEX))
            assert_site_serves("site", INDEX, READS_AS_DECLARED);
        folder = "newer";
    }
    bool changed = strcmp(folder, "newer") == 0;
    assert_complete(changed ? 2 : 3);
    assert_int_equal(count_files_with("site", "song"), changed ? 0 : 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_CHAPTER(write_versions, a_site_is_published_again),
        WRITING_CHAPTER(write_versions, a_site_of_version_1_is_published_again),
        WRITING_CHAPTER(write_versions, a_first_publish_is_completed_with_other_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
