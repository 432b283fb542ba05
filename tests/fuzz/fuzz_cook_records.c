/* The records of the cook cache, past their checksums. A result that is accepted can be decompressed safely. */
#include "fuzz.h"

#include "pipeline/cook/records.h"

#include <stdlib.h>
#include <string.h>

static const char source[] = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rm_writer again = rm_writer_growing(NULL);
    rmi_recipe recipe = {0};
    if (rmi_recipe_read(&allocator, (rm_bytes){data, size}, &recipe)) {
        rmi_recipe_write(&again, &recipe);
        FUZZ_CHECK(again.size == size);
    }
    rmi_recipe_free(&allocator, &recipe);
    rm_writer_free(&again);

    rmi_cook_result result = {0};
    (void)rmi_cook_result_read(&allocator, (rm_bytes){data, size}, (rm_bytes){source, sizeof source}, &result);
    for (size_t i = 0; i < result.outputs.count; i++) {
        const rmi_encoded *output = &result.outputs.items[i];
        FUZZ_CHECK(output->stored.count <= output->size);
        void *content = output->size < 1 << 24 ? malloc((size_t)output->size + 1) : NULL;
        if (content)
            (void)rmi_decode_chunks(output, content);
        free(content);
    }
    rmi_cook_result_free(&allocator, &result);
    return 0;
}

void fuzz_make_seeds(void)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_compressor compressor = {.allocator = allocator};
    for (int codec = RM_CODEC_STORE; codec <= RM_CODEC_ZSTD; codec++) {
        rmi_encoded output = {.size = sizeof source};
        FUZZ_CHECK(rmi_encode_chunks(&compressor, &allocator, (rm_codec)codec, NULL, source, &output) == RM_OK);
        rmi_cook_result result = {.outputs = {&output, 1}, .as_is = codec == RM_CODEC_STORE};
        rm_writer record = rm_writer_growing(NULL);
        rmi_cook_result_write(&record, &result);
        rm_write_bytes(&record, output.stored.items, rmi_cached_bytes(&result, &output).size);
        fuzz_add_seed(record.data, record.size);
        rm_writer_free(&record);
        rmi_encoded_free(&allocator, &output);
    }
    rmi_compressor_free(&compressor);
    rm_writer record = rm_writer_growing(NULL);
    rmi_recipe_write(&record, &(rmi_recipe){.inputs = {&(rmi_cook_input){RMI_INPUT_DISK, (char[]){"a.h"}}, 1}});
    fuzz_add_seed(record.data, record.size);
    rm_writer_free(&record);
}
