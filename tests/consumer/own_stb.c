/* A host with an stb_image of its own, whose symbols and settings must not meet the library's. */
#include "expect.h"

#include <resmgr/resmgr.h>

#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

int main(void)
{
    int width, height, channels;
    stbi_uc *own = stbi_load("assets/tiles/grass.bmp", &width, &height, &channels, 4);
    EXPECT(own);
    stbi_set_flip_vertically_on_load(1);

    rm_manager *rm = rm_create(NULL);
    rm_mount_dir(rm, "assets", NULL);
    rm_handle grass = rm_acquire(rm, rm_register_image(rm), "tiles/grass.bmp");
    const rm_image *image = rm_get(rm, grass);
    EXPECT(image && image->size == (size_t)width * height * 4 && memcmp(image->pixels, own, image->size) == 0);

    stbi_image_free(own);
    rm_release(rm, grass);
    EXPECT(rm_destroy(rm) == 0);
    return 0;
}
