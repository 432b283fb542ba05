/* Stands in for MP3 in a build without libmpg123. */
#include <resmgr/sound.h>

rm_result rm_register_mp3(rm_manager *rm)
{
    (void)rm;
    return rm_fail(RM_ERR_UNSUPPORTED, "MP3 is not built in; turn on RESMGR_MP3");
}
