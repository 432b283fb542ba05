/* Notices of changes on Linux: one inotify instance for a tree, and one watch for each folder that is covered. */
#include "base/os/posix/posix.h"

#include "base/os/notify.h"

#include "base/map.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define WATCH_MASK                                                                                                     \
    (IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | IN_ATTRIB | IN_MOVE_SELF | IN_ONLYDIR |            \
     IN_EXCL_UNLINK)
#define READ_SIZE 8192
#define MOST_READS 128 /* in one call: enough for a full queue, yet a busy writer can't keep us here */

/* A path that led to a watched folder. The kernel has one watch for a folder, however many lead to it. */
typedef struct route {
    struct route *next;
    uint64_t generation; /* in which it was last covered */
    char folder[];
} route;

struct rmi_notify {
    const rm_allocator *allocator;
    const char *root;
    int descriptor;
    rmi_mutex lock;      /* guards what follows */
    rmi_map routes;      /* a list for each watch */
    rmi_map covered;     /* a set: the hashes of the folders covered in this generation */
    uint64_t generation; /* counts the renewals */
    int error;           /* why a folder could not be covered; 0 while all could */
};

rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root)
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
    rmi_mutex_init(&notify->lock);
    return notify;
}

void rmi_notify_close(rmi_notify *notify)
{
    if (!notify)
        return;
    rmi_notify_renew(notify);
    rmi_notify_prune(notify);
    close(notify->descriptor);
    rmi_map_free(notify->allocator, &notify->routes);
    rmi_mutex_destroy(&notify->lock);
    RMI_DELETE(notify->allocator, notify);
}

/* ---- Watches ---- */

static uint64_t hash_folder(const char *folder)
{
    uint64_t hash = 0;
    for (; *folder; folder++)
        hash = rmi_mix(hash + (unsigned char)*folder);
    return hash;
}

/* Under the lock. */
static bool add_route(rmi_notify *notify, int watch, const char *folder, uint64_t generation)
{
    route *first = rmi_map_get(&notify->routes, (uint64_t)watch);
    for (route *known = first; known; known = known->next) {
        if (strcmp(known->folder, folder) == 0) {
            known->generation = generation > known->generation ? generation : known->generation;
            return true;
        }
    }
    size_t size = strlen(folder) + 1;
    route *added = rmi_alloc(notify->allocator, sizeof *added + size);
    if (!added || !rmi_map_put(notify->allocator, &notify->routes, (uint64_t)watch, added)) {
        rmi_free(notify->allocator, added, sizeof *added + size);
        return false;
    }
    added->next = first;
    added->generation = generation;
    memcpy(added->folder, folder, size);
    return true;
}

void rmi_notify_cover(rmi_notify *notify, const char *folder)
{
    uint64_t key = hash_folder(folder);
    rmi_lock(&notify->lock);
    bool needless = notify->error || rmi_map_get(&notify->covered, key);
    uint64_t generation = notify->generation;
    rmi_unlock(&notify->lock);
    char path[RMI_PATH_SIZE];
    if (needless || rmi_join_path(path, notify->root, folder) != RM_OK)
        return;

    /* If the path is at fault, the folder above will tell when it is mended. */
    int watch = inotify_add_watch(notify->descriptor, path, WATCH_MASK);
    int error = watch < 0 ? errno : 0;
    if (error == ENOENT || error == ENOTDIR || error == EACCES || error == ELOOP || error == ENAMETOOLONG)
        return;

    rmi_lock(&notify->lock);
    if (!error && !add_route(notify, watch, folder, generation))
        error = ENOMEM;
    if (error)
        notify->error = error;
    else if (generation == notify->generation)
        (void)rmi_map_put(notify->allocator, &notify->covered, key, notify); /* else it is merely covered again */
    rmi_unlock(&notify->lock);
}

void rmi_notify_renew(rmi_notify *notify)
{
    rmi_lock(&notify->lock);
    notify->generation++;
    rmi_map_free(notify->allocator, &notify->covered);
    rmi_unlock(&notify->lock);
}

/* Under the lock. Returns what is left of the list. */
static route *drop_old_routes(rmi_notify *notify, route *first)
{
    for (route **link = &first; *link;) {
        route *known = *link;
        if (known->generation == notify->generation) {
            link = &known->next;
        } else {
            *link = known->next;
            rmi_free(notify->allocator, known, sizeof *known + strlen(known->folder) + 1);
        }
    }
    return first;
}

/* Another thread may be covering a folder whose watch goes here. The kernel then sends IN_IGNORED, which leads to a
 * renewal. */
void rmi_notify_prune(rmi_notify *notify)
{
    rmi_lock(&notify->lock);
    for (size_t i = 0; i < notify->routes.capacity;) {
        rmi_map_entry entry = notify->routes.entries[i];
        route *left = drop_old_routes(notify, entry.value);
        if (entry.value && !left) {
            (void)inotify_rm_watch(notify->descriptor, (int)entry.key);
            rmi_map_remove(&notify->routes, entry.key); /* which may shift another entry to i */
        } else {
            notify->routes.entries[i++].value = left;
        }
    }
    rmi_unlock(&notify->lock);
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

/* Under the lock. */
static void deliver(const rmi_notify *notify, const struct inotify_event *event, const char *entry,
                    rmi_notice_visit *visit, void *context)
{
    if (event->len == 0) {
        visit(event->mask & IN_Q_OVERFLOW ? RMI_NOTICE_OVERFLOW : RMI_NOTICE_FOLDERS, NULL, context);
        return;
    }
    for (const route *known = rmi_map_get(&notify->routes, (uint64_t)event->wd); known; known = known->next) {
        char name[RM_MAX_NAME + 1];
        rmi_text text = rmi_text_fixed(name, sizeof name);
        rmi_text_printf(&text, "%s%s%s", known->folder, known->folder[0] ? "/" : "", entry);
        if (!text.cut)
            visit(notice_of(event->mask), name, context);
    }
}

rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context)
{
    int error = 0;
    ssize_t size = 1;
    for (int reads = 0; reads < MOST_READS && size > 0; reads++) {
        char buffer[READ_SIZE];
        size = read(notify->descriptor, buffer, sizeof buffer);
        rmi_lock(&notify->lock);
        for (ssize_t at = 0; at < size;) {
            struct inotify_event event;
            memcpy(&event, buffer + at, sizeof event);
            deliver(notify, &event, buffer + at + sizeof event, visit, context);
            at += (ssize_t)(sizeof event + event.len);
        }
        error = notify->error;
        rmi_unlock(&notify->lock);
    }
    if (error == ENOSPC)
        return rm_fail(RM_ERR_LIMIT, "there is no inotify watch left; raise fs.inotify.max_user_watches");
    if (error == ENOMEM)
        return rm_fail(RM_ERR_NO_MEMORY, "there is no memory for another inotify watch");
    return error ? rm_fail(RM_ERR_IO, "inotify refused a folder, with error %d", error) : RM_OK;
}
