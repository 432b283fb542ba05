/* The pack writer's memory is bounded by what files decode to, however small they are and however many threads run. */
#include "packs.h"

#include <unistd.h>

#define BUDGET (256 * MIB)
#define COMPRESSORS (32 * MIB) /* more than all threads have for LZ4 */
#define FILES 24

typedef struct kitchen {
    size_t scratch, output; /* what each file takes */
    size_t hold_first_for;  /* the first file is not done until this many others have started */
    bool fails;             /* and then it fails */
    test_gate started;      /* open; it only counts */
} kitchen;

static rm_result cook(rm_cook *job, void *user)
{
    rm_allocator allocator = rm_cook_allocator(job);
    kitchen *k = user;
    gate_pass(&k->started);
    void *scratch = allocator.alloc(k->scratch, 16, allocator.user);
    bool first = strcmp(rm_cook_name(job), "00") == 0;
    while (first && gate_arrivals(&k->started) <= k->hold_first_for)
        usleep(100);
    if (k->scratch > MIB)
        usleep(5000); /* so that, unless they are made to wait, the threads overlap; no result depends on it */
    void *data = first && k->fails ? NULL : rm_cook_alloc(job, k->output);
    allocator.free(scratch, k->scratch, allocator.user);
    if (!data)
        return rm_fail(RM_ERR_CORRUPT, "it is burnt");
    return rm_cook_emit(job, NULL, "zeros", (rm_bytes){memset(data, 0, k->output), k->output});
}

/* Returns the peak of memory. */
static size_t pack_tiny_files(scratch_folder *disk, kitchen k, uint32_t threads)
{
    char names[FILES][4];
    rm_memory_file files[FILES];
    for (int i = 0; i < FILES; i++) {
        snprintf(names[i], sizeof names[i], "%02d", i);
        files[i] = (rm_memory_file){names[i], "x", 1};
    }
    gate_init(&k.started);
    gate_open(&k.started);
    counting_allocator memory;
    rm_pack_desc desc = {.files = files, .file_count = FILES, .threads = threads, .cooker = cook, .cooker_user = &k};
    desc.allocator = counting_allocator_init(&memory);
    rm_pack_progress totals;
    assert_result(rm_pack_build(scratch_path(disk, "a.rmpak"), &desc, &totals), k.fails ? RM_ERR_CORRUPT : RM_OK);
    assert_int_equal(totals.cooked_files, k.fails ? 0 : FILES);
    assert_all_freed(&memory);
    gate_destroy(&k.started);
    return counting_allocator_counts(&memory).peak_bytes;
}

/* The scratch is never touched, so it costs no real memory. With a thread for each file, all could hold it at once. */
static void threads_wait_for_memory_while_they_cook(void **state)
{
    kitchen k = {.scratch = 60 * MIB, .output = 1, .hold_first_for = 3};
    assert_in_range(pack_tiny_files(*state, k, FILES), k.scratch, BUDGET + 2 * k.scratch + COMPRESSORS);
}

static void a_file_larger_than_the_budget_is_still_cooked(void **state)
{
    kitchen k = {.scratch = BUDGET + MIB, .output = 1};
    assert_in_range(pack_tiny_files(*state, k, 8), k.scratch, 2 * k.scratch + COMPRESSORS);
}

static void files_that_wait_behind_a_slow_one_hold_only_their_compressed_size(void **state)
{
    kitchen k = {.scratch = 1, .output = 6 * MIB, .hold_first_for = FILES - 1};
    assert_in_range(pack_tiny_files(*state, k, 2), k.output, FILES * k.output / 2);
}

static void a_failure_ends_the_threads_that_wait(void **state)
{
    pack_tiny_files(*state, (kitchen){.scratch = 100 * MIB, .output = 1, .hold_first_for = 1, .fails = true}, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(threads_wait_for_memory_while_they_cook),
        WITH_SCRATCH(a_file_larger_than_the_budget_is_still_cooked),
        WITH_SCRATCH(files_that_wait_behind_a_slow_one_hold_only_their_compressed_size),
        WITH_SCRATCH(a_failure_ends_the_threads_that_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
