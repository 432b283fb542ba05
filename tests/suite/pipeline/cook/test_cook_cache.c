/* Incremental builds: what is reused, and that it is never stale. */
#include "cookers.h"
#include "dice.h"

#include "base/os/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define RULES "[**/*.txt]\ncook = splice\n"

static void assert_cooks(project *p, int runs, const char *reason)
{
    build(p);
    assert_int_equal(p->runs, runs);
    assert_contains(p->reasons, reason);
}

/* With no cache, and two threads. */
static void assert_equals_a_clean_build(project *p)
{
    rm_pack_desc clean = p->desc;
    clean.cook.cache = NULL;
    clean.on_cooked = NULL;
    clean.threads = 2;
    const char *path = scratch_path(p->f->folder, "clean.rmpak");
    assert_ok(rm_pack_build(path, &clean, NULL));
    size_t size, expected_size;
    char *pack = slurp_file(scratch_path(p->f->folder, "out.rmpak"), &size),
         *expected = slurp_file(path, &expected_size);
    assert_true(size == expected_size && memcmp(pack, expected, size) == 0);
    free(pack);
    free(expected);
}

static void a_file_is_cooked_again_only_for_a_reason(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    put(&p, "a.txt", "<inc> <optional>");
    put(&p, "b.txt", "b");
    put(&p, "twin.txt", "b");
    put(&p, "inc", "1");
    assert_int_equal(build(&p).reused_files, 0);
    assert_contains(p.reasons, "a.txt (splice): it is new");
    assert_int_equal(build(&p).reused_files, 4);
    assert_int_equal(p.runs, 0);

    put(&p, "b.txt", "c");
    assert_cooks(&p, 1, "b.txt (splice): its contents changed");
    put(&p, "inc", "2");
    assert_cooks(&p, 1, "\"inc\" changed");
    put(&p, "optional", "");
    assert_cooks(&p, 1, "\"optional\" changed");
    set_rules(&p, RULES "[b.txt]\nprefix = >\n");
    assert_cooks(&p, 1, "its settings changed");
    set_rules(&p, "# moved down\n" RULES);
    assert_cooks(&p, 0, "");
    p.desc.codec = RM_CODEC_ZSTD;
    assert_cooks(&p, 0, "");
    p.cookers[0].version++;
    assert_cooks(&p, 3, "version");
    assert_packed(&p, "a.txt", "2 ");
}

static void moving_a_folder_cooks_only_what_asked_for_its_name(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    put(&p, "old/plain.txt", "plain");
    put(&p, "old/including.txt", "<./inc>");
    put(&p, "old/named.txt", "@");
    put(&p, "old/inc", "near");
    build(&p);
    assert_int_equal(rename(scratch_path(p.f->folder, "in/old"), scratch_path(p.f->folder, "in/new")), 0);
    assert_cooks(&p, 1, "new/named.txt");
    assert_packed(&p, "new/named.txt", "new/named.txt");
    put(&p, "other/including.txt", "<./inc>");
    assert_cooks(&p, 1, "other/including.txt");
    assert_packed(&p, "other/including.txt", "?");
    assert_cooks(&p, 0, "");
}

static void large_and_cooked_files_come_back_from_the_cache_to_the_byte(void **state)
{
    project p;
    open_project(&p, *state, "[*.ppm]\ncook = image\n");
    uint8_t *data = make_noise(2 * MIB + 300 * KIB, 1);
    memset(data + 2 * MIB - 1, 'x', 300 * KIB);
    scratch_write(p.f->folder, "in/large", data, 2 * MIB + 300 * KIB);
    memcpy(data + 2 * MIB, "P6 300 300 255\n", 15);
    scratch_write(p.f->folder, "in/a.ppm", data + 2 * MIB, 15 + 300 * 300 * 3);
    free(data);
    put(&p, "empty", "");
    p.desc.codec = RM_CODEC_STORE;
    build(&p);
    p.desc.codec = RM_CODEC_AUTO;
    for (int round = 0; round < 2; round++)
        assert_int_equal(build(&p).reused_files, 3);
    assert_equals_a_clean_build(&p);
}

