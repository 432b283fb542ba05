/* Notifications on Windows: one ReadDirectoryChangesW covers the whole tree, except what is behind links. */
#include "base/os/win32/win32.h"

#include "base/os/notify.h"

#include "base/alloc.h"

#include <string.h>

#define FILTER                                                                                                         \
    (FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME | FILE_NOTIFY_CHANGE_ATTRIBUTES |                      \
     FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_SECURITY)
#define BUFFER_BYTES 65536 /* the most that works over a network */
#define MOST_EVENTS 128    /* that one call delivers */

struct rmi_notify {
    const rm_allocator *allocator;
    const char *root;
    HANDLE port;       /* without one, a read would be cancelled when the thread that started it ends */
    HANDLE folder;     /* NULL while there is no root */
    uint64_t identity; /* of that folder */
    bool reading;      /* the system owns the request and the buffer */
    DWORD error;       /* why there can be no more notifications; 0 while there can */
    DWORD size, at;    /* the bytes of events in the buffer, and of those delivered */
    OVERLAPPED request;
    DWORD buffer[BUFFER_BYTES / sizeof(DWORD)];
};

/* ---- The root ---- */

static bool start_read(rmi_notify *notify)
{
    notify->request = (OVERLAPPED){0};
    notify->reading = ReadDirectoryChangesW(notify->folder, notify->buffer, sizeof notify->buffer, TRUE, FILTER, NULL,
                                            &notify->request, NULL);
    return notify->reading;
}

/* False if it hasn't ended in that time. */
static bool end_read(rmi_notify *notify, DWORD time_ms, DWORD *size, DWORD *error)
{
    ULONG_PTR key;
    OVERLAPPED *ended = NULL;
    *error = GetQueuedCompletionStatus(notify->port, size, &key, &ended, time_ms) ? 0 : GetLastError();
    notify->reading = !ended;
    return ended != NULL;
}

static void close_root(rmi_notify *notify)
{
    if (notify->reading) {
        DWORD size, error;
        CancelIoEx(notify->folder, &notify->request);
        end_read(notify, INFINITE, &size, &error);
    }
    if (notify->folder)
        CloseHandle(notify->folder);
    notify->folder = NULL;
    notify->size = notify->at = 0;
}

/* Does nothing if the same folder is open already. */
static void open_root(rmi_notify *notify)
{
    rmi_file_status status;
    bool is_there = rmi_path_status(notify->root, true, &status) == RM_OK && status.kind == RMI_FILE_FOLDER;
    if (is_there && notify->folder && status.identity == notify->identity)
        return;
    close_root(notify);
    if (!is_there || notify->error)
        return;
    HANDLE folder =
        rmi_open_path(notify->root, FILE_LIST_DIRECTORY, RMI_SHARE_ALL, OPEN_EXISTING, FILE_FLAG_OVERLAPPED);
    notify->folder = folder == INVALID_HANDLE_VALUE ? NULL : folder;
    notify->identity = status.identity;
    if (!notify->folder || !CreateIoCompletionPort(folder, notify->port, 0, 0) || !start_read(notify)) {
        notify->error = GetLastError();
        close_root(notify);
    }
}

static rm_result fail_with(DWORD error)
{
    SetLastError(error);
    return rm_fail(rmi_fail_to("get notifications of changes", NULL), "Windows %s", rm_last_message());
}

rmi_notify *rmi_notify_open(const rm_allocator *allocator, const char *root, rmi_notify_kind kind)
{
    if (kind == RMI_NOTIFY_ENTRIES_AT_ONCE) {
        rm_fail(RM_ERR_UNSUPPORTED, "Windows sends its notifications with a delay");
        return NULL;
    }
    rmi_notify *notify = RMI_NEW(allocator, rmi_notify);
    if (!notify)
        return NULL;
    notify->allocator = allocator;
    notify->root = root;
    /* No limit on concurrent threads: a thread that has read once would count against it for as long as it runs. */
    notify->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, MAXLONG);
    if (notify->port)
        open_root(notify);
    else
        notify->error = GetLastError();
    if (!notify->error)
        return notify;
    fail_with(notify->error);
    rmi_notify_close(notify);
    return NULL;
}

