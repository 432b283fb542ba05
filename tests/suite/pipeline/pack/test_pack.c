/* Writing packs. */
#include "packs.h"

#include <unistd.h>

static void files_come_from_the_folder_and_from_memory_in_the_order_asked_for(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/a.txt", "a");
    scratch_write_text(f->folder, "in/Deep/b.txt", "disk");
    scratch_write_text(f->folder, "in/z.txt", "");
    const rm_memory_file files[] = {{"deep\\b.txt", "memory", 6}, {"m.txt", "m", 1}};
    const char *const order[] = {"Z.TXT", "unknown", "../bad", "./m.txt", "z.txt"};
    const char *path = write_pack(f,
                                  (rm_pack_desc){.folder = scratch_path(f->folder, "in"),
                                                 .files = files,
                                                 .file_count = 2,
                                                 .order = order,
                                                 .order_count = COUNT_OF(order)},
                                  NULL);
    assert_holds(f, path, "z.txt:store m.txt:store a.txt:store deep/b.txt:store");
    must_mount(rm_mount_pack(f->rm, path, NULL));
    assert_streams_as(f->rm, "deep/b.txt", "memory");
}

static void each_file_gets_the_codec_that_pays(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(20 * KIB, 1), *prose = make_prose(20 * KIB, 1), *twice = make_noise(20 * KIB, 2);
    memcpy(twice + 10 * KIB, twice, 10 * KIB); /* all that it has to offer, LZ4 finds too */
    const rm_memory_file files[] = {{"noise", noise, 20 * KIB},
                                    {"prose", prose, 20 * KIB},
                                    {"prose.up", prose, 20 * KIB},
                                    {"twice", twice, 20 * KIB}};
    const char *const expected[] = {
        [RM_CODEC_AUTO] = "noise:store prose:zstd prose.up:lz4 twice:lz4",
        [RM_CODEC_STORE] = "noise:store prose:store prose.up:store twice:store",
        [RM_CODEC_LZ4] = "noise:store prose:lz4 prose.up:lz4 twice:lz4",
        [RM_CODEC_ZSTD] = "noise:store prose:zstd prose.up:zstd twice:zstd",
    };
    for (size_t codec = 0; codec < COUNT_OF(expected); codec++) {
        rm_pack_desc desc = {.files = files, .file_count = 4, .codec = (rm_codec)codec, .cooker = cook_upper};
        assert_holds(f, write_pack(f, desc, NULL), expected[codec]);
    }
    free(noise);
    free(prose);
    free(twice);
}

static void equal_files_are_stored_once(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(3 * MIB + 1, 1);
    const rm_memory_file files[] = {
        {"a", noise, 3 * MIB}, {"b", noise, KIB}, {"c", noise, KIB}, {"d", noise + 1, KIB}, {"e", noise, 3 * MIB}};
    rm_pack_progress totals;
    must_mount(rm_mount_pack(f->rm, write_pack(f, (rm_pack_desc){.files = files, .file_count = 5}, &totals), NULL));
    assert_int_equal(totals.shared_files, 2);
    assert_in_range(totals.pack_bytes, 3 * MIB + 2 * KIB, 3 * MIB + 3 * KIB);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads_as(f->rm, files[i].name, files[i].data, files[i].size);
    free(noise);
}

static void the_same_input_gives_the_same_bytes_with_any_number_of_threads(void **state)
{
    fixture *f = *state;
    uint8_t *data = make_noise(5 * MIB, 1), *prose = make_prose(400 * KIB, 1);
    memcpy(data + 2 * MIB - 100 * KIB, prose, 400 * KIB);
    static char names[300][8];
    rm_memory_file files[300] = {{"large", data, 5 * MIB}};
    for (size_t i = 1; i < COUNT_OF(files); i++) {
        snprintf(names[i], sizeof names[i], "%zu%s", i, i % 3 ? "" : ".up");
        files[i] = (rm_memory_file){names[i], prose + i % 50, 1 + i % 25 * 90};
    }
    byte_buffer first = {0};
    for (uint32_t threads = 1; threads <= 5; threads += 2) {
        rm_pack_desc desc = {.files = files, .file_count = COUNT_OF(files), .threads = threads};
        size_t size;
        char *pack = slurp_file(write_pack(f, desc, NULL), &size);
        if (threads == 1)
            buffer_append(&first, pack, size);
        assert_int_equal(size, first.size);
        assert_true(memcmp(pack, first.bytes, size) == 0);
        free(pack);
    }
    must_mount(rm_mount_pack(f->rm, scratch_path(f->folder, "out.rmpak"), NULL));
    assert_reads_as(f->rm, "large", data, 5 * MIB);
    free(first.bytes);
    free(prose);
    free(data);
}

static bool is_no_draft(const char *name, void *user)
{
    (void)user;
    return !strstr(name, "draft");
}

