/* The source interface: a new kind of mount. Folders, archives and repositories are all written against it.
 *
 *     rm_source_desc wad = {.label = "doom.wad", .find = wad_find, .open = wad_open, .read = wad_read,
 *                           .list = wad_list, .destroy = wad_free, .user = parsed};
 *     rm_mount_source(rm, &wad, NULL);
 *
 * A source is given canonical names (see rm_normalize_name), in the letter case asked for. The library deals with the
 * mount point, the root, and composed or decomposed accents, for which it lists the source on the first non-ASCII name.
 * A source ignores ASCII case, and answers RM_ERR_AMBIGUOUS, naming both, where two files differ only in that. It
 * reports an error through rm_fail, except that RM_ERR_NOT_FOUND needs no message. Its functions are called from many
 * threads at once with no lock held, but from one at a time for each open file, and for poll. Of the manager they may
 * call only rm_log, rm_get_limits, rm_get_allocator and rm_wake_mount.
 */
#ifndef RESMGR_SOURCE_H
#define RESMGR_SOURCE_H

#include <resmgr/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a source knows of a file. It arrives zeroed, and its strings live until the file is closed. */
typedef struct rm_file_info {
    uint64_t size;      /* bytes that read gives */
    uint64_t stamp;     /* any number that changes when the content does, such as a checksum */
    const char *path;   /* from open: where the file lies on disk, if it is a file of its own */
    const char *cooked; /* the format that it was cooked to; NULL for original bytes. Only open's string is read */
    int64_t modified;   /* seconds since 1970; 0 if unknown */
    bool is_folder;     /* only from stat and list_folder */
} rm_file_info;

typedef struct rm_file_request {
    const char *name;
    const char *urls; /* from "name(https://a;https://b)": where it may be downloaded; else NULL */
    int priority; /* the load's, for the order of downloads; INT_MAX for a stream. If it rises, open is called again */
} rm_file_request;

/* Bytes that will soon be read. They are not empty, and lie inside the file as `find` has just described it. */
typedef struct rm_file_range {
    const char *name;
    uint64_t offset, size;
} rm_file_range;

typedef enum rm_change_kind {
    RM_CHANGE_FILE = 1, /* the file was written, made or deleted, and is quiet now */
    RM_CHANGE_ANY,      /* any file may have changed, and stamps tell which; name is unused */
    RM_CHANGE_ARRIVED,  /* an open that answered RM_PENDING would now answer something else */
    RM_CHANGE_PROGRESS  /* more of a pending file has come */
} rm_change_kind;

typedef struct rm_change {
    rm_change_kind kind;
    const char *name;
    uint64_t done, total; /* bytes, for RM_CHANGE_PROGRESS; total is 0 if unknown */
} rm_change;

/* One call of a source's poll. */
typedef struct rm_source_poll {
    uint32_t wait_us; /* how long it may block for transfers under way; 0 inside rm_update */
    void (*report)(const rm_change *change, void *context); /* copies the change */
    void *context;
} rm_source_poll;

/* How a source is written to, if its mount is `writable`. That needs the first four. Each replaces a file that differs
 * only in letter case, makes the folders that it needs, and answers RM_ERR_EXISTS if a folder is where a file should be
 * or the reverse. The library has checked new names, and reloads what has changed. */
typedef struct rm_source_writer {
    /* Starts a file that nobody sees before commit; or, to append, opens the file itself and stores its size. */
    rm_result (*create)(const char *name, rm_write_mode mode, uint64_t *size, void **file, void *user);
    /* Writes exactly size bytes, at an offset that is not past the end. Appended bytes must be readable on return. */
    rm_result (*write)(void *file, uint64_t offset, const void *data, size_t size, void *user);
    /* One of these two ends each file. After a failed commit, or a discard, a file that was to be replaced is as it
     * was. */
    rm_result (*commit)(void *file, void *user);
    void (*discard)(void *file, void *user);
    rm_result (*rename)(const char *from, const char *to, void *user); /* optional */
    rm_result (*remove)(const char *name, void *user);                 /* optional: a file, or an empty folder */
    rm_result (*make_folder)(const char *name, void *user);            /* optional */
} rm_source_writer;

typedef struct rm_source_desc {
    const char *label; /* what messages call it */
    /* Whether it has a file, without opening or downloading it. */
    rm_result (*find)(const char *name, rm_file_info *info, void *user);
    /* RM_PENDING if the file must be fetched first: poll reports its arrival, and it is opened again. */
    rm_result (*open)(const rm_file_request *request, rm_file_info *info, void **file, void *user);
    /* Reads exactly size bytes, which lie inside the file. */
    rm_result (*read)(void *file, uint64_t offset, void *buffer, size_t size, void *user);
    /* Optional: the whole file with no copy, until it is closed. Leaves *data NULL if this one has to be read. The
     * library copies what is not aligned to 16. */
    rm_result (*view)(void *file, const void **data, void *user);
    void (*close)(void *file, void *user); /* optional */
    /* Calls visit for each file until it returns false, in any order. It may leave out those that are not under
     * folder, which is "" or ends in '/'. */
    rm_result (*list)(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                      void *user);
    /* Optional, for watching and fetching. Runs on the I/O thread or, with no workers, in updates and waits. Returns
     * the microseconds until it next wants to be called, or RM_FOREVER for not until it is woken. */
    uint32_t (*poll)(const rm_source_poll *poll, void *user);
    void (*cancel)(const char *name, void *user); /* optional: nobody waits for a pending file any more */
    void (*destroy)(void *user);                  /* optional; after the last file has closed */
    bool fallback;                                /* ranks below all other mounts, whatever the priorities */
    void *user;
    /* Optional: a remark for the message of a miss, if the source knows a likely cause; else NULL. The string must
     * live as long as the source. */
    const char *(*explain_miss)(const char *name, void *user);
    /* These two are optional. Without them, the library makes out the folders from `list`, which is slower and shows no
     * empty ones. stat is find that also finds a folder, by a name with no final '/'. */
    rm_result (*stat)(const char *name, rm_file_info *info, void *user);
    /* Calls visit for each file and folder right under folder, which is "" or ends in '/', in any order, until it
     * returns false. A child has no '/' in it. RM_ERR_NOT_FOUND if there is no such folder. */
    rm_result (*list_folder)(const char *folder,
                             bool (*visit)(const char *child, const rm_file_info *info, void *context), void *context,
                             void *user);
    rm_source_writer writer;
    /* Optional: says what will soon be read, in that order, so that the source can start on it. It is only a hint: the
     * reads may never come, and others come unannounced. It may run inside a frame, so it must not wait for the bytes.
     * Returns false if it was of no use, as when they are all in memory, and is then called less often for a while. */
    bool (*read_ahead)(const rm_file_range *ranges, size_t count, void *user);
} rm_source_desc;

/* Mounts a source. find, open, read and list are required. The mount owns source->user from here on.
 * Fails: RM_ERR_NAME for a bad `at`. destroy is called even if it fails.
 * Thread: any. */
RM_API rm_mount rm_mount_source(rm_manager *rm, const rm_source_desc *source, const rm_mount_desc *desc);

/* Has a source's poll called soon, whatever it last returned. An open that answers RM_PENDING does that by itself.
 * Fails: RM_ERR_STALE.
 * Thread: any, also inside the source's open, poll and cancel. */
RM_API rm_result rm_wake_mount(rm_manager *rm, rm_mount mount);

#ifdef __cplusplus
}
#endif
#endif
