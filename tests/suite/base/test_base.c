/* Errors, containers, text and threads. */
#include "support.h"

#include "base/array.h"
#include "base/error.h"
#include "base/log.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "dice.h"

static void every_result_has_a_name(void **state)
{
    (void)state;
    for (int result = RM_OK; result <= RM_ERR_DEVICE_LOST; result++)
        assert_memory_equal(rm_result_name((rm_result)result), "RM_", 3);
    assert_string_equal(rm_result_name(RM_ERR_NOT_FOUND), "RM_ERR_NOT_FOUND");
    assert_contains(rm_result_name((rm_result)-1), "unknown");
}

static void a_message_can_quote_the_last_one(void **state)
{
    (void)state;
    rm_fail(RM_ERR_IO, "cause %d", 1);
    assert_result(rm_fail(RM_ERR_DEPENDENCY, "outer: %s", rm_last_message()), RM_ERR_DEPENDENCY);
    assert_result(rm_last_result(), RM_ERR_DEPENDENCY);
    assert_string_equal(rm_last_message(), "outer: cause 1");
}

static void a_long_message_is_cut_between_characters(void **state)
{
    (void)state;
    rm_fail(RM_ERR_IO, "%*s\xE6\x97\xA5!", RMI_MESSAGE_SIZE - 3, "");
    assert_int_equal(strlen(rm_last_message()), RMI_MESSAGE_SIZE - 3);
    rm_fail(RM_ERR_IO, "%*s\xE6\x97\xA5!", RMI_MESSAGE_SIZE - 4, "");
    assert_int_equal(strlen(rm_last_message()), RMI_MESSAGE_SIZE - 1);
}

static void blocks_are_aligned_and_impossible_sizes_fail(void **state)
{
    (void)state;
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    for (size_t align = 1; align <= 4096; align *= 2) {
        void *block = rmi_alloc_aligned(&allocator, align % 7, align);
        assert_non_null(block);
        assert_int_equal((uintptr_t)block % (align < RMI_ALIGN ? RMI_ALIGN : align), 0);
        rmi_free(&allocator, block, align % 7);
    }
    assert_null(rmi_alloc_zeroed(&allocator, SIZE_MAX / 2 + 2, 2));
    assert_null(rmi_alloc(&allocator, SIZE_MAX));
    assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
}

static void an_array_keeps_its_items_when_it_cannot_grow(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    counting_allocator_refuse(&memory, 6, SIZE_MAX);
    RMI_ARRAY(size_t) array = {0};
    for (size_t i = 0; RMI_PUSH(&allocator, &array, i); i++)
        continue;
    assert_true(array.count >= 32);
    for (size_t i = 0; i < array.count; i++)
        assert_int_equal(array.items[i], i);
    RMI_ARRAY_FREE(&allocator, &array);
    assert_all_freed(&memory);
}

static void a_map_agrees_with_a_table_even_when_memory_fails(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    counting_allocator_refuse(&memory, 3, 200);
    rmi_map map = {0};
    char values[7], *table[300] = {0};
    size_t count = 0;
    uint64_t seed = 4;
    for (int i = 0; i < 100000; i++) {
        uint64_t key = roll(&seed, 300);
        char *value = roll(&seed, 2) ? &values[i % 7] : NULL;
        assert_ptr_equal(rmi_map_get(&map, key << 40), table[key]);
        if (!value) {
            assert_ptr_equal(rmi_map_remove(&map, key << 40), table[key]);
        } else if (!rmi_map_put(&allocator, &map, key << 40, value)) {
            assert_null(table[key]);
            continue;
        }
        count = count + (value != NULL) - (table[key] != NULL);
        table[key] = value;
        assert_int_equal(map.count, count);
    }
    rmi_map_free(&allocator, &map);
    assert_all_freed(&memory);
}

static void fixed_text_is_cut_like_snprintf(void **state)
{
    (void)state;
    for (size_t capacity = 0; capacity < 14; capacity++) {
        char buffer[14] = "", expected[14] = "";
        rmi_text text = rmi_text_fixed(capacity ? buffer : NULL, capacity);
        rmi_text_append(&text, "abc", 3);
        rmi_text_printf(&text, "%d", 12345);
        rmi_text_append(&text, "xy", 2);
        assert_int_equal(text.length, snprintf(expected, capacity, "abc12345xy"));
        assert_string_equal(buffer, expected);
        assert_int_equal(text.cut, capacity <= 10);
    }
}

