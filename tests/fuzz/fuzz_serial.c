/* The serializer. Each item of an input is tagged with its kind; what can be read must write back as the same bytes. */
#include "fuzz.h"

#include <resmgr/serial.h>

#include <stdlib.h>
#include <string.h>

static void copy_array(rm_reader *reader, rm_writer *writer, size_t item_size)
{
    size_t count = rm_read_count(reader, item_size);
    void *items = malloc(count * item_size + 1);
    rm_read_array(reader, items, count, item_size);
    rm_write_count(writer, count);
    rm_write_array(writer, items, count, item_size);
    free(items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_reader reader = rm_reader_over((rm_bytes){data, size});
    rm_writer writer = {0};
    while (rm_reader_left(&reader)) {
        uint8_t tag = rm_read_u8(&reader);
        rm_write_u8(&writer, tag);
        if (tag < 4) {
            copy_array(&reader, &writer, (size_t)1 << tag);
        } else if (tag == 4) {
            rm_write_string(&writer, rm_read_string(&reader));
        } else if (tag == 5) {
            rm_write_bool(&writer, rm_read_bool(&reader));
        } else if (tag == 6) {
            rm_write_i64(&writer, rm_read_i64(&reader));
        } else {
            rm_bytes bytes = rm_read_bytes(&reader, tag);
            rm_write_bytes(&writer, bytes.data, bytes.size);
        }
    }
    FUZZ_CHECK(reader.result == RM_OK ? reader.offset == size : reader.result == RM_ERR_CORRUPT);
    FUZZ_CHECK(writer.result == RM_OK);
    if (reader.result == RM_OK)
        FUZZ_CHECK(writer.size == size && (size == 0 || memcmp(writer.data, data, size) == 0));
    rm_writer_free(&writer);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char items[] = "\4\3\0\0\0axe\0\5\1\1\2\0\0\0abcd\6abcdefgh";
    fuzz_add_seed(items, sizeof items - 1);
}
