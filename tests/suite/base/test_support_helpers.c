/* The helpers that other tests trust to notice a fault. */
#include "support.h"

static void the_allocator_refuses_exactly_the_allocations_asked_for(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    counting_allocator_refuse(&memory, 1, 2);
    void *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = allocator.alloc(10, 64, allocator.user);

    assert_true(blocks[0] && !blocks[1] && !blocks[2] && blocks[3]);
    assert_int_equal((uintptr_t)blocks[3] % 64, 0);
    assert_int_equal(counting_allocator_counts(&memory).live_bytes, 20);
    allocator.free(blocks[0], 10, allocator.user);
    allocator.free(blocks[3], 11, allocator.user);
    assert_int_equal(counting_allocator_counts(&memory).live_blocks, 0);
    assert_int_equal(counting_allocator_counts(&memory).wrong_frees, 1);
}

static void a_scratch_file_reads_back_until_its_folder_is_removed(void **state)
{
    const char *path = scratch_write_text(*state, "deep/down/note.txt", "hello");
    char *text = slurp_file(path, NULL);
    assert_string_equal(text, "hello");
    free(text);
    scratch_remove(*state, "deep");
    assert_null(fopen(path, "rb"));
}

static void *pass_and_log(void *gate_and_log)
{
    void **both = gate_and_log;
    if (gate_pass(both[0]))
        log_capture_write(RM_LOG_WARNING, "passed the gate", both[1]);
    return NULL;
}

static void a_gate_holds_a_thread_until_it_opens(void **state)
{
    (void)state;
    test_gate gate;
    log_capture log;
    gate_init(&gate);
    log_capture_init(&log);
    pthread_t thread;
    void *both[] = {&gate, &log};
    assert_int_equal(pthread_create(&thread, NULL, pass_and_log, both), 0);

    gate_await(&gate, 1);
    assert_int_equal(log_capture_count(&log, RM_LOG_DEBUG, ""), 0);
    gate_open(&gate);
    WAIT_UNTIL(log_capture_count(&log, RM_LOG_WARNING, "passed") == 1);
    assert_int_equal(log_capture_count(&log, RM_LOG_ERROR, "passed"), 0);

    pthread_join(thread, NULL);
    log_capture_clear(&log);
    gate_destroy(&gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_allocator_refuses_exactly_the_allocations_asked_for),
        WITH_SCRATCH(a_scratch_file_reads_back_until_its_folder_is_removed),
        cmocka_unit_test(a_gate_holds_a_thread_until_it_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