static void growing_text_stays_a_prefix_when_memory_fails(void **state)
{
    (void)state;
    for (size_t allowed = 1; allowed < 8; allowed++) {
        counting_allocator memory;
        rm_allocator allocator = counting_allocator_init(&memory);
        counting_allocator_refuse(&memory, allowed, 1);
        rmi_text text = rmi_text_growing(&allocator);
        for (int i = 0; i < 100; i++) {
            rmi_text_printf(&text, "0%d", 123456);
            rmi_text_append(&text, "789", 3);
        }
        assert_int_equal(text.length, 1000);
        assert_int_equal(text.cut, counting_allocator_counts(&memory).refused);
        assert_int_equal(text.cut, strlen(text.chars) < 1000);
        for (size_t i = 0; text.chars[i]; i++)
            assert_int_equal(text.chars[i], '0' + i % 10);
        rmi_text_free(&text);
        assert_all_freed(&memory);
    }
}

static void folded_comparison_orders_bytes_as_unsigned(void **state)
{
    (void)state;
    assert_int_equal(rmi_compare_folded("aBc", "AbC"), 0);
    assert_true(rmi_compare_folded("_", "Z") < 0);
    assert_true(rmi_compare_folded("z", "\xC3") < 0);
    assert_true(rmi_compare_folded("ab", "A") > 0);
    assert_int_equal(rmi_compare_folded_n("abX", "ABy", 2), 0);
}

static void the_log_drops_lower_levels_and_leaves_the_last_error(void **state)
{
    (void)state;
    log_capture capture;
    log_capture_init(&capture);
    rmi_log log = {log_capture_write, &capture, RM_LOG_INFO};
    rm_fail(RM_ERR_IO, "kept");
    rmi_logf(&log, RM_LOG_DEBUG, "dropped");
    rmi_logf(&log, RM_LOG_INFO, "%s!", rm_last_message());
    assert_int_equal(log_capture_count(&capture, RM_LOG_DEBUG, ""), 1);
    assert_logged(&capture, "kept!");
    assert_string_equal(rm_last_message(), "kept");
    log_capture_clear(&capture);
}

typedef struct meeting {
    rmi_mutex mutex;
    rmi_condition changed;
    uintptr_t guest;
} meeting;

static void fail_and_arrive(void *argument)
{
    meeting *place = argument;
    rm_fail(RM_ERR_IO, "the guest's");
    rmi_lock(&place->mutex);
    place->guest = rmi_thread_id();
    rmi_condition_signal(&place->changed);
    rmi_unlock(&place->mutex);
}

static void a_thread_has_its_own_id_and_last_error(void **state)
{
    (void)state;
    if (!rmi_has_threads())
        skip_because("this build has no threads");
    meeting place = {.guest = 0};
    rmi_mutex_init(&place.mutex);
    rmi_condition_init(&place.changed);
    rm_fail(RM_ERR_NAME, "mine");
    rmi_thread thread;
    rmi_lock(&place.mutex);
    uint64_t deadline_us = rmi_now_us() + 2000;
    while (rmi_now_us() < deadline_us) /* nobody signals yet, so only the deadline ends this */
        rmi_condition_wait(&place.changed, &place.mutex, deadline_us);
    assert_ok(rmi_thread_start(&thread, "guest", fail_and_arrive, &place));
    while (!place.guest)
        rmi_condition_wait(&place.changed, &place.mutex, RMI_NO_DEADLINE - 1);
    rmi_unlock(&place.mutex);
    rmi_thread_join(&thread);
    assert_int_not_equal(place.guest, rmi_thread_id());
    assert_string_equal(rm_last_message(), "mine");
    rmi_condition_destroy(&place.changed);
    rmi_mutex_destroy(&place.mutex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_has_a_name),
        cmocka_unit_test(a_message_can_quote_the_last_one),
        cmocka_unit_test(a_long_message_is_cut_between_characters),
        cmocka_unit_test(blocks_are_aligned_and_impossible_sizes_fail),
        cmocka_unit_test(an_array_keeps_its_items_when_it_cannot_grow),
        cmocka_unit_test(a_map_agrees_with_a_table_even_when_memory_fails),
        cmocka_unit_test(fixed_text_is_cut_like_snprintf),
        cmocka_unit_test(growing_text_stays_a_prefix_when_memory_fails),
        cmocka_unit_test(folded_comparison_orders_bytes_as_unsigned),
        cmocka_unit_test(the_log_drops_lower_levels_and_leaves_the_last_error),
        cmocka_unit_test(a_thread_has_its_own_id_and_last_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
