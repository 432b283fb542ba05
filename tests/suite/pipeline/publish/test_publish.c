/* Laying out a folder as a site. */
#include "support.h"

#include "base/os/file.h"

#define PIT "<Resource author='Ann' category='maps' name='pit' version='1.2' type='level'/>\n"

typedef struct names {
    log_capture log;
    char text[1024];
} names;

static void note_file(const rm_repository_file *file, void *user)
{
    char *text = ((names *)user)->text;
    (void)snprintf(text + strlen(text), 100, "%s%s%s", *text ? " " : "", file->path, file->manifest ? "*" : "");
}

/* Manifests are starred. */
static void assert_publishes(scratch_folder *disk, const char *site, const char *expected)
{
    names seen = {.text = ""};
    log_capture_init(&seen.log);
    rm_publish_desc desc = {.log = log_capture_write, .on_file = note_file, .user = &seen};
    assert_ok(rm_publish(scratch_path(disk, "in"), scratch_path(disk, site), &desc));
    assert_string_equal(seen.text, expected);
    assert_int_equal(log_capture_count(&seen.log, RM_LOG_WARNING, ""), 0);
    log_capture_clear(&seen.log);
}

static uint64_t stamp_of(scratch_folder *disk, const char *name)
{
    rmi_file_status status = {0};
    return rmi_path_status(scratch_path(disk, name), false, &status) == RM_OK ? status.stamp : 0;
}

/* 1.0's sample, and a line that 1.0 skips. */
static void assert_index_is_the_sample(scratch_folder *disk, const char *name)
{
    char *sample = slurp_file(PROJECT_ROOT "/tests/formats/repository-index-1.txt", NULL), expected[1024];
    const char *end = strstr(sample, "\nend\t");
    (void)snprintf(expected, sizeof expected, "%.*s\nby-hash%s", (int)(end - sample), sample, end);
    free(sample);
    assert_file_is(disk, name, expected);
}

static void the_index_is_that_of_version_1_with_one_more_line(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/Ann/100% floor.txt", "floor\n");
    scratch_write_text(disk, "in/pit.XML", PIT);
    scratch_write_text(disk, "in/.git/config", "private");
    scratch_write_text(disk, "in/Ann/.DS_Store", "litter");
    assert_publishes(disk, "out/site", "Ann/100% floor.txt Ann/maps/pit-1.2.level.xml*");
    assert_file_is(disk, "out/site/Ann/maps/pit-1.2.level.xml", PIT);
    assert_int_equal(stamp_of(disk, "out/site/.git"), 0);
    assert_index_is_the_sample(disk, "out/site/resmgr-index.txt");
}

static void a_manifest_that_is_moved_still_finds_its_files(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/work/a.xml",
                       "<Resource author='Ann' category='' name='a' type='t'><Files>"
                       "<File id='1' type='blob' src='./art/near'/><File id='2' type='blob' src='far'/>"
                       "<File id='3' type='manifest' src='pit.xml'/><File id='4' type='blob' src='bundled'/>"
                       "</Files></Resource>");
    scratch_write_text(disk, "in/work/art/near", "near");
    scratch_write_text(disk, "in/far", "far");
    scratch_write_text(disk, "in/pit.xml", PIT);
    assert_publishes(disk, "site",
                     "Ann/a-1.0.t.xml* Ann/art/near Ann/maps/pit-1.2.level.xml* far pit.xml work/art/near");
    assert_file_is(disk, "site/Ann/art/near", "near");
}

static void publishing_again_writes_only_what_changed(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/same", "same");
    scratch_write_text(disk, "in/changed", "old");
    scratch_write_text(disk, "in/gone", "gone");
    assert_publishes(disk, "site", "changed gone same");
    uint64_t same = stamp_of(disk, "site/same"), index = stamp_of(disk, "site/resmgr-index.txt");
    assert_publishes(disk, "site", "changed gone same");
    assert_int_equal(stamp_of(disk, "site/resmgr-index.txt"), index);

    scratch_write_text(disk, "in/changed", "new");
    scratch_remove(disk, "in/gone");
    assert_publishes(disk, "site", "changed same");
    assert_int_equal(stamp_of(disk, "site/same"), same);
    assert_file_is(disk, "site/changed", "new");
    assert_false(scratch_exists(disk, "site/gone"));
}

static void a_site_may_lie_in_its_folder_or_be_that_folder(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/pit.xml", PIT);
    for (int i = 0; i < 2; i++)
        assert_publishes(disk, "in/site", "Ann/maps/pit-1.2.level.xml*");
    scratch_remove(disk, "in/site");
    for (int i = 0; i < 2; i++)
        assert_publishes(disk, "in", "Ann/maps/pit-1.2.level.xml*");
}

