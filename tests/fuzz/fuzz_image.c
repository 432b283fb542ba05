/* The subsystem "stb": the guard of each format, and stb_image behind it. The last byte picks the params. */
#include "one_file.h"
#include "samples.h"

void fuzz_make_seeds(void)
{
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const params[] = {"", "rm.channels=file;rm.depth=file;rm.flip", "rm.depth=float;rm.premultiply",
                                         "rm.channels=2;rm.depth=16"};
    rm_manager *rm = manager_with_input(data, size);
    rm_request request = {.type = rm_register_image(rm), .params = params[size ? data[size - 1] % 4 : 0]};
    request.subsystem = "stb";
    const rm_image *image = load_input(rm, request);
    FUZZ_CHECK(!image || image->size == (size_t)image->width * image->height * rm_pixel_size(image->format));
    rm_destroy(rm);
    return 0;
}
