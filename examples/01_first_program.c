/* The first program: acquire an image, use it, release it. Run it from the project's root. */
#include <resmgr/resmgr.h>
#include <stdio.h>

int main(void)
{
    rm_manager *rm = rm_create(NULL);
    rm_mount_dir(rm, "examples/assets", NULL);
    rm_type image = rm_register_image(rm);

    rm_handle logo = rm_acquire(rm, image, "ui/logo.png"); /* loads it, or shares it if it is there */
    const rm_image *pixels = rm_get(rm, logo);
    if (pixels)
        printf("%s is %u x %u\n", rm_name(rm, logo), pixels->width, pixels->height);
    else
        printf("%s\n", rm_message(rm, logo));

    rm_release(rm, logo);
    rm_destroy(rm);
    return 0;
}
