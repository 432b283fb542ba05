/* The serializer's writer. */
#include <resmgr/serial.h>

#include "base/array.h"
#include "base/bytes.h"

#define FIRST_CAPACITY 256

_Static_assert(sizeof(float) == 4 && sizeof(double) == 8, "floats are stored as they are in memory");

rm_writer rm_writer_growing(const rm_allocator *allocator)
{
    return (rm_writer){.allocator = rmi_allocator_or_default(allocator)};
}

rm_writer rm_writer_fixed(void *buffer, size_t capacity)
{
    return (rm_writer){.data = buffer, .capacity = buffer ? capacity : 0, .fixed = true};
}

void rm_writer_free(rm_writer *writer)
{
    if (!writer)
        return;
    if (writer->fixed) {
        *writer = rm_writer_fixed(writer->data, writer->capacity);
        return;
    }
    rmi_free(&writer->allocator, writer->data, writer->capacity);
    *writer = rm_writer_growing(&writer->allocator);
}

rm_result rm_writer_status(const rm_writer *writer)
{
    if (!writer)
        return rm_fail(RM_ERR_ARGUMENT, "the writer is NULL");
    if (writer->result == RM_OK)
        return RM_OK;
    return rm_fail(writer->result, "cannot write at byte %zu: %s", writer->size, writer->problem);
}

static void fail_writer(rm_writer *writer, rm_result result, const char *problem)
{
    if (writer && writer->result == RM_OK) {
        writer->result = result;
        writer->problem = problem;
    }
    rm_writer_status(writer);
}

static bool grow_writer(rm_writer *writer, size_t more)
{
    size_t needed = more > SIZE_MAX - writer->size ? SIZE_MAX : writer->size + more;
    writer->allocator = rmi_allocator_or_default(&writer->allocator);
    return rmi_array_grow(&writer->allocator, (void *)&writer->data, &writer->capacity,
                          needed < FIRST_CAPACITY ? FIRST_CAPACITY : needed, 1);
}

/* False after any error. */
static bool reserve(rm_writer *writer, size_t size)
{
    if (!writer) {
        rm_writer_status(writer);
        return false;
    }
    if (writer->result == RM_OK && size > writer->capacity - writer->size) {
        if (writer->fixed)
            fail_writer(writer, RM_ERR_LIMIT, "the buffer is full");
        else if (!grow_writer(writer, size))
            fail_writer(writer, RM_ERR_NO_MEMORY, "there is no memory for more");
    }
    return writer->result == RM_OK;
}

static inline void put_items(rm_writer *writer, const void *items, size_t size, size_t item_size)
{
    if (reserve(writer, size) && size) {
        rmi_copy_little_endian(writer->data + writer->size, items, size, item_size);
        writer->size += size;
    }
}

void rm_write_bool(rm_writer *writer, bool value)
{
    rm_write_u8(writer, value ? 1 : 0);
}

void rm_write_u8(rm_writer *writer, uint8_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_u16(rm_writer *writer, uint16_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_u32(rm_writer *writer, uint32_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_u64(rm_writer *writer, uint64_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_i8(rm_writer *writer, int8_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_i16(rm_writer *writer, int16_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_i32(rm_writer *writer, int32_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_i64(rm_writer *writer, int64_t value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_f32(rm_writer *writer, float value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_f64(rm_writer *writer, double value)
{
    put_items(writer, &value, sizeof value, sizeof value);
}

void rm_write_count(rm_writer *writer, size_t count)
{
    if ((uint32_t)count != count)
        fail_writer(writer, RM_ERR_LIMIT, "a count needs more than 32 bits");
    else
        rm_write_u32(writer, (uint32_t)count);
}

void rm_write_string(rm_writer *writer, const char *string)
{
    if (!string) {
        fail_writer(writer, RM_ERR_ARGUMENT, "a string is NULL");
        return;
    }
    size_t length = strlen(string);
    if (reserve(writer, sizeof(uint32_t) + length + 1)) {
        rm_write_count(writer, length);
        put_items(writer, string, length + 1, 1);
    }
}

void rm_write_array(rm_writer *writer, const void *items, size_t count, size_t item_size)
{
    if (!rmi_is_number_size(item_size))
        fail_writer(writer, RM_ERR_ARGUMENT,
                    "an array's items must have 1, 2, 4 or 8 bytes; write a struct field by field");
    else if (count > SIZE_MAX / item_size)
        fail_writer(writer, RM_ERR_LIMIT, "an array is larger than memory");
    else if (items)
        put_items(writer, items, count * item_size, item_size);
    else if (count)
        fail_writer(writer, RM_ERR_ARGUMENT, "the data is NULL");
}

void rm_write_bytes(rm_writer *writer, const void *data, size_t size)
{
    rm_write_array(writer, data, size, 1);
}
