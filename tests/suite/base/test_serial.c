/* The serializer's writer and reader. */
#include "support.h"

/* The literal's own NUL is no part of it. */
static const char record[] = "\x01"
                             "\xFE\x02\x01\x04\x03\x02\x01\x08\x07\x06\x05\x04\x03\x02\x01"
                             "\xFF\xFE\xFF\xFD\xFF\xFF\xFF\0\0\0\0\0\0\0\x80"
                             "\0\0\xC0\x3F\0\0\0\0\0\0\0\xC0"
                             "\x03\0\0\0axe\0"
                             "\x02\0\0\0\x02\x01\x04\x03"
                             "raw";
#define RECORD_SIZE (sizeof record - 1)

static void write_record(rm_writer *writer)
{
    rm_write_bool(writer, true);
    rm_write_u8(writer, 0xFE);
    rm_write_u16(writer, 0x0102);
    rm_write_u32(writer, 0x01020304);
    rm_write_u64(writer, UINT64_C(0x0102030405060708));
    rm_write_i8(writer, -1);
    rm_write_i16(writer, -2);
    rm_write_i32(writer, -3);
    rm_write_i64(writer, INT64_MIN);
    rm_write_f32(writer, 1.5F);
    rm_write_f64(writer, -2.0);
    rm_write_string(writer, "axe");
    rm_write_count(writer, 2);
    rm_write_array(writer, (uint16_t[]){0x0102, 0x0304}, 2, sizeof(uint16_t));
    rm_write_bytes(writer, "raw", 3);
}

/* Reads on whatever happens, and tells whether all was as written. */
static bool read_record(rm_reader *reader)
{
    bool same = rm_read_bool(reader);
    same &= rm_read_u8(reader) == 0xFE;
    same &= rm_read_u16(reader) == 0x0102;
    same &= rm_read_u32(reader) == 0x01020304;
    same &= rm_read_u64(reader) == UINT64_C(0x0102030405060708);
    same &= rm_read_i8(reader) == -1;
    same &= rm_read_i16(reader) == -2;
    same &= rm_read_i32(reader) == -3;
    same &= rm_read_i64(reader) == INT64_MIN;
    same &= rm_read_f32(reader) == 1.5F;
    same &= rm_read_f64(reader) == -2.0;
    same &= strcmp(rm_read_string(reader), "axe") == 0;
    same &= rm_read_count(reader, sizeof(uint16_t)) == 2;
    uint16_t items[2];
    rm_read_array(reader, items, 2, sizeof *items);
    rm_bytes raw = rm_read_bytes(reader, 3);
    return same && items[0] == 0x0102 && items[1] == 0x0304 && raw.size == 3 && memcmp(raw.data, "raw", 3) == 0;
}

static void the_bytes_are_little_endian_with_no_padding(void **state)
{
    (void)state;
    rm_writer writer = {0};
    write_record(&writer);
    assert_ok(rm_writer_status(&writer));
    assert_int_equal(writer.size, RECORD_SIZE);
    assert_memory_equal(writer.data, record, RECORD_SIZE);
    rm_writer_free(&writer);

    rm_reader reader = rm_reader_over((rm_bytes){record, RECORD_SIZE});
    assert_true(read_record(&reader));
    assert_ok(rm_reader_status(&reader));
    assert_int_equal(rm_reader_left(&reader), 0);
}

static void data_cut_anywhere_is_corrupt(void **state)
{
    (void)state;
    for (size_t size = 1; size < RECORD_SIZE; size++) {
        void *cut = memcpy(malloc(size), record, size);
        rm_reader reader = rm_reader_over((rm_bytes){cut, size});
        assert_false(read_record(&reader));
        assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
        assert_in_range(reader.offset, 0, size);
        free(cut);
    }
}

static void the_first_error_sticks_and_later_reads_give_zero(void **state)
{
    (void)state;
    rm_reader reader = rm_reader_over((rm_bytes){"abcde", 5});
    rm_read_u16(&reader);
    assert_int_equal(rm_read_u32(&reader), 0);
    assert_int_equal(rm_read_u8(&reader), 0);
    assert_string_equal(rm_read_string(&reader), "");
    assert_null(rm_read_bytes(&reader, 1).data);
    uint8_t items[2] = {7, 7};
    rm_read_array(&reader, items, 2, 1);
    assert_int_equal(items[0] | items[1], 0);
    assert_int_equal(rm_reader_left(&reader), 0);
    rm_fail(RM_ERR_IO, "something else");
    assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
    assert_string_equal(rm_last_message(), "cannot read at byte 2 of 5: the data ends too soon");
}

