/* What the files of this PhysicsFS share. The sections are in order: each file calls only those above it.
 *
 * PhysicsFS is a singleton, so there is one global state here. It has two managers, since the write folder is not part
 * of the search path unless the program mounts it there too. */
#ifndef SHIM_H
#define SHIM_H

#include <resmgr/resmgr.h>

#define PHYSFS_DEPRECATED /* the old calls are implemented too */
#include <physfs.h>

#include <pthread.h>

/* ---- errors.c ---- */

/* These set the thread's error code, and return 0, which is PhysicsFS's "failed". */
int fail(PHYSFS_ErrorCode code);
int fail_with(rm_result result);

/* ---- memory.c: the program's allocator ---- */

bool start_allocator(void);
void stop_allocator(void);
rm_allocator manager_allocator(void);
void *allocate(size_t size); /* zeroed; NULL sets the error code */
void release(void *block);
char *join(const char *start, const char *end);

/* A list for PHYSFS_freeList. Zeroed, it is empty. */
typedef struct string_list {
    char **items;
    size_t count, capacity;
    bool failed;
} string_list;

void list_add(void *list, const char *string); /* a PHYSFS_StringCallback */
/* Returns the items with a NULL after them, or frees them and returns NULL if any was lost. */
char **list_finish(string_list *list);

/* ---- search_path.c ---- */

typedef struct path_entry {
    struct path_entry *next;
    char *path;        /* as the program spelled it */
    char *mount_point; /* "/", or a name that ends with a slash */
    rm_mount mount;
    int priority;
    bool is_folder;
    size_t open_files;
    /* For an archive that is not a file on disk: what gives its bytes, and is let go when it is unmounted. */
    rm_archive_reader reader;
    void *memory;
    void (*free_memory)(void *memory);
} path_entry;

typedef struct shim_state {
    /* These change only in PHYSFS_init and PHYSFS_deinit. */
    rm_manager *reader, *writer;
    char *base_folder, *user_folder;

    pthread_mutex_t lock;    /* recursive; it guards the rest, and is not held while a file is read or written */
    path_entry *search_path; /* the first wins */
    int highest, lowest;     /* of the priorities given out */
    char *write_folder, *pref_folder;
    rm_mount write_mount;
    bool links_permitted;
    struct open_file *files;
    size_t files_being_written;
} shim_state;

extern shim_state shim;

/* Whether PHYSFS_init has been called. If not, it sets the error code. */
bool is_ready(void);
/* Checks a name in PhysicsFS's notation, and returns it without its leading slashes. NULL sets the error code. */
const char *check_name(const char *name);
/* The caller holds the lock. */
path_entry *entry_of(rm_mount mount);
/* Mounts an archive under the name reader.label. reader.close is called when it is unmounted, and not if this fails. */
int mount_reader(rm_archive_reader reader, const char *point, int append);
void clear_search_path(void);

/* ---- names.c ---- */

/* check_name, for a name in the write folder, which must be set. */
const char *check_name_to_write(const char *name);

/* ---- files.c ---- */

/* Returns whether all that was written is on the disk. */
bool close_all_files(void);

#endif
