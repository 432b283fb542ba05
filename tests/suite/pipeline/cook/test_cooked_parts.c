/* What a cooked mount reads when a file is opened again and again for a part of it. Linux counts the bytes. */
#include "cookers.h"

#include <dirent.h>
#include <utime.h>

#define RULES "[*.big]\ncook = fill\n"
#define SIZE (1 << 20)
#define PART (64 << 10)

/* Each byte is the sum of its position's, the source's first, and the first of "key", if there is one. */
static uint8_t byte_at(size_t position, int sum)
{
    return (uint8_t)(position % 251 + (size_t)sum);
}

static rm_result cook_fill(rm_cook *cook, void *user)
{
    count_run(user);
    rm_bytes key;
    int sum = *(const uint8_t *)rm_cook_bytes(cook).data;
    if (rm_cook_read(cook, "key", &key) == RM_OK)
        sum += *(const uint8_t *)key.data;
    uint8_t *out = rm_cook_alloc(cook, SIZE);
    for (size_t i = 0; out && i < SIZE; i++)
        out[i] = byte_at(i, sum);
    return out ? rm_cook_emit(cook, NULL, NULL, (rm_bytes){out, SIZE}) : RM_ERR_NO_MEMORY;
}

static uint64_t bytes_read(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    if (!file || ON_WINDOWS) /* under Wine it would be the server's */
        return 0;
    assert_true(fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtoull(line + strlen("rchar:"), NULL, 10);
}

/* A file that has only just been written is never judged by its stamp. */
static void put_old(project *p, const char *path, const char *text, time_t modified)
{
    assert_int_equal(utime(scratch_write_text(p->f->folder, path, text), &(struct utimbuf){modified, modified}), 0);
}

static rm_mount mount_project(project *p)
{
    return must_mount(rm_mount_cooked(p->f->rm, p->desc.folder, &p->desc.cook, NULL));
}

static void start(project *p, fixture *f)
{
    open_project(p, f, RULES);
    p->cookers[0] = (rm_cooker_desc){"fill", 1, cook_fill, p};
    put_old(p, "in/a.big", "a", 1000);
}

static void assert_part(project *p, size_t offset, int sum)
{
    static uint8_t got[PART], expected[PART];
    for (size_t i = 0; i < PART; i++)
        expected[i] = byte_at(offset + i, sum);
    rm_stream *stream = rm_stream_open(p->f->rm, "a.big");
    assert_non_null(stream);
    assert_int_equal(rm_stream_size(stream), SIZE);
    assert_ok(rm_stream_read_at(stream, offset, got, PART));
    assert_ok(rm_stream_close(stream));
    assert_memory_equal(got, expected, PART);
}

static void a_further_part_costs_its_own_size(void **state)
{
    if (bytes_read() == 0)
        skip_because("this system doesn't count the bytes that a process reads");
    project p;
    start(&p, *state);
    build(&p); /* so the result in the cache is compressed */
    for (int run = 0; run < 2; run++) {
        rm_mount mount = mount_project(&p);
        assert_part(&p, 0, 'a');
        uint64_t before = bytes_read();
        for (size_t offset = PART; offset < SIZE; offset += PART)
            assert_part(&p, offset, 'a');
        assert_in_range(bytes_read() - before, SIZE - PART, (SIZE - PART) * 102 / 100);
        assert_ok(rm_unmount(p.f->rm, mount));
    }
    assert_int_equal(p.runs, 1);
}

static void a_change_to_the_source_or_an_input_is_seen_without_a_watch(void **state)
{
    project p;
    start(&p, *state);
    rm_mount mount = mount_project(&p);
    assert_part(&p, 0, 'a');
    put_old(&p, "in/a.big", "b", 2000);
    assert_part(&p, 0, 'b');
    put_old(&p, "in/key", "1", 1000);
    assert_part(&p, 0, 'b' + '1');
    put_old(&p, "in/key", "2", 2000);
    assert_part(&p, 0, 'b' + '2');
    scratch_remove(p.f->folder, "in/key");
    assert_part(&p, 0, 'b');
    for (char text[] = "c"; text[0] < 'g'; text[0]++) { /* perhaps within one tick of the file's time */
        put(&p, "a.big", text);
        assert_part(&p, 0, text[0]);
    }
    assert_ok(rm_unmount(p.f->rm, mount));
}

static void spoil_the_cache(project *p, bool remove_files)
{
    DIR *folder = opendir(p->desc.cook.cache);
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) { /* NOLINT(concurrency-mt-unsafe) */
        char name[300];
        snprintf(name, sizeof name, "cache/%s", entry->d_name);
        if (!strstr(name, ".rmcook"))
            continue;
        if (remove_files) {
            scratch_remove(p->f->folder, name);
            continue;
        }
        const char *path = scratch_path(p->f->folder, name);
        FILE *file = fopen(path, "r+b");
        assert_true(file && fputs("damage", file) >= 0 && fclose(file) == 0);
        assert_int_equal(utime(path, &(struct utimbuf){1000, 1000}), 0);
    }
    closedir(folder);
}

static void a_damaged_or_missing_copy_is_made_again(void **state)
{
    project p;
    start(&p, *state);
    rm_mount mount = mount_project(&p);
    assert_part(&p, 0, 'a');
    for (int round = 0; round < 2; round++) {
        spoil_the_cache(&p, round == 1);
        assert_part(&p, 0, 'a');
        assert_part(&p, 0, 'a');
        assert_int_equal(p.runs, 2 + round);
    }
    assert_ok(rm_unmount(p.f->rm, mount));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_further_part_costs_its_own_size),
        WITH_MANAGER(a_change_to_the_source_or_an_input_is_seen_without_a_watch),
        WITH_MANAGER(a_damaged_or_missing_copy_is_made_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
