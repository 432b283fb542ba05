/* The reader of cooked images, both straight into the image and with conversion. */
#include "cook_once.h"
#include "one_file.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

void fuzz_make_seeds(void)
{
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        cooked_file cooked;
        FUZZ_CHECK(cook_once(rm_cook_image, name, bytes_of(&file), (cook_options){.trusted = true}, &cooked) == RM_OK);
        fuzz_add_seed(cooked.data, cooked.size);
        free(cooked.data);
        rm_writer_free(&file);
    }
    fuzz_add_seed("RMIM\2\0\3\1\2\0\0\0\1\0\0\0\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0uvw\xffxyz\xff", 40); /* version 2 */
}

static rm_result find(const char *name, rm_file_info *info, void *input)
{
    (void)name;
    info->size = ((const rm_bytes *)input)->size;
    return RM_OK;
}

static rm_result open_input(const rm_file_request *request, rm_file_info *info, void **file, void *input)
{
    *file = input;
    info->cooked = "image";
    return find(request->name, info, input);
}

static rm_result read_input(void *file, uint64_t offset, void *buffer, size_t size, void *input)
{
    (void)file;
    memcpy(buffer, (const char *)((const rm_bytes *)input)->data + offset, size);
    return RM_OK;
}

static rm_result list_nothing(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                              void *context, void *input)
{
    (void)folder, (void)visit, (void)context, (void)input;
    return RM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const params[] = {"", "rm.channels=file;rm.depth=file;rm.premultiply",
                                         "rm.channels=1;rm.flip;rm.orient=0"};
    rm_manager *rm = manager_with_input(data, size);
    rm_bytes input = {data, size};
    rm_source_desc cooked = {"cooked", find, open_input, read_input, .list = list_nothing, .user = &input};
    FUZZ_CHECK(rm_mount_source(rm, &cooked, NULL).bits);

    size_t loaded = 0;
    for (size_t i = 0; i < 3; i++) {
        rm_request request = {.type = rm_register_image(rm), .params = params[i], .mimetype = "image/png"};
        loaded += load_input(rm, request) != NULL;
    }
    FUZZ_CHECK(loaded == 0 || loaded == 3);
    rm_destroy(rm);
    return 0;
}
