/* The serializer's reader: a cursor whose first error sticks. Every byte that it gives out passes through take(). */
#include <resmgr/serial.h>

#include "base/bytes.h"

rm_reader rm_reader_over(rm_bytes bytes)
{
    return (rm_reader){.data = bytes.data, .size = bytes.data ? bytes.size : 0};
}

rm_result rm_reader_status(const rm_reader *reader)
{
    if (!reader)
        return rm_fail(RM_ERR_ARGUMENT, "the reader is NULL");
    if (reader->result == RM_OK)
        return RM_OK;
    return rm_fail(reader->result, "cannot read at byte %zu of %zu: %s", reader->offset, reader->size, reader->problem);
}

size_t rm_reader_left(const rm_reader *reader)
{
    return reader && reader->result == RM_OK && reader->offset < reader->size ? reader->size - reader->offset : 0;
}

/* `back` is how many bytes of the bad item have been taken already. */
static void fail_reader(rm_reader *reader, size_t back, rm_result result, const char *problem)
{
    if (reader && reader->result != RM_OK)
        return;
    if (reader) {
        reader->offset -= back;
        reader->result = result;
        reader->problem = problem;
    }
    rm_reader_status(reader);
}

/* NULL on an error, and for a size of 0. */
static const uint8_t *take_from_reader(rm_reader *reader, size_t size)
{
    if (size > rm_reader_left(reader)) {
        fail_reader(reader, 0, RM_ERR_CORRUPT, "the data ends too soon");
        return NULL;
    }
    if (size == 0)
        return NULL;
    reader->offset += size;
    return reader->data + reader->offset - size;
}

static inline void get_items(rm_reader *reader, void *items, size_t size, size_t item_size)
{
    const uint8_t *bytes = take_from_reader(reader, size);
    if (bytes)
        rmi_copy_little_endian(items, bytes, size, item_size);
    else
        memset(items, 0, size);
}

bool rm_read_bool(rm_reader *reader)
{
    uint8_t value = rm_read_u8(reader);
    if (value > 1)
        fail_reader(reader, sizeof value, RM_ERR_CORRUPT, "a bool is neither 0 nor 1");
    return value == 1;
}

uint8_t rm_read_u8(rm_reader *reader)
{
    uint8_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

uint16_t rm_read_u16(rm_reader *reader)
{
    uint16_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

uint32_t rm_read_u32(rm_reader *reader)
{
    uint32_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

uint64_t rm_read_u64(rm_reader *reader)
{
    uint64_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

int8_t rm_read_i8(rm_reader *reader)
{
    int8_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

int16_t rm_read_i16(rm_reader *reader)
{
    int16_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

int32_t rm_read_i32(rm_reader *reader)
{
    int32_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

int64_t rm_read_i64(rm_reader *reader)
{
    int64_t value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

float rm_read_f32(rm_reader *reader)
{
    float value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

double rm_read_f64(rm_reader *reader)
{
    double value;
    get_items(reader, &value, sizeof value, sizeof value);
    return value;
}

size_t rm_read_count(rm_reader *reader, size_t item_size)
{
    uint32_t count = rm_read_u32(reader);
    if (count <= rm_reader_left(reader) / (item_size ? item_size : 1))
        return count;
    fail_reader(reader, sizeof count, RM_ERR_CORRUPT, "a count or a length is more than the rest of the data can hold");
    return 0;
}

const char *rm_read_string(rm_reader *reader)
{
    size_t length = rm_read_count(reader, 1);
    const char *chars = (const char *)take_from_reader(reader, length + 1);
    if (!chars)
        return "";
    if (memchr(chars, '\0', length + 1) == chars + length)
        return chars;
    fail_reader(reader, sizeof(uint32_t) + length + 1, RM_ERR_CORRUPT, "a string does not end where its length says");
    return "";
}

void rm_read_array(rm_reader *reader, void *items, size_t count, size_t item_size)
{
    if (!rmi_is_number_size(item_size))
        fail_reader(reader, 0, RM_ERR_ARGUMENT,
                    "an array's items must have 1, 2, 4 or 8 bytes; read a struct field by field");
    if (count == 0 || item_size == 0)
        return;
    if (!items || count > SIZE_MAX / item_size)
        fail_reader(reader, 0, RM_ERR_ARGUMENT, "the array is NULL, or larger than memory");
    else
        get_items(reader, items, count * item_size, item_size);
}

rm_bytes rm_read_bytes(rm_reader *reader, size_t size)
{
    const uint8_t *bytes = take_from_reader(reader, size);
    return (rm_bytes){bytes, bytes ? size : 0};
}
