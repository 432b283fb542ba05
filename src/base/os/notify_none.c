/* Stands in for notifications on a platform that has none. Opening fails, so there is never a notifier to call. */
#include "base/os/notify.h"

rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root, rmi_notify_kind kind)
{
    (void)allocator, (void)root, (void)kind;
    rm_fail(RM_ERR_UNSUPPORTED, "this platform sends no notifications of changes to files");
    return NULL;
}

void rmi_notify_close(rmi_notify *notify)
{
    (void)notify;
}

bool rmi_notify_cover(rmi_notify *notify, const char *folder)
{
    (void)notify, (void)folder;
    return false;
}

void rmi_notify_uncover(rmi_notify *notify, const char *folder)
{
    (void)notify, (void)folder;
}

bool rmi_notify_reaches_behind_links(void)
{
    return false;
}

rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context, bool *more)
{
    (void)notify, (void)visit, (void)context;
    *more = false;
    return RM_ERR_UNSUPPORTED;
}
