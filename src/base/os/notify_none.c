/* Notices of changes, on a platform that has none: opening fails, so nothing else is ever called. */
#include "base/os/notify.h"

rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root)
{
    (void)allocator;
    (void)root;
    rm_fail(RM_ERR_UNSUPPORTED, "this platform sends no notices of changes to files");
    return NULL;
}

void rmi_notify_close(rmi_notify *notify)
{
    (void)notify;
}

void rmi_notify_cover(rmi_notify *notify, const char *folder)
{
    (void)notify;
    (void)folder;
}

void rmi_notify_renew(rmi_notify *notify)
{
    (void)notify;
}

void rmi_notify_prune(rmi_notify *notify)
{
    (void)notify;
}

rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context)
{
    (void)notify;
    (void)visit;
    (void)context;
    return RM_ERR_UNSUPPORTED;
}
