/* A game that loads images and sounds from a folder, a zip or a pack, and prints their sizes: game PATH NAME... */
#include "../expect.h"

#include <resmgr/resmgr.h>

#include <string.h>

int main(int argc, char **argv)
{
    rm_manager *rm = rm_create(&(rm_config){.workers = 2});
    EXPECT(argc > 2 && rm_mount_path(rm, argv[1], NULL).bits);
    rm_type images = rm_register_image(rm), sounds = rm_register_sound(rm);
    for (int i = 2; i < argc; i++) {
        bool is_sound = strncmp(argv[i], "coin.", strlen("coin.")) == 0;
        rm_handle handle = rm_acquire_async(rm, is_sound ? sounds : images, argv[i]);
        EXPECT(rm_wait(rm, handle, RM_FOREVER) == RM_OK);
        if (is_sound) {
            const rm_sound *sound = rm_get(rm, handle);
            printf("%s %.0f ms\n", argv[i], 1000.0 * (double)sound->frames / sound->sample_rate);
        } else {
            const rm_image *image = rm_get(rm, handle);
            printf("%s %u x %u\n", argv[i], (unsigned)image->width, (unsigned)image->height);
        }
        rm_release(rm, handle);
    }
    EXPECT(rm_destroy(rm) == 0);
    return 0;
}
