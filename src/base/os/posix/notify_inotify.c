/* Notifications on Linux: one inotify instance for a tree, and one watch for each folder that is covered. */
#include "base/os/posix/posix.h"

#include "base/os/notify.h"

#include "base/big_map.h"
#include "base/hash.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define ENTRY_EVENTS (IN_CREATE | IN_MOVE | IN_DELETE | IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK)
#define ALL_EVENTS (ENTRY_EVENTS | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB)
#define READ_SIZE 4096
#define LARGEST_EVENT (sizeof(struct inotify_event) + NAME_MAX + 1)

/* A covered path. The kernel has one watch for a folder, however many paths lead to it. */
typedef struct route {
    struct route *next; /* of the same watch */
    int watch;
    char folder[];
} route;

struct rmi_notify {
    const rm_allocator *allocator;
    const char *root;
    uint32_t events;
    int descriptor;
    rmi_mutex lock;        /* guards what follows */
    rmi_big_map by_watch;  /* the first route of each */
    rmi_big_map by_folder; /* keyed by its hash */
    int error;             /* why a folder could not be covered; 0 while all could */
};

rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root, rmi_notify_kind kind)
{
    rmi_notify *notify = RMI_NEW(allocator, rmi_notify);
    if (!notify)
        return NULL;
    notify->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (notify->descriptor < 0) {
        rm_fail(RM_ERR_IO, "%s",
                errno == EMFILE ? "there is no inotify instance left; raise fs.inotify.max_user_instances"
                                : "inotify is not available");
        RMI_DELETE(allocator, notify);
        return NULL;
    }
    notify->allocator = allocator;
    notify->root = root;
    notify->events = kind == RMI_NOTIFY_ALL ? ALL_EVENTS : ENTRY_EVENTS;
    rmi_mutex_init(&notify->lock);
    return notify;
}

static void free_route(const rmi_notify *notify, route *r)
{
    rmi_free(notify->allocator, r, sizeof *r + strlen(r->folder) + 1);
}

void rmi_notify_close(rmi_notify *notify)
{
    if (!notify)
        return;
    close(notify->descriptor);
    size_t cursor = 0;
    for (route *r; (r = rmi_big_map_next(&notify->by_folder, &cursor)) != NULL;)
        free_route(notify, r);
    rmi_big_map_free(notify->allocator, &notify->by_folder);
    rmi_big_map_free(notify->allocator, &notify->by_watch);
    rmi_mutex_destroy(&notify->lock);
    RMI_DELETE(notify->allocator, notify);
}

/* ---- Routes. The static functions need the lock. ---- */

static uint64_t key_of_folder(const char *folder)
{
    return rmi_hash_bytes(folder, strlen(folder));
}

/* Also removes the kernel's watch, with its last route. */
static void remove_route(rmi_notify *notify, route *removed)
{
    rmi_big_map_remove(&notify->by_folder, key_of_folder(removed->folder));
    route *first = rmi_big_map_get(&notify->by_watch, (uint64_t)removed->watch), **link = &first;
    while (*link != removed)
        link = &(*link)->next;
    *link = removed->next;
    if (first) {
        (void)rmi_big_map_put(notify->allocator, &notify->by_watch, (uint64_t)removed->watch, first); /* replaces */
    } else {
        rmi_big_map_remove(&notify->by_watch, (uint64_t)removed->watch);
        (void)inotify_rm_watch(notify->descriptor, removed->watch);
    }
    free_route(notify, removed);
}

static bool add_route(rmi_notify *notify, int watch, const char *folder)
{
    uint64_t key = key_of_folder(folder);
    route *old = rmi_big_map_get(&notify->by_folder, key);
    if (old && old->watch == watch)
        return true;
    if (old)
        remove_route(notify, old);
    size_t size = strlen(folder) + 1;
    route *added = rmi_alloc(notify->allocator, sizeof *added + size);
    if (!added)
        return false;
    added->next = rmi_big_map_get(&notify->by_watch, (uint64_t)watch);
    added->watch = watch;
    memcpy(added->folder, folder, size);
    if (rmi_big_map_put(notify->allocator, &notify->by_folder, key, added) &&
        rmi_big_map_put(notify->allocator, &notify->by_watch, (uint64_t)watch, added))
        return true;
    rmi_big_map_remove(&notify->by_folder, key);
    free_route(notify, added);
    return false;
}

