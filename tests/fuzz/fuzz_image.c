/* The subsystem "stb": the guard of each format, and stb_image behind it. The last byte picks the params. */
#include "one_file.h"
#include "samples.h"

#define ADD_LITERAL(text) fuzz_add_seed(text, sizeof(text) - 1)
#define ONES "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1"
#define ZEROS "\0\0\0\0\0\0\0\0\0\0\0\0"

/* Kinds that stb_image reads with code of their own, and that stb_image_write doesn't write. */
static void add_rarer_kinds(void)
{
    /* A progressive JPEG of 16 x 8, with restarts: a first and a refining scan each of DC and AC. */
    ADD_LITERAL("\xff\xd8\xff\xdb\0\x43\0" ONES ONES ONES ONES "\xff\xc2\0\x0b\x08\0\x08\0\x10\1\1\x11\0"
                "\xff\xc4\0\x15\0\1\1\0\0" ZEROS "\0\1\xff\xc4\0\x15\x10\1\1\0\0" ZEROS "\0\1\xff\xdd\0\4\0\1"
                "\xff\xda\0\x08\1\1\0\0\0\1\xbf\xff\xd0\x7f\xff\xda\0\x08\1\1\0\1\x3f\1\xaf\xff\xd0\x7f"
                "\xff\xda\0\x08\1\1\0\0\0\x10\x7f\xff\xd0\x7f\xff\xda\0\x08\1\1\0\1\x3f\x10\x3f\xff\xd0\x7f\xff\xd9");
    /* BMP with a palette, with bit fields, and with OS/2's header. */
    ADD_LITERAL("BM\0\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\2\0\0\0\1\0\0\0\1\0\4\0" ZEROS ZEROS "abc\0def\0\x10\0\0\0");
    ADD_LITERAL("BM\0\0\0\0\0\0\0\0\x42\0\0\0\x28\0\0\0\2\0\0\0\1\0\0\0\1\0\x10\0\3\0\0\0\0\0\0\0\0\0\0\0" ZEROS
                "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0wxyz");
    ADD_LITERAL("BM\0\0\0\0\0\0\0\0\x1a\0\0\0\x0c\0\0\0\1\0\1\0\1\0\x18\0xyz\0");
    /* TGA with a palette and runs, and with 16 bits. */
    ADD_LITERAL("\0\1\x09\0\0\2\0\x18\0\0\0\0\2\0\2\0\x08\0uvwxyz\x81\1\1\0\1");
    ADD_LITERAL("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x10\0wxyz");
    /* An interlaced GIF whose codes refer to each other, and HDR without runs. */
    ADD_LITERAL("GIF87a\2\0\3\0\0\0\0,\0\0\0\0\2\0\3\0\xc0uvwxyz\2\2\x84\x5f\0;");
    ADD_LITERAL("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nxyz\x80xyz\x81");
}

void fuzz_make_seeds(void)
{
    add_rarer_kinds();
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
