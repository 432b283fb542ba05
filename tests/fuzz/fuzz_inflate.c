/* Our own inflater, which reads PNG in a build without libdeflate. What zlib accepts, it must decode to the same bytes.
 */
#include "base/alloc.h"
#include "compress/codec.h"
#include "fuzz.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { ROOM = 1 << 17 };

void fuzz_make_seeds(void)
{
    uint8_t plain[2000], packed[3000];
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = i < 1200 ? (uint8_t)(i * i / 50 % 23) : 7;
    static const int settings[][2] = {{0, Z_DEFAULT_STRATEGY}, {9, Z_DEFAULT_STRATEGY}, {6, Z_FIXED}, {6, Z_RLE}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        z_stream z = {.next_in = plain, .avail_in = sizeof plain, .next_out = packed, .avail_out = sizeof packed};
        FUZZ_CHECK(deflateInit2(&z, settings[i][0], Z_DEFLATED, -MAX_WBITS, 8, settings[i][1]) == Z_OK);
        FUZZ_CHECK(deflate(&z, Z_FINISH) == Z_STREAM_END);
        fuzz_add_seed(packed, z.total_out);
        deflateEnd(&z);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t ours[ROOM], theirs[ROOM];
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    void *decoder = rmi_plain_deflate.create(&(rmi_decoder_desc){&allocator, ROOM, .whole = true});
    FUZZ_CHECK(decoder);
    rmi_flow flow = {data, size, ours, ROOM, .last_input = true};
    rm_result result = rmi_plain_deflate.step(decoder, &flow);
    rmi_plain_deflate.destroy(decoder);

    z_stream z = {.next_in = data, .avail_in = (uInt)size, .next_out = theirs, .avail_out = ROOM};
    FUZZ_CHECK(inflateInit2(&z, -MAX_WBITS) == Z_OK);
    if (inflate(&z, Z_FINISH) == Z_STREAM_END)
        FUZZ_CHECK(result == RM_OK && flow.out_size == z.avail_out && memcmp(ours, theirs, z.total_out) == 0);
    inflateEnd(&z);
    return 0;
}