/* Calls visit for each entry of the cache, and returns their sizes in all. */
static size_t each_entry(project *p, void (*visit)(const char *path, size_t size))
{
    size_t total = 0;
    rmi_folder_reader cache;
    assert_ok(rmi_folder_reader_open(&cache, scratch_path(p->f->folder, "cache")));
    for (rm_result result; rmi_folder_reader_next(&cache, &result);) {
        if (!rmi_ends_with(cache.name, ".rmcook"))
            continue;
        char path[RMI_PATH_SIZE];
        struct stat status;
        assert_ok(rmi_join_path(path, cache.path, cache.name));
        assert_int_equal(stat(path, &status), 0);
        total += (size_t)status.st_size;
        if (visit)
            visit(path, (size_t)status.st_size);
    }
    rmi_folder_reader_close(&cache);
    assert_int_not_equal(total, 0);
    return total;
}

static void cut_short(const char *path, size_t size)
{
    assert_int_equal(truncate(path, (off_t)size / 10), 0);
}

static void change_a_byte(const char *path, size_t size)
{
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, "\x55", 1, (off_t)size - 9), 1);
    close(file);
}

static void a_damaged_entry_is_cooked_again(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    put(&p, "a.txt", "<inc>");
    put(&p, "inc", "text");
    build(&p);
    void (*const damages[])(const char *, size_t) = {change_a_byte, cut_short};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        each_entry(&p, damages[i]);
        assert_cooks(&p, 1, "a.txt");
        assert_packed(&p, "a.txt", "text");
        assert_cooks(&p, 0, "");
    }
}

static void the_cache_keeps_to_its_size_and_to_its_own_files(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    p.desc.cook.max_cache_bytes = 6 * 4096;
    scratch_write_text(p.f->folder, "cache/notes", "mine");
    put(&p, "steady.txt", "steady");
    for (int i = 0; i < 10; i++) {
        put(&p, "a.txt", (char[]){(char)('0' + i), 0});
        assert_cooks(&p, i ? 1 : 2, "");
    }
    assert_int_equal(count_entries(p.desc.cook.cache), 6 + 1);
    assert_file_is(p.f->folder, "cache/notes", "mine");
}

static void a_cache_among_the_sources_is_not_packed(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    p.desc.cook.cache = scratch_path(p.f->folder, "in/cache");
    put(&p, "a.txt", "a");
    build(&p);
    assert_int_equal(build(&p).files, 1);
}

static void change_at_random(project *p, uint64_t *d)
{
    static const char *const names[] = {"in/a.txt", "in/b.txt", "in/d/a.txt", "in/d/b.txt",
                                        "in/d/i",   "in/i",     "in/j",       "in/d/c.md"};
    static const char *const texts[] = {"11111", "22222", "<./i>", "<d/i>", "<j> @", "<j> 1", "<i> 1", ""};
    static const char *const rules[] = {RULES,
                                        RULES "prefix = 1\n",
                                        RULES "prefix = 2\n",
                                        RULES "[d/**]\nformat = f\n",
                                        RULES "[**/i]\ncook = skip\n[**/*.md]\ncook = splice\n",
                                        ""};
    const char *name = names[roll(d, COUNT_OF(names))], *path = scratch_path(p->f->folder, name);
    switch (roll(d, 8)) {
    case 0:
        (void)unlink(path);
        break;
    case 1:
        (void)rename(path, scratch_path(p->f->folder, names[roll(d, COUNT_OF(names))]));
        break;
    case 2:
        set_rules(p, rules[roll(d, COUNT_OF(rules))]);
        break;
    default: /* the texts have one size, and every file one time, as if the clock stood still */
        scratch_write_text(p->f->folder, name, texts[roll(d, COUNT_OF(texts))]);
        set_file_time(path, 1000000000, 0);
    }
}

static void after_random_changes_an_incremental_build_equals_a_clean_one(void **state)
{
    project p;
    open_project(&p, *state, RULES);
    uint64_t d = 18;
    size_t reused = 0, cooked = 0;
    for (int step = 0; step < 120; step++) {
        for (size_t changes = 1 + roll(&d, 2); changes > 0; changes--)
            change_at_random(&p, &d);
        reused += build(&p).reused_files;
        cooked += (size_t)p.runs;
        assert_equals_a_clean_build(&p);
    }
    assert_true(reused > 200 && cooked > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_file_is_cooked_again_only_for_a_reason),
        WITH_MANAGER(moving_a_folder_cooks_only_what_asked_for_its_name),
        WITH_MANAGER(large_and_cooked_files_come_back_from_the_cache_to_the_byte),
        WITH_MANAGER(a_damaged_entry_is_cooked_again),
        WITH_MANAGER(the_cache_keeps_to_its_size_and_to_its_own_files),
        WITH_MANAGER(a_cache_among_the_sources_is_not_packed),
        WITH_MANAGER(after_random_changes_an_incremental_build_equals_a_clean_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