static void assert_refused(scratch_folder *disk, rm_result result, const char *part)
{
    assert_result(rm_publish(scratch_path(disk, "in"), scratch_path(disk, "site"), NULL), result);
    assert_contains(rm_last_message(), part);
    assert_int_equal(stamp_of(disk, "site/a"), 0);
}

static void a_folder_has_one_spelling_in_a_site(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/pit.xml", PIT);
    scratch_write_text(disk, "in/ann/MAPS/z.txt", "z");
    assert_publishes(disk, "site", "Ann/maps/pit-1.2.level.xml* Ann/maps/z.txt");

    scratch_remove(disk, "in/ann");
    scratch_write_text(disk, "in/ANN/a.txt", "a");
    scratch_write_text(disk, "in/ANN/maps/Z.txt", "new");
    assert_publishes(disk, "site", "Ann/a.txt Ann/maps/pit-1.2.level.xml* Ann/maps/z.txt");
    assert_file_is(disk, "site/Ann/maps/z.txt", "new");
    /* In place, a copy under another spelling would be its original's twin. */
    assert_publishes(disk, "in", "ANN/a.txt ANN/maps/pit-1.2.level.xml* ANN/maps/Z.txt");
}

static void bad_input_is_named_and_nothing_is_written(void **state)
{
    scratch_folder *disk = *state;
    assert_refused(disk, RM_ERR_NOT_FOUND, "/in");
    scratch_write_text(disk, "in/a", "a");
    scratch_write_text(disk, "in/one.xml", PIT);
    scratch_write_text(disk, "in/two.xml", PIT "<!-- another -->");
    assert_refused(disk, RM_ERR_AMBIGUOUS, "Ann/maps/pit-1.2.level.xml");
    scratch_write_text(disk, "in/two.xml", "<Resource name='cut'>");
    assert_refused(disk, RM_ERR_CORRUPT, "two.xml");
    scratch_write_text(disk, "in/two.xml", "<resource name='cut'>");
    assert_refused(disk, RM_ERR_CORRUPT, "two.xml");
    scratch_write_text(disk, "in/two.xml", "<Resource author='..' name='out'/>");
    assert_refused(disk, RM_ERR_NAME, "two.xml");
    assert_result(rm_publish(NULL, "", NULL), RM_ERR_ARGUMENT);

    scratch_write_text(disk, "in/two.xml", "<Resources> & not even well-formed");
    assert_publishes(disk, "site", "a Ann/maps/pit-1.2.level.xml* two.xml");
}

static void count_manifest(const rm_repository_file *file, void *user)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    *(size_t *)user += file->manifest &&
                       rmi_join_path(path, corpus_path("armagetron/installed"), file->path) == RM_OK &&
                       rmi_path_status(path, true, &status) == RM_OK && status.size == file->size;
}

static void real_resources_are_published_where_they_lie(void **state)
{
    size_t manifests = 0;
    assert_ok(rm_publish(corpus_path("armagetron/installed"), scratch_root(*state),
                         &(rm_publish_desc){.on_file = count_manifest, .user = &manifests}));
    assert_int_equal(manifests, 30);
}

static void every_allocation_of_publishing_may_fail(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "in/Ann/100% floor.txt", "floor\n");
    scratch_write_text(disk, "in/pit.xml", PIT);
    counting_allocator memory;
    size_t after = 0;
    do {
        rm_publish_desc desc = {.allocator = counting_allocator_init(&memory)};
        counting_allocator_refuse(&memory, after++, 1);
        rm_result result = rm_publish(scratch_path(disk, "in"), scratch_path(disk, "site"), &desc);
        if (result == RM_OK)
            assert_index_is_the_sample(disk, "site/resmgr-index.txt");
        else
            assert_result(result, RM_ERR_NO_MEMORY);
        assert_all_freed(&memory);
    } while (counting_allocator_counts(&memory).refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(the_index_is_that_of_version_1_with_one_more_line),
        WITH_SCRATCH(a_manifest_that_is_moved_still_finds_its_files),
        WITH_SCRATCH(publishing_again_writes_only_what_changed),
        WITH_SCRATCH(a_site_may_lie_in_its_folder_or_be_that_folder),
        WITH_SCRATCH(a_folder_has_one_spelling_in_a_site),
        WITH_SCRATCH(bad_input_is_named_and_nothing_is_written),
        WITH_SCRATCH(real_resources_are_published_where_they_lie),
        WITH_SCRATCH(every_allocation_of_publishing_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