bool rmi_notify_cover(rmi_notify *notify, const char *folder)
{
    char path[RMI_PATH_SIZE];
    if (rmi_join_path(path, notify->root, folder) != RM_OK)
        return false;
    /* Under the lock, so that no event is read before its watch has a route. */
    rmi_lock(&notify->lock);
    int watch = notify->error ? -1 : inotify_add_watch(notify->descriptor, path, notify->events);
    int error = notify->error ? notify->error : watch < 0 ? errno : 0;
    if (!error && !add_route(notify, watch, folder))
        error = ENOMEM;
    /* If the path is at fault, the folder above will tell when that changes. */
    if (error != ENOENT && error != ENOTDIR && error != EACCES && error != ELOOP && error != ENAMETOOLONG)
        notify->error = error;
    rmi_unlock(&notify->lock);
    return error == 0;
}

void rmi_notify_uncover(rmi_notify *notify, const char *folder)
{
    rmi_lock(&notify->lock);
    route *r = rmi_big_map_get(&notify->by_folder, key_of_folder(folder));
    if (r)
        remove_route(notify, r);
    rmi_unlock(&notify->lock);
}

bool rmi_notify_reaches_behind_links(void)
{
    return true;
}

/* ---- Events ---- */

static rmi_notice notice_of(uint32_t mask)
{
    if (mask & IN_CREATE)
        return RMI_NOTICE_MADE;
    if (mask & IN_MODIFY)
        return RMI_NOTICE_WRITING;
    return mask & IN_ATTRIB ? RMI_NOTICE_TOUCHED : RMI_NOTICE_DONE;
}

/* Needs the lock. */
static void deliver(rmi_notify *notify, const struct inotify_event *event, const char *entry, rmi_notice_visit *visit,
                    void *context)
{
    if (event->mask & IN_Q_OVERFLOW) {
        visit(RMI_NOTICE_OVERFLOW, NULL, context);
        return;
    }
    for (route *r = rmi_big_map_get(&notify->by_watch, (uint64_t)event->wd), *next; r; r = next) {
        next = r->next;
        char name[RMI_PATH_SIZE];
        if (event->len == 0)
            visit(RMI_NOTICE_FOLDER, r->folder, context);
        else if (rmi_join_path(name, r->folder, entry) == RM_OK && strlen(name) <= RM_MAX_NAME)
            visit(notice_of(event->mask), name, context);
        if (event->mask & IN_IGNORED) /* the folder was deleted, and its watch with it */
            remove_route(notify, r);
    }
}

rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context, bool *more)
{
    char buffer[READ_SIZE];
    ssize_t size = read(notify->descriptor, buffer, sizeof buffer);
    int read_error = size < 0 ? errno : 0;
    /* The kernel fills the buffer for as long as the next event fits. */
    *more = size < 0 ? read_error != EAGAIN : (size_t)size > sizeof buffer - LARGEST_EVENT;
    rmi_lock(&notify->lock);
    if (read_error != EAGAIN && read_error != EINTR && !notify->error)
        notify->error = read_error;
    for (ssize_t at = 0; at < size;) {
        struct inotify_event event;
        memcpy(&event, buffer + at, sizeof event);
        deliver(notify, &event, buffer + at + sizeof event, visit, context);
        at += (ssize_t)(sizeof event + event.len);
    }
    int error = notify->error;
    rmi_unlock(&notify->lock);
    if (error == ENOSPC)
        return rm_fail(RM_ERR_LIMIT, "there is no inotify watch left; raise fs.inotify.max_user_watches");
    if (error == ENOMEM)
        return rm_fail(RM_ERR_NO_MEMORY, "there is no memory for another inotify watch");
    return error ? rm_fail(RM_ERR_IO, "inotify failed with error %d", error) : RM_OK;
}
