/* Fuzzes the decoders that zips use. The first byte picks one, and the second how its input and output are cut. */
#include "fuzz.h"

#include "../support/zip_builder.h"
#include "compress/codec.h"

#include <stdlib.h>
#include <string.h>

#define MAX_OUTPUT ((size_t)200000)

static const struct {
    const rmi_codec *codec;
    uint16_t method;
} codecs[] = {
    {&rmi_deflate64, ZIP_DEFLATE64}, {&rmi_deflate64, ZIP_DEFLATE}, {&rmi_bzip2, ZIP_BZIP2},
    {&rmi_lzma, ZIP_LZMA},           {&rmi_zstd, ZIP_ZSTD},
};
#define CODEC_COUNT (sizeof codecs / sizeof *codecs)

typedef struct output {
    rm_result result;
    size_t size;
    uint8_t bytes[MAX_OUTPUT];
} output;

static size_t at_most(size_t wanted, size_t most)
{
    return wanted < most ? wanted : most;
}

/* Goes on from a clone after the first step, if the codec has those. */
static void decode(const rmi_codec *codec, rm_bytes input, size_t piece, output *out)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    void *decoder = codec->create(&(rmi_decoder_desc){.allocator = &allocator, .size = MAX_OUTPUT});
    size_t used = 0;
    out->size = 0;
    out->result = RM_OK;
    for (size_t steps = 0; out->result == RM_OK && out->size < MAX_OUTPUT; steps++) {
        const uint8_t *in = (const uint8_t *)input.data + used;
        rmi_flow flow = {in, at_most(input.size - used, piece), out->bytes + out->size,
                         at_most(MAX_OUTPUT - out->size, 8 * piece), .last_input = input.size - used <= piece};
        out->result = codec->step(decoder, &flow);
        size_t made = (size_t)(flow.out - (out->bytes + out->size));
        if (flow.in == in && made == 0)
            break;
        used += (size_t)(flow.in - in);
        out->size += made;
        if (steps == 0 && codec->clone && out->result == RM_OK) {
            void *original = decoder;
            decoder = codec->clone(original);
            codec->destroy(original);
        }
    }
    codec->destroy(decoder);
    FUZZ_CHECK(out->result != RM_OK || out->size / codec->max_ratio <= input.size);
}

static void check_same_start(const output *a, const output *b)
{
    FUZZ_CHECK(memcmp(a->bytes, b->bytes, at_most(a->size, b->size)) == 0);
    FUZZ_CHECK(a->result != RM_OK || b->result != RM_OK || a->size == b->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static output whole, other;
    if (size < 2)
        return 0;
    const rmi_codec *codec = codecs[data[0] % CODEC_COUNT].codec;
    rm_bytes input = {data + 2, size - 2};
    decode(codec, input, MAX_OUTPUT, &whole);
    decode(codec, input, 1 + (size_t)data[1], &other);
    /* libzstd checks less in pieces, and may then give other bytes for damaged data, which the zip's CRC catches. */
    if (codec != &rmi_zstd)
        check_same_start(&whole, &other);

    /* zlib is the oracle for Deflate64, as long as no match of 258 bytes can have occurred. */
    if (codec == &rmi_deflate64) {
        decode(&rmi_deflate, input, MAX_OUTPUT, &other);
        if (other.size < 258) {
            FUZZ_CHECK(memcmp(whole.bytes, other.bytes, at_most(whole.size, other.size)) == 0);
            FUZZ_CHECK(whole.size >= other.size || whole.result != RM_OK);
        }
    }
    return 0;
}

void fuzz_make_seeds(void)
{
    static uint8_t data[70000];
    for (size_t i = 0; i < 600; i++)
        data[i] = data[65000 + i] = (uint8_t)("eeeetta in"[i * i % 251 % 10]);
    const size_t sizes[] = {0, 20, 250, sizeof data};
    for (size_t i = 0; i < CODEC_COUNT; i++) {
        for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
            byte_buffer seed = {0}, stored = zip_compress(codecs[i].method, data, sizes[k]);
            buffer_append(&seed, (uint8_t[]){(uint8_t)i, 7}, 2);
            buffer_append(&seed, stored.bytes, stored.size);
            fuzz_add_seed(seed.bytes, seed.size);
            free(stored.bytes);
            free(seed.bytes);
        }
    }
}
