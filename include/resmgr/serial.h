/* A writer and a bounds-checked reader of little-endian data, for loaders and for a type's save and restore hooks.
 * They need no manager. The first error sticks and later calls do nothing, so one check at the end is enough:
 *
 *     rm_reader reader = rm_reader_over(rm_load_bytes(load));
 *     uint32_t damage = rm_read_u32(&reader);
 *     const char *title = rm_read_string(&reader);
 *     if (rm_reader_status(&reader) != RM_OK)
 *         return rm_last_result();
 *
 * Thread: any, for every call here; a writer or a reader is used by one thread at a time.
 */
#ifndef RESMGR_SERIAL_H
#define RESMGR_SERIAL_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Writing ---- */

/* Zeroed, it grows with the C library's memory. Its fields are there to be read. */
typedef struct rm_writer {
    uint8_t *data; /* what has been written; it moves as the writer grows */
    size_t size, capacity;
    rm_result result;    /* the first error */
    const char *problem; /* its cause, as a static string */
    bool fixed;          /* data is the caller's buffer */
    rm_allocator allocator;
} rm_writer;

/* A writer that grows, until rm_writer_free. NULL or zeroed: the C library's allocator. */
rm_writer rm_writer_growing(const rm_allocator *allocator);

/* A writer into the caller's buffer. What doesn't fit is RM_ERR_LIMIT. */
rm_writer rm_writer_fixed(void *buffer, size_t capacity);

/* Frees what the writer allocated, and leaves it empty, without an error, and ready for use. NULL is ignored. */
void rm_writer_free(rm_writer *writer);

/* RM_OK, or the first error, which becomes the thread's last error again. */
rm_result rm_writer_status(const rm_writer *writer);

/* A number in as many bytes as it has, with no padding. Floats are IEEE 754, and a bool is one byte. A write that
 * fails adds nothing. */
void rm_write_bool(rm_writer *writer, bool value);
void rm_write_u8(rm_writer *writer, uint8_t value);
void rm_write_u16(rm_writer *writer, uint16_t value);
void rm_write_u32(rm_writer *writer, uint32_t value);
void rm_write_u64(rm_writer *writer, uint64_t value);
void rm_write_i8(rm_writer *writer, int8_t value);
void rm_write_i16(rm_writer *writer, int16_t value);
void rm_write_i32(rm_writer *writer, int32_t value);
void rm_write_i64(rm_writer *writer, int64_t value);
void rm_write_f32(rm_writer *writer, float value);
void rm_write_f64(rm_writer *writer, double value);

/* Its length as a count, its bytes and a NUL. */
void rm_write_string(rm_writer *writer, const char *string);

/* How many items follow, as a u32. More than that holds is RM_ERR_LIMIT. */
void rm_write_count(rm_writer *writer, size_t count);

/* Integers or floats of item_size 1, 2, 4 or 8, without their count. They may not lie in the writer's own data. */
void rm_write_array(rm_writer *writer, const void *items, size_t count, size_t item_size);

/* Bytes as they are, without their count. They may not lie in the writer's own data. */
void rm_write_bytes(rm_writer *writer, const void *data, size_t size);

/* ---- Reading ---- */

/* It borrows its data, and owns nothing. offset may be set, to seek; the other fields are there to be read. */
typedef struct rm_reader {
    const uint8_t *data;
    size_t size, offset; /* after an error, offset is where it was met */
    rm_result result;    /* the first error */
    const char *problem; /* its cause, as a static string */
} rm_reader;

/* A reader at the start of some bytes, which need no alignment. */
rm_reader rm_reader_over(rm_bytes bytes);

/* RM_OK, or the first error, which becomes the thread's last error again. Bad or short data is RM_ERR_CORRUPT. */
rm_result rm_reader_status(const rm_reader *reader);

/* How many bytes are still to be read; 0 after an error, so that a loop on it ends. */
size_t rm_reader_left(const rm_reader *reader);

/* Each gives zero on an error, and after one. A bool that is neither 0 nor 1 is an error. */
bool rm_read_bool(rm_reader *reader);
uint8_t rm_read_u8(rm_reader *reader);
uint16_t rm_read_u16(rm_reader *reader);
uint32_t rm_read_u32(rm_reader *reader);
uint64_t rm_read_u64(rm_reader *reader);
int8_t rm_read_i8(rm_reader *reader);
int16_t rm_read_i16(rm_reader *reader);
int32_t rm_read_i32(rm_reader *reader);
int64_t rm_read_i64(rm_reader *reader);
float rm_read_f32(rm_reader *reader);
double rm_read_f64(rm_reader *reader);

/* A string inside the reader's data, with no copy. On an error it is "", never NULL. */
const char *rm_read_string(rm_reader *reader);

/* How many items follow, each stored in at least item_size bytes (0 counts as 1). More than the rest of the data can
 * hold is an error, so a damaged count never leads to a huge allocation. */
size_t rm_read_count(rm_reader *reader, size_t item_size);

/* Copies out integers or floats of item_size 1, 2, 4 or 8. On an error they are zeroed. */
void rm_read_array(rm_reader *reader, void *items, size_t count, size_t item_size);

/* The next bytes, inside the reader's data, with no copy; none on an error. */
rm_bytes rm_read_bytes(rm_reader *reader, size_t size);

#ifdef __cplusplus
}
#endif
#endif
