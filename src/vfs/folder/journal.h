/* What has been added to busy folders since they were listed, as the system's notifications tell it.
 *
 * A folder that is written to between look-ups, such as one of saves, would otherwise be listed again for each. Every
 * function may be called from any thread. Folders are named relative to the root, as spelt on disk. */
#ifndef RMI_VFS_JOURNAL_H
#define RMI_VFS_JOURNAL_H

#include "base/map.h"
#include "base/os/notify.h"
#include "base/os/thread.h"

typedef struct rmi_journal {
    const rm_allocator *allocator;
    const char *root;
    rmi_mutex lock;      /* guards what follows, and every bookmark */
    rmi_notify *notify;  /* NULL until a folder turns out to be busy */
    bool unavailable;    /* the system cannot keep one */
    rmi_map added;       /* hash of folder and entry -> the entry's spelling */
    size_t most_added;   /* beyond that, listing again is cheaper than remembering */
    uint64_t generation; /* rises when the journal starts over, which voids all bookmarks */
    uint64_t notices;    /* counts them */
} rmi_journal;

/* Where in the journal a listing was made. Zeroed, it is void. */
typedef struct rmi_bookmark {
    uint64_t generation;
    uint64_t stamp, notices; /* the folder's stamp and the journal's count, when it was last asked */
} rmi_bookmark;

/* The allocator and root outlive it. */
void rmi_journal_init(rmi_journal *journal, const rm_allocator *allocator, const char *root);
void rmi_journal_destroy(rmi_journal *journal);

/* To be called just before a folder with that stamp, and about that many entries, is listed. The bookmark is void if
 * there can be no journal. */
rmi_bookmark rmi_journal_start(rmi_journal *journal, const char *folder, uint64_t stamp, size_t entries);
/* Writes how a composed entry name has been spelt in the folder since the bookmark, or "" if it has not been added.
 * False if the journal cannot tell, so that the folder must be listed again. */
bool rmi_journal_ask(rmi_journal *journal, rmi_bookmark *bookmark, const char *folder, uint64_t stamp,
                     const char *entry, char spelling[RM_MAX_NAME + 1]);
bool rmi_journal_is_unavailable(rmi_journal *journal);

#endif
