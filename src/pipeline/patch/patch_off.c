/* The patch calls in a build without packs, where each fails with RM_ERR_UNSUPPORTED. */
#include <resmgr/patch.h>

static rm_result fail_without_packs(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no packs; configure it with -DRESMGR_PACK=ON");
}

rm_result rm_patch_create(const char *old_pack, const char *new_pack, const char *patch, const rm_patch_desc *desc)
{
    (void)old_pack, (void)new_pack, (void)patch, (void)desc;
    return fail_without_packs();
}

rm_result rm_patch_apply(const char *old_pack, const char *patch, const char *out, const rm_patch_desc *desc)
{
    (void)old_pack, (void)patch, (void)out, (void)desc;
    return fail_without_packs();
}
