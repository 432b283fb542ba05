/* Streams, beyond what the conformance suite asks of every source. */
#include "files.h"

#include <fcntl.h>
#include <unistd.h>

static rm_stream *open_digits(fixture *f)
{
    scratch_write_text(f->folder, "digits.txt", "0123456789");
    rm_stream *stream = rm_stream_open(f->rm, "digits.txt");
    assert_non_null(stream);
    return stream;
}

static void assert_next(rm_stream *stream, size_t size, const char *expected)
{
    char buffer[32] = "";
    size_t got = SIZE_MAX;
    assert_ok(rm_stream_read(stream, buffer, size, &got));
    assert_string_equal(buffer, expected);
    assert_int_equal(got, strlen(expected));
}

static void a_read_is_short_only_at_the_end(void **state)
{
    rm_stream *stream = open_digits(*state);
    assert_next(stream, 0, "");
    assert_next(stream, 4, "0123");
    assert_next(stream, 20, "456789");
    assert_next(stream, 20, "");
    rm_stream_close(stream);
}

static void a_seek_past_the_end_fails_and_does_not_move(void **state)
{
    rm_stream *stream = open_digits(*state);
    assert_ok(rm_stream_seek(stream, 7));
    assert_result(rm_stream_seek(stream, UINT64_MAX), RM_ERR_ARGUMENT);
    assert_contains(rm_last_message(), "digits.txt");
    assert_next(stream, 2, "78");
    rm_stream_close(stream);
}

static void null_arguments_are_refused(void **state)
{
    char byte;
    size_t got = 1;
    rm_stream *stream = open_digits(*state);
    assert_result(rm_stream_read(NULL, &byte, 1, &got), RM_ERR_ARGUMENT);
    assert_int_equal(got, 0);
    assert_result(rm_stream_read(stream, NULL, 1, &got), RM_ERR_ARGUMENT);
    assert_result(rm_stream_read(stream, &byte, 1, NULL), RM_ERR_ARGUMENT);
    assert_result(rm_stream_seek(NULL, 0), RM_ERR_ARGUMENT);
    assert_int_equal(rm_stream_size(NULL), 0);
    assert_int_equal(rm_stream_tell(NULL), 0);
    rm_stream_close(NULL);
    rm_stream_close(stream);
}

static void a_file_cut_short_while_open_is_an_error_not_an_end(void **state)
{
    fixture *f = *state;
    rm_stream *stream = open_digits(f);
    scratch_write_text(f->folder, "digits.txt", "012");
    char buffer[10];
    size_t got;
    assert_result(rm_stream_read(stream, buffer, sizeof buffer, &got), RM_ERR_IO);
    assert_contains(rm_last_message(), "digits.txt");
    assert_int_equal(rm_stream_tell(stream), 0);
    rm_stream_close(stream);
}

static void a_stream_keeps_its_file_when_another_is_renamed_over_it(void **state)
{
    fixture *f = *state;
    rm_stream *stream = open_digits(f);
    assert_int_equal(rename(scratch_write_text(f->folder, "new", "new"), scratch_path(f->folder, "digits.txt")), 0);
    assert_next(stream, 20, "0123456789");
    rm_stream_close(stream);
}

static bool keep_size(const rm_entry *entry, void *size)
{
    *(uint64_t *)size = entry->size;
    return true;
}

static void a_file_past_4_gib_streams_in_little_memory(void **state)
{
    fixture *f = *state;
    const uint64_t edge = (uint64_t)1 << 32;
    const uint64_t size = edge + (edge >> 2) + 3;
    int file = open(scratch_path(f->folder, "huge.bin"), O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(file, "across", 6, (off_t)(edge - 3)), 6);
    assert_int_equal(pwrite(file, "end", 3, (off_t)(size - 3)), 3);
    close(file);

    size_t before = counting_allocator_counts(&f->memory).peak_bytes;
    rm_stream *stream = rm_stream_open(f->rm, "huge.bin");
    assert_true(rm_stream_size(stream) == size);
    assert_ok(rm_stream_seek(stream, edge - 3));
    assert_next(stream, 6, "across");
    assert_true(rm_stream_tell(stream) == edge + 3);
    assert_ok(rm_stream_seek(stream, size - 3));
    assert_next(stream, 20, "end");
    rm_stream_close(stream);
    assert_in_range(counting_allocator_counts(&f->memory).peak_bytes - before, 0, 65536);

    uint64_t listed = 0;
    assert_ok(rm_list(f->rm, "huge.bin", keep_size, &listed));
    assert_true(listed == size);
}

static void streams_left_open_are_closed_and_logged(void **state)
{
    fixture *f = *state;
    open_digits(f);
    rm_stream *middle = open_digits(f);
    open_digits(f);
    rm_stream_close(middle);
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "stream \"digits.txt\" was left open"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_read_is_short_only_at_the_end),
        WITH_MANAGER(a_seek_past_the_end_fails_and_does_not_move),
        WITH_MANAGER(null_arguments_are_refused),
        WITH_MANAGER(a_file_cut_short_while_open_is_an_error_not_an_end),
        WITH_MANAGER(a_stream_keeps_its_file_when_another_is_renamed_over_it),
        WITH_MANAGER(a_file_past_4_gib_streams_in_little_memory),
        WITH_EACH_MANAGER(streams_left_open_are_closed_and_logged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
