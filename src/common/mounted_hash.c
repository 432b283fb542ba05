/* Hashes a stream. It has a file of its own so that only its callers link the SHA-256 library. */
#include "common/mounted.h"

rm_result rmi_hash_stream(rm_stream *stream, rmi_output *copy, char sha256[RMI_SHA256_HEX])
{
    rmi_sha256 hash;
    rm_result result = rmi_sha256_start(&hash);
    char buffer[32768];
    size_t got = sizeof buffer;
    for (uint64_t offset = 0; result == RM_OK && got == sizeof buffer; offset += got) {
        result = rm_stream_read(stream, buffer, sizeof buffer, &got);
        if (result == RM_OK)
            rmi_sha256_add(&hash, buffer, got);
        if (result == RM_OK && copy)
            result = rmi_output_write(copy, offset, buffer, got);
    }
    rmi_sha256_finish(&hash, sha256);
    return result;
}
