/* A writer and a bounds-checked reader of little-endian data, for loaders and for a type's save and restore hooks.
 * They need no manager. The first error sticks and later calls do nothing, so one check at the end is enough:
 *
 *     rm_reader reader = rm_reader_over(rm_load_bytes(load));
 *     uint32_t damage = rm_read_u32(&reader);
 *     const char *title = rm_read_string(&reader);
 *     if (rm_reader_status(&reader) != RM_OK)
 *         return rm_last_result();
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

/* A writer that grows, for the caller to give to rm_writer_free. A NULL or zeroed allocator is the C library's.
 * Fails: never; a write may.
 * Thread: any. */
RM_API rm_writer rm_writer_growing(const rm_allocator *allocator);

/* A writer into the caller's buffer. What doesn't fit is RM_ERR_LIMIT.
 * Fails: never; a write may.
 * Thread: any. */
RM_API rm_writer rm_writer_fixed(void *buffer, size_t capacity);

/* Frees what the writer allocated, and leaves it empty, without an error, and ready for use. NULL is ignored.
 * Fails: never.
 * Thread: any, but one at a time for each writer. */
RM_API void rm_writer_free(rm_writer *writer);

/* Whether all writes so far have succeeded.
 * Fails: with their first error, which becomes the thread's last error again.
 * Thread: any, but one at a time for each writer. */
RM_API rm_result rm_writer_status(const rm_writer *writer);

/* Writes a number in as many bytes as it has, with no padding. Floats are IEEE 754, and a bool is one byte.
 * Fails: through rm_writer_status, and adds nothing: RM_ERR_LIMIT if a fixed writer is full, or RM_ERR_NO_MEMORY.
 * Thread: any, but one at a time for each writer. */
RM_API void rm_write_bool(rm_writer *writer, bool value);
RM_API void rm_write_u8(rm_writer *writer, uint8_t value);
RM_API void rm_write_u16(rm_writer *writer, uint16_t value);
RM_API void rm_write_u32(rm_writer *writer, uint32_t value);
RM_API void rm_write_u64(rm_writer *writer, uint64_t value);
RM_API void rm_write_i8(rm_writer *writer, int8_t value);
RM_API void rm_write_i16(rm_writer *writer, int16_t value);
RM_API void rm_write_i32(rm_writer *writer, int32_t value);
RM_API void rm_write_i64(rm_writer *writer, int64_t value);
RM_API void rm_write_f32(rm_writer *writer, float value);
RM_API void rm_write_f64(rm_writer *writer, double value);

/* Writes its length as a count, its bytes and a NUL.
 * Fails: like rm_write_count.
 * Thread: any, but one at a time for each writer. */
RM_API void rm_write_string(rm_writer *writer, const char *string);

/* Writes how many items follow, as a u32.
 * Fails: like rm_write_u32, or with RM_ERR_LIMIT for more than that holds.
 * Thread: any, but one at a time for each writer. */
RM_API void rm_write_count(rm_writer *writer, size_t count);

/* Writes integers or floats of item_size 1, 2, 4 or 8, or bytes as they are, without their count. They may not lie in
 * the writer's own data.
 * Fails: like rm_write_u32, or with RM_ERR_ARGUMENT for another item_size.
 * Thread: any, but one at a time for each writer. */
RM_API void rm_write_array(rm_writer *writer, const void *items, size_t count, size_t item_size);
RM_API void rm_write_bytes(rm_writer *writer, const void *data, size_t size);

/* ---- Reading ---- */

/* It borrows its data, and owns nothing. offset may be set, to seek; the other fields are there to be read. */
typedef struct rm_reader {
    const uint8_t *data;
    size_t size, offset; /* after an error, offset is where it was met */
    rm_result result;    /* the first error */
    const char *problem; /* its cause, as a static string */
} rm_reader;

/* A reader at the start of some bytes, which need no alignment, and must outlive it.
 * Fails: never.
 * Thread: any. */
RM_API rm_reader rm_reader_over(rm_bytes bytes);

/* Whether all reads so far have succeeded.
 * Fails: with their first error, which becomes the thread's last error again.
 * Thread: any, but one at a time for each reader. */
RM_API rm_result rm_reader_status(const rm_reader *reader);

/* How many bytes are still to be read; 0 after an error, so that a loop on it ends.
 * Fails: never.
 * Thread: any, but one at a time for each reader. */
RM_API size_t rm_reader_left(const rm_reader *reader);

/* Reads a number. Each gives zero on an error, and after one.
 * Fails: through rm_reader_status: RM_ERR_CORRUPT if the data ends too soon, or a bool is neither 0 nor 1.
 * Thread: any, but one at a time for each reader. */
RM_API bool rm_read_bool(rm_reader *reader);
RM_API uint8_t rm_read_u8(rm_reader *reader);
RM_API uint16_t rm_read_u16(rm_reader *reader);
RM_API uint32_t rm_read_u32(rm_reader *reader);
RM_API uint64_t rm_read_u64(rm_reader *reader);
RM_API int8_t rm_read_i8(rm_reader *reader);
RM_API int16_t rm_read_i16(rm_reader *reader);
RM_API int32_t rm_read_i32(rm_reader *reader);
RM_API int64_t rm_read_i64(rm_reader *reader);
RM_API float rm_read_f32(rm_reader *reader);
RM_API double rm_read_f64(rm_reader *reader);

/* A string inside the reader's data, with no copy.
 * Fails: like rm_read_count, or if its NUL is misplaced. It is then "", never NULL.
 * Thread: any, but one at a time for each reader. */
RM_API const char *rm_read_string(rm_reader *reader);

/* How many items follow, each stored in at least item_size bytes (0 counts as 1).
 * Fails: like rm_read_u32, and for more than the rest of the data can hold, so a damaged count never leads to a huge
 * allocation.
 * Thread: any, but one at a time for each reader. */
RM_API size_t rm_read_count(rm_reader *reader, size_t item_size);

/* Copies out integers or floats of item_size 1, 2, 4 or 8.
 * Fails: like rm_read_u32, or with RM_ERR_ARGUMENT for another item_size. They are then zeroed.
 * Thread: any, but one at a time for each reader. */
RM_API void rm_read_array(rm_reader *reader, void *items, size_t count, size_t item_size);

/* The next bytes, inside the reader's data, with no copy.
 * Fails: like rm_read_u32, with no bytes.
 * Thread: any, but one at a time for each reader. */
RM_API rm_bytes rm_read_bytes(rm_reader *reader, size_t size);

#ifdef __cplusplus
}
#endif
#endif
