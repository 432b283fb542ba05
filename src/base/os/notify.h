/* The operating system's notifications of changes under a folder. They say only where to look, so a needless one does
 * no harm. rmi_notify_cover may be called from any thread for a folder below the root; the rest, from one at a time. */
#ifndef RMI_BASE_NOTIFY_H
#define RMI_BASE_NOTIFY_H

#include <resmgr/basics.h>

typedef struct rmi_notify rmi_notify;

/* A system that doesn't tell when a file is closed sends neither of the first two. */
typedef enum rmi_notice {
    RMI_NOTICE_MADE = 1, /* created; if it is an empty file, its writer has yet to close it */
    RMI_NOTICE_WRITING,  /* written to, and not closed yet */
    RMI_NOTICE_DONE,     /* closed after writing, renamed from or to, or deleted */
    RMI_NOTICE_TOUCHED,  /* changed in another way, which says nothing of whether it is open */
    RMI_NOTICE_FOLDER,   /* a covered folder has itself been moved, deleted or changed */
    RMI_NOTICE_OVERFLOW  /* notifications were lost; there is no name */
} rmi_notice;

typedef enum rmi_notify_kind {
    RMI_NOTIFY_ALL,
    /* Only for entries that are added or removed. Each can be read as soon as the system call that caused it
     * returns. */
    RMI_NOTIFY_ENTRIES_AT_ONCE
} rmi_notify_kind;

/* The name is relative to the root, with '/' between its parts. It may not call the notifier. */
typedef void rmi_notice_visit(rmi_notice notice, const char *name, void *context);

/* The allocator and root outlive it. Fails with RM_ERR_UNSUPPORTED on a platform without that kind. */
rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root, rmi_notify_kind kind);
/* NULL is ignored. */
void rmi_notify_close(rmi_notify *notify);

/* Asks for notifications about the entries of the folder that is now at a path, which is relative to the root, or "".
 * False if none will come, as when there is no such folder. */
bool rmi_notify_cover(rmi_notify *notify, const char *folder);
void rmi_notify_uncover(rmi_notify *notify, const char *folder);
/* Whether a folder can be covered even if a symbolic link leads to it. */
bool rmi_notify_reaches_behind_links(void);

/* Visits a few hundred notifications at most, without blocking, and sets *more if others may be waiting. Once the
 * system has run out of room to cover a folder, it always fails. */
rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context, bool *more);

#endif
