/* The operating system's notices of changes under a folder. They say only where to look: one that comes needlessly does
 * no harm. rmi_notify_cover may be called from any thread at any time, and the rest from one thread at a time. */
#ifndef RMI_BASE_NOTIFY_H
#define RMI_BASE_NOTIFY_H

#include <resmgr/basics.h>

typedef struct rmi_notify rmi_notify;

/* A system that doesn't tell when a file is closed sends neither of the first two. */
typedef enum rmi_notice {
    RMI_NOTICE_MADE = 1, /* made; if it is an empty file, its maker has yet to close it */
    RMI_NOTICE_WRITING,  /* written to, and not closed yet */
    RMI_NOTICE_DONE,     /* closed after writing, renamed from or to, or deleted */
    RMI_NOTICE_TOUCHED,  /* changed in another way, which says nothing of whether it is open */
    RMI_NOTICE_FOLDERS,  /* some covered folder has itself been moved, deleted or changed; there is no name */
    RMI_NOTICE_OVERFLOW  /* notices were lost; there is no name */
} rmi_notice;

/* name is relative to the root, with '/' between its parts. It may not call the notifier. */
typedef void rmi_notice_visit(rmi_notice notice, const char *name, void *context);

/* The allocator and root outlive it. Fails with RM_ERR_UNSUPPORTED on a platform that has no notices. */
rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root);
/* NULL is ignored. */
void rmi_notify_close(rmi_notify *notify);

/* Asks for notices about the entries of a folder, which is relative to the root, or "". Cheap when it is covered
 * already, and does nothing if there is no such folder. */
void rmi_notify_cover(rmi_notify *notify, const char *folder);
/* Says that paths may lead to other folders by now, so that each that is still wanted will be covered again. */
void rmi_notify_renew(rmi_notify *notify);
/* Lets go of the folders that have not been covered since rmi_notify_renew. */
void rmi_notify_prune(rmi_notify *notify);

/* Visits the notices that have come, without blocking. Once a folder could not be covered it fails, and for good. */
rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context);

#endif
