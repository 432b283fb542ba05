/* Compiles as C and as C++, but not with -DMIXED, which passes a sound where a texture is wanted. */
#include <resmgr/resmgr.h>

RM_DECLARE_HANDLE(texture, rm_image);
RM_DECLARE_HANDLE(sound, rm_sound);

int main(void)
{
    rm_manager *rm = rm_create(NULL);
#ifdef MIXED
    sound asset = sound_acquire(rm, rm_register_sound(rm), "coin.wav");
#else
    texture asset = texture_acquire(rm, rm_register_image(rm), "coin.png");
#endif
    return texture_get(rm, asset) == NULL;
}