static void a_pack_leaves_out_itself_and_what_the_filter_refuses(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "a");
    scratch_write_text(f->folder, "draft.txt", "b");
    scratch_write_text(f->folder, ".resmgr-0123456789abcdef.tmp", "left by a killed writer");
    for (int round = 0; round < 2; round++) {
        rm_pack_desc desc = {.folder = scratch_root(f->folder), .filter = is_no_draft};
        assert_holds(f, write_pack(f, desc, NULL), "a.txt:store");
    }
}

static bool cancel_after_two(const rm_pack_progress *progress, void *user)
{
    *(rm_pack_progress *)user = *progress;
    return progress->files < 2;
}

static void assert_pack_fails(fixture *f, rm_pack_desc desc, rm_result result, const char *words)
{
    const char *path = scratch_write_text(f->folder, "out.rmpak", "the old pack");
    size_t files = count_listed(f->rm, NULL);
    assert_result(rm_pack_build(path, &desc, NULL), result);
    assert_contains(rm_last_message(), words);
    assert_streams_as(f->rm, "out.rmpak", "the old pack");
    assert_int_equal(count_listed(f->rm, NULL), files);
}

static void a_failure_or_a_cancel_names_its_cause_and_leaves_the_old_file(void **state)
{
    fixture *f = *state;
    const rm_memory_file files[] = {{"a", "1", 1}, {"b", "22", 2}, {"c.bad", "3", 1}, {"d.bad", "4", 1}, {"A", "5", 1}};
    rm_pack_progress seen;
    rm_pack_desc desc = {.files = files, .file_count = 4, .threads = f->workers + 1};
    desc.progress = cancel_after_two;
    desc.user = &seen;
    assert_pack_fails(f, desc, RM_ERR_CANCELLED, "cancelled");
    assert_true(seen.files == 2 && seen.total_files == 4 && seen.bytes == 3 && seen.total_bytes == 5);
    desc.progress = NULL;
    desc.cooker = cook_upper;
    assert_pack_fails(f, desc, RM_ERR_CORRUPT, "\"c.bad\": it is burnt");
    desc.file_count = 5;
    assert_pack_fails(f, desc, RM_ERR_AMBIGUOUS, "\"A\"");
    assert_pack_fails(f, (rm_pack_desc){.folder = scratch_path(f->folder, "none")}, RM_ERR_NOT_FOUND, "none");
    assert_pack_fails(f, (rm_pack_desc){.file_count = 1}, RM_ERR_ARGUMENT, "list");
}

static bool scribble_after_the_first_job(const rm_pack_progress *progress, void *data)
{
    if (progress->bytes > 0)
        ((uint8_t *)data)[3 * MIB - 1] = 1;
    return true;
}

static void a_large_file_that_changes_while_it_is_packed_is_an_error(void **state)
{
    void *data = calloc(3, MIB);
    rm_pack_desc desc = {.files = &(rm_memory_file){"large", data, 3 * MIB}, .file_count = 1, .threads = 1};
    desc.progress = scribble_after_the_first_job;
    desc.user = data;
    assert_pack_fails(*state, desc, RM_ERR_IO, "changed while");
    free(data);
}

static void each_allocation_of_the_writer_may_fail(void **state)
{
    fixture *f = *state;
    uint8_t *prose = make_prose(2 * KIB, 1);
    scratch_write(f->folder, "in/a.txt", prose, 2 * KIB);
    const char *const order[] = {"b.up"};
    counting_allocator memory;
    bool refused = true;
    for (size_t allowed = 0; refused; allowed++) {
        rm_pack_desc desc = {scratch_path(f->folder, "in"), &(rm_memory_file){"b.up", prose, KIB}, 1, order, 1};
        desc.cooker = cook_upper;
        desc.threads = f->workers + 1;
        desc.allocator = counting_allocator_init(&memory);
        counting_allocator_refuse(&memory, allowed, 1);
        rm_result result = rm_pack_build(scratch_path(f->folder, "out.rmpak"), &desc, NULL);
        refused = counting_allocator_counts(&memory).refused > 0;
        if (result == RM_OK)
            assert_holds(f, scratch_path(f->folder, "out.rmpak"), "b.up:lz4 a.txt:zstd");
        else
            assert_result(result, refused ? RM_ERR_NO_MEMORY : RM_OK);
        assert_all_freed(&memory);
    }
    assert_int_equal(count_listed(f->rm, NULL), 2);
    free(prose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(files_come_from_the_folder_and_from_memory_in_the_order_asked_for),
        WITH_MANAGER(each_file_gets_the_codec_that_pays),
        WITH_MANAGER(equal_files_are_stored_once),
        WITH_MANAGER(the_same_input_gives_the_same_bytes_with_any_number_of_threads),
        WITH_MANAGER(a_pack_leaves_out_itself_and_what_the_filter_refuses),
        WITH_EACH_MANAGER(a_failure_or_a_cancel_names_its_cause_and_leaves_the_old_file),
        WITH_MANAGER(a_large_file_that_changes_while_it_is_packed_is_an_error),
        WITH_EACH_MANAGER(each_allocation_of_the_writer_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