static void damaged_counts_strings_and_bools_are_corrupt(void **state)
{
    (void)state;
    const rm_bytes strings[] = {{"\xFF\xFF\xFF\xFFxy", 6}, {"\2\0\0\0xyz", 7}, {"\2\0\0\0x\0\0", 7}, {"\2\0\0\0xy", 6}};
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++) {
        rm_reader reader = rm_reader_over(strings[i]);
        assert_string_equal(rm_read_string(&reader), "");
        assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
    }
    rm_reader reader = rm_reader_over(strings[1]);
    assert_int_equal(rm_read_count(&reader, 2), 0);
    assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
    assert_int_equal(reader.offset, 0);
    reader = rm_reader_over(strings[1]);
    assert_false(rm_read_bool(&reader));
    assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
}

static void a_seek_past_the_end_reads_nothing(void **state)
{
    (void)state;
    rm_reader reader = rm_reader_over((rm_bytes){"abc", 3});
    reader.offset = 2;
    assert_int_equal(rm_read_u8(&reader), 'c');
    reader.offset = SIZE_MAX;
    assert_int_equal(rm_read_u16(&reader), 0);
    assert_result(rm_reader_status(&reader), RM_ERR_CORRUPT);
}

static void a_fixed_writer_stops_at_the_first_item_that_does_not_fit(void **state)
{
    (void)state;
    for (size_t capacity = 1; capacity <= RECORD_SIZE; capacity++) {
        void *buffer = malloc(capacity);
        rm_writer writer = rm_writer_fixed(buffer, capacity);
        write_record(&writer);
        assert_result(rm_writer_status(&writer), capacity < RECORD_SIZE ? RM_ERR_LIMIT : RM_OK);
        assert_in_range(capacity - writer.size, 0, 7);
        assert_memory_equal(buffer, record, writer.size);
        rm_writer_free(&writer);
        assert_ok(rm_writer_status(&writer));
        free(buffer);
    }
}

static void a_growing_writer_keeps_what_it_had_when_memory_fails(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    counting_allocator_refuse(&memory, 3, 1);
    rm_writer writer = rm_writer_growing(&allocator);
    for (uint32_t i = 0; i < 1000; i++)
        rm_write_u32(&writer, i);
    assert_result(rm_writer_status(&writer), RM_ERR_NO_MEMORY);
    assert_in_range(writer.size, 4, 3996);
    rm_reader reader = rm_reader_over((rm_bytes){writer.data, writer.size});
    for (uint32_t i = 0; rm_reader_left(&reader); i++)
        assert_int_equal(rm_read_u32(&reader), i);
    rm_writer_free(&writer);
    assert_all_freed(&memory);
}

static void misuse_is_an_error_and_nothing_is_no_misuse(void **state)
{
    (void)state;
    rm_writer writer = {0};
    rm_write_bytes(&writer, NULL, 0);
    rm_write_array(&writer, "", 0, 4);
    assert_ok(rm_writer_status(&writer));
    rm_write_array(&writer, "abc", 1, 3);
    assert_result(rm_writer_status(&writer), RM_ERR_ARGUMENT);
    rm_writer_free(&writer);
    rm_write_string(&writer, NULL);
    assert_result(rm_writer_status(&writer), RM_ERR_ARGUMENT);
    rm_write_string(NULL, "a");
    assert_string_equal(rm_last_message(), "the writer is NULL");
    assert_string_equal(rm_read_string(NULL), "");
    assert_string_equal(rm_last_message(), "the reader is NULL");

    rm_reader reader = rm_reader_over((rm_bytes){0});
    rm_read_array(&reader, NULL, 0, 4);
    assert_int_equal(rm_read_bytes(&reader, 0).size, 0);
    assert_ok(rm_reader_status(&reader));
    rm_read_array(&reader, NULL, 1, 4);
    assert_result(rm_reader_status(&reader), RM_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_little_endian_with_no_padding),
        cmocka_unit_test(data_cut_anywhere_is_corrupt),
        cmocka_unit_test(the_first_error_sticks_and_later_reads_give_zero),
        cmocka_unit_test(damaged_counts_strings_and_bools_are_corrupt),
        cmocka_unit_test(a_seek_past_the_end_reads_nothing),
        cmocka_unit_test(a_fixed_writer_stops_at_the_first_item_that_does_not_fit),
        cmocka_unit_test(a_growing_writer_keeps_what_it_had_when_memory_fails),
        cmocka_unit_test(misuse_is_an_error_and_nothing_is_no_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