void rmi_notify_close(rmi_notify *notify)
{
    if (!notify)
        return;
    close_root(notify);
    if (notify->port)
        CloseHandle(notify->port);
    RMI_DELETE(notify->allocator, notify);
}

bool rmi_notify_cover(rmi_notify *notify, const char *folder)
{
    if (folder[0])
        return true;
    open_root(notify);
    return notify->folder != NULL;
}

void rmi_notify_uncover(rmi_notify *notify, const char *folder)
{
    if (!folder[0])
        close_root(notify);
}

bool rmi_notify_reaches_behind_links(void)
{
    return false;
}

/* ---- Events ---- */

/* A program that uses a short name, such as TEXTUR~1.PNG, may cause a notification under it. */
static bool may_be_short(const char *name)
{
    for (const char *tilde = strchr(name, '~'); tilde; tilde = strchr(tilde + 1, '~')) {
        if (tilde[1] >= '1' && tilde[1] <= '9')
            return true;
    }
    return false;
}

static bool name_is_folder(const rmi_notify *notify, const char *name)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    return rmi_join_path(path, notify->root, name) == RM_OK && rmi_path_status(path, false, &status) == RM_OK &&
           status.kind == RMI_FILE_FOLDER;
}

static void deliver(const rmi_notify *notify, const FILE_NOTIFY_INFORMATION *event, rmi_notice_visit *visit,
                    void *context)
{
    char name[RM_MAX_NAME + 1];
    if (!rmi_narrow_path(event->FileName, (int)(event->FileNameLength / sizeof(wchar_t)), name, sizeof name))
        return;
    if (may_be_short(name))
        visit(RMI_NOTICE_FOLDER, "", context);
    else if (event->Action != FILE_ACTION_MODIFIED)
        visit(RMI_NOTICE_DONE, name, context);
    else if (!name_is_folder(notify, name)) /* which is "modified" along with each entry: no reason to sweep the tree */
        visit(RMI_NOTICE_TOUCHED, name, context);
}

/* The root, or its server, has gone. */
static void lose_root(rmi_notify *notify, rmi_notice_visit *visit, void *context)
{
    close_root(notify);
    visit(RMI_NOTICE_FOLDER, "", context);
}

static void take_finished_read(rmi_notify *notify, rmi_notice_visit *visit, void *context)
{
    DWORD size, error;
    if (!end_read(notify, 0, &size, &error))
        return;
    notify->at = 0;
    notify->size = error ? 0 : size;
    if (notify->size == 0)
        visit(RMI_NOTICE_OVERFLOW, NULL, context);
    if (error && error != ERROR_NOTIFY_ENUM_DIR)
        lose_root(notify, visit, context);
    /* A file system that has no notifications may say so only now. */
    if (error == ERROR_INVALID_FUNCTION || error == ERROR_NOT_SUPPORTED)
        notify->error = error;
}

rm_result rmi_notify_read(rmi_notify *notify, rmi_notice_visit *visit, void *context, bool *more)
{
    if (notify->reading)
        take_finished_read(notify, visit, context);
    *more = notify->folder && !notify->reading;
    for (int events = 0; events < MOST_EVENTS && notify->at < notify->size; events++) {
        const FILE_NOTIFY_INFORMATION *event = (const void *)((const char *)notify->buffer + notify->at);
        deliver(notify, event, visit, context);
        notify->at = event->NextEntryOffset ? notify->at + event->NextEntryOffset : notify->size;
    }
    /* Between two reads, the system keeps the notifications. */
    if (*more && notify->at == notify->size && !start_read(notify))
        lose_root(notify, visit, context);
    return notify->error ? fail_with(notify->error) : RM_OK;
}
