/* Stands in for cooking in a build without packs. */
#include <resmgr/cook.h>

static rm_result fail_off(void)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "this build can't cook; configure it with -DRESMGR_PACK=ON");
}

rm_mount rm_mount_cooked(rm_manager *rm, const char *folder, const rm_cook_desc *cook, const rm_mount_desc *desc)
{
    (void)rm, (void)folder, (void)cook, (void)desc;
    fail_off();
    return (rm_mount){0};
}

rm_result rm_list_rule(const rm_cook_desc *cook, const char *name, const rm_allocator *allocator,
                       bool (*visit)(const rm_rule_setting *setting, void *user), void *user)
{
    (void)cook, (void)name, (void)allocator, (void)visit, (void)user;
    return fail_off();
}
