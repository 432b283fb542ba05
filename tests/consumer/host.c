/* A C host: loads an image on a worker, and a sound. It runs in a folder that has the examples' assets. */
#include "expect.h"

#include <resmgr/resmgr.h>

#include <string.h>

int main(void)
{
    EXPECT(strcmp(rm_version(), RM_VERSION_STRING) == 0);
    rm_manager *rm = rm_create(&(rm_config){.workers = 2});
    EXPECT(rm_mount_dir(rm, "assets", &(rm_mount_desc){.trusted = true}).bits);

    rm_handle logo = rm_acquire_async(rm, rm_register_image(rm), "ui/logo.png");
    EXPECT(rm_wait(rm, logo, RM_FOREVER) == RM_OK);
    const rm_image *image = rm_get(rm, logo);
    EXPECT(image->width == 192 && image->height == 192);

    rm_handle coin = rm_acquire(rm, rm_register_sound(rm), "sounds/coin.wav");
    const rm_sound *sound = rm_get(rm, coin);
    EXPECT(sound && sound->frames == 2800);

    EXPECT(rm_release(rm, logo) == RM_OK && rm_release(rm, coin) == RM_OK);
    EXPECT(rm_destroy(rm) == 0);
    return 0;
}
