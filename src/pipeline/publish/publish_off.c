/* Stands in for the publisher in a build without downloads. */
#include <resmgr/publish.h>

rm_result rm_publish(const char *folder, const char *site, const rm_publish_desc *desc)
{
    (void)folder;
    (void)site;
    (void)desc;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no repositories; configure it with -DRESMGR_DOWNLOADS=ON");
}
