/* A repository's work comes in bounded steps, and its memory goes when the work is done. The linker sends the costly
 * calls through the wrappers here, which count them. There are no workers, so everything runs on the test's thread. */
#include "site.h"

#include "sources/repository/fetch.h"
#include "sources/repository/site_index.h"

#define KIB ((size_t)1 << 10)

typedef struct work {
    size_t file_calls, hashed_bytes, parsed_lines;
} work;

static _Thread_local work total; /* the web server opens its files with the same calls */
static work most_in_a_poll;
static size_t hashed_outside_polls;

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chose these names. */
#define COUNT(field, function, parameters, arguments)                                                                  \
    rm_result __real_##function parameters;                                                                            \
    rm_result __wrap_##function parameters;                                                                            \
    rm_result __wrap_##function parameters                                                                             \
    {                                                                                                                  \
        total.field++;                                                                                                 \
        return __real_##function arguments;                                                                            \
    }

COUNT(file_calls, rmi_path_status, (const char *path, bool follow, rmi_file_status *status), (path, follow, status))
COUNT(file_calls, rmi_file_open, (const char *path, rmi_file *file, rmi_file_status *status), (path, file, status))
COUNT(file_calls, rmi_remove_file, (const char *path), (path))
COUNT(parsed_lines, rmi_site_index_parse_line, (const rm_allocator *allocator, rmi_site_index *index, rmi_lines *lines),
      (allocator, index, lines))

static bool polling;

void __real_rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size);
void __wrap_rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size);
void __wrap_rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size)
{
    total.hashed_bytes += size;
    hashed_outside_polls += polling ? 0 : size;
    __real_rmi_sha256_add(hash, data, size);
}

uint32_t __real_rmi_repository_poll(const rm_source_poll *poll, void *repository);
uint32_t __wrap_rmi_repository_poll(const rm_source_poll *poll, void *repository);
uint32_t __wrap_rmi_repository_poll(const rm_source_poll *poll, void *repository)
{
    work before = total;
    polling = true;
    uint32_t next_us = __real_rmi_repository_poll(poll, repository);
    polling = false;
    most_in_a_poll.file_calls = larger(most_in_a_poll.file_calls, total.file_calls - before.file_calls);
    most_in_a_poll.hashed_bytes = larger(most_in_a_poll.hashed_bytes, total.hashed_bytes - before.hashed_bytes);
    most_in_a_poll.parsed_lines = larger(most_in_a_poll.parsed_lines, total.parsed_lines - before.parsed_lines);
    return next_us;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void reset_counts(void)
{
    total = most_in_a_poll = (work){0};
    hashed_outside_polls = 0;
}

static size_t live_bytes(site *s)
{
    return counting_allocator_counts(&s->f->memory).live_bytes;
}

static void a_large_cache_is_scanned_and_trimmed_a_little_in_each_poll(void **state)
{
    site *s = *state;
    for (unsigned i = 0; i < 2000; i++)
        scratch_write_text(s->disk, site_format(s, "cache/%032x-%032x.rmdata", i, i), "x");
    s->desc.offline = true;
    s->desc.max_cache_bytes = 8 * KIB * 1024;
    site_run(s);
    size_t before = live_bytes(s);
    reset_counts();
    UPDATE_UNTIL(s->f->rm, total.file_calls > 2000 && live_bytes(s) < before + 8 * KIB);
    assert_int_equal(count_entries(s->desc.cache_dir), 1024 * 15 / 16);
    assert_in_range(most_in_a_poll.file_calls, 1, 200);
}

static void a_large_index_is_parsed_a_little_in_each_poll(void **state)
{
    site *s = *state;
    char sha256[RMI_SHA256_HEX];
    assert_ok(rmi_sha256_of("a", 1, sha256));
    FILE *index = fopen(scratch_path(s->disk, "www/" INDEX), "w");
    assert_non_null(index);
    (void)fputs("resmgr-index 1\n", index);
    for (int i = 10000; i > 0; i--) /* not in order, which would be no excuse for one long sort */
        (void)fprintf(index, "file\t%s\t1\tFile%d\n", sha256, i);
    (void)fputs("end\t10000\n", index);
    assert_int_equal(fclose(index), 0);
    scratch_write_text(s->disk, "www/File77", "a");
    site_run(s);
    reset_counts();
    assert_loads(s, "file77", "a");
    assert_int_equal(total.parsed_lines, 10001);
    assert_in_range(most_in_a_poll.parsed_lines, 1, 512);
    for (int i = 0; i <= 10001; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "file%d", i);
        assert_int_equal(rm_mounts_of(s->f->rm, name, NULL, 0), i >= 1 && i <= 10000);
    }
}

