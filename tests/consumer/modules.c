/* Calls into each optional module, and prints the options that the calls say are off. */
#include "expect.h"

#include <resmgr/resmgr.h>

#include <string.h>

static void note(const char *option, rm_result result, const char *message)
{
    if (result == RM_ERR_UNSUPPORTED && strstr(message, option))
        printf("%s ", option);
}

static void note_call(const char *option, bool succeeded)
{
    note(option, succeeded ? RM_OK : rm_last_result(), rm_last_message());
}

static void stay_silent(rm_log_level level, const char *message, void *user)
{
    (void)level;
    (void)message;
    (void)user;
}

int main(void)
{
    rm_manager *rm = rm_create(&(rm_config){.log = stay_silent});
    note_call("RESMGR_ZIP", rm_mount_zip(rm, "assets/ui/logo.png", NULL).bits);
    note_call("RESMGR_PACK", rm_mount_pack(rm, "assets/ui/logo.png", NULL).bits);
    note_call("RESMGR_XML", rm_register_manifest(rm));
    /* With no URL, so that a build that could download has nowhere to go. */
    note_call("RESMGR_DOWNLOADS", rm_mount_repository(rm, &(rm_repository_desc){.cache_dir = "cache"}).bits);

    static const char ogg[64] = "OggS\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\36\1vorbis";
    EXPECT(rm_mount_memory(rm, &(rm_memory_file){"cut.ogg", ogg, sizeof ogg}, 1, NULL).bits);
    rm_handle sound = rm_acquire(rm, rm_register_sound(rm), "cut.ogg");
    note("RESMGR_VORBIS", rm_status(rm, sound), rm_message(rm, sound));
    rm_release(rm, sound);

    EXPECT(rm_destroy(rm) == 0);
    return 0;
}