static void a_large_cached_file_is_hashed_in_slices_and_only_once(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 3000 * KIB, 1);
    site_publish(s, "big", text);
    site_run(s);
    assert_loads(s, "big", text);
    s->desc.offline = true;
    site_run(s);
    reset_counts();
    assert_loads(s, "big", text);
    assert_loads(s, "big", text);
    assert_in_range(total.hashed_bytes, 3000 * KIB, 3010 * KIB);
    assert_in_range(most_in_a_poll.hashed_bytes, 1, 130 * KIB);
    assert_in_range(hashed_outside_polls, 0, 10 * KIB);
}

static void a_large_part_is_hashed_in_slices_before_it_is_resumed(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 3000 * KIB, 1);
    site_publish(s, "big", text);
    web_server_break(s->server, (web_fault){"big", WEB_CUT, 2990 * KIB, .times = 1});
    s->desc.attempts = 1;
    site_run(s);
    assert_load_fails(s, "big", RM_ERR_NETWORK, "big");
    reset_counts();
    assert_loads(s, "big", text);
    assert_int_equal(web_server_count(s->server, "Range: "), 1);
    assert_in_range(most_in_a_poll.hashed_bytes, 1, 300 * KIB);
}

static rm_result read_side_files(rm_load *load, void *user)
{
    (void)user;
    rm_bytes bytes;
    const char *names[] = {"big0", "big1", "big2", "big3"};
    for (size_t i = 0; i < 4; i++) {
        rm_result result = rm_load_read(load, names[i], &bytes);
        if (result != RM_OK)
            return result;
    }
    return rm_load_fail(load, RM_ERR_CORRUPT, "read them all");
}

static void a_loader_with_several_large_side_files_has_each_hashed_once(void **state)
{
    site *s = *state;
    for (unsigned i = 0; i < 4; i++)
        site_publish(s, site_format(s, "big%u", i), site_long_text(s, 1100 * KIB, i));
    scratch_write_text(s->f->folder, "model", "");
    site_run(s);
    assert_int_equal(site_load_many(s, "big", 4), 4);
    site_run(s);
    s->blob = rm_register_type(s->f->rm, &(rm_type_desc){.name = "model"});
    assert_ok(rm_register_loader(s->f->rm, &(rm_loader_desc){.type = s->blob, .load = read_side_files}));
    reset_counts();
    assert_load_fails(s, "model", RM_ERR_CORRUPT, "read them all");
    assert_in_range(total.hashed_bytes, 4400 * KIB, 4450 * KIB);
}

static void a_miss_in_an_indexed_repository_touches_no_file_and_hashes_nothing(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    s->desc.rank_with_local = true; /* so that no miss ever waits for a newer index */
    site_run(s);
    assert_ok(rm_unmount(s->f->rm, s->f->mount));
    assert_loads(s, "a.txt", "a");
    reset_counts();
    for (int i = 0; i < 100; i++) {
        assert_null(rm_stream_open(s->f->rm, site_format(s, "missing%d", i)));
        assert_int_equal(rm_mounts_of(s->f->rm, site_format(s, "missing%d", i), NULL, 0), 0);
    }
    assert_int_equal(total.file_calls + total.hashed_bytes, 0);
}

static void fetches_leave_no_memory_behind_even_if_nobody_takes_their_outcomes(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    static rmi_holds holds;
    rmi_fetches fetches;
    rmi_holds_init(&holds);
    rmi_fetches_init(&fetches, &allocator, &holds);
    for (rm_id id = 1; id <= 1000; id++)
        assert_result(rmi_fetch_request(&fetches, &(rm_file_request){.name = "a"}, id, &fetches.downloads), RM_PENDING);
    for (rm_id id = 1; id <= 500; id++)
        rmi_fetch_cancel(&fetches, "a", id);
    uint64_t last_us = 0;
    for (rmi_fetch *fetch; (fetch = rmi_fetch_pop(&fetches.downloads)) != NULL;) {
        rmi_fetch_settle(&fetches, fetch, (rmi_fetch_outcome){.result = RM_OK}, NULL);
        last_us = fetch->settled_us;
        rmi_fetch_release(&fetches, rmi_fetch_pop(&fetches.arrived));
    }
    assert_true(rmi_fetches_expire(&fetches, 0) <= last_us + RMI_OUTCOME_LIFE_US);
    assert_int_equal(fetches.by_id.count, 500);

    size_t calls = 1;
    while (rmi_fetches_expire(&fetches, last_us + RMI_OUTCOME_LIFE_US) != UINT64_MAX)
        calls++;
    assert_true(calls > 4);
    assert_all_freed(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SITE(a_large_cache_is_scanned_and_trimmed_a_little_in_each_poll),
        WITH_SITE(a_large_index_is_parsed_a_little_in_each_poll),
        WITH_SITE(a_large_cached_file_is_hashed_in_slices_and_only_once),
        WITH_SITE(a_large_part_is_hashed_in_slices_before_it_is_resumed),
        WITH_SITE(a_loader_with_several_large_side_files_has_each_hashed_once),
        WITH_SITE(a_miss_in_an_indexed_repository_touches_no_file_and_hashes_nothing),
        cmocka_unit_test(fetches_leave_no_memory_behind_even_if_nobody_takes_their_outcomes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
