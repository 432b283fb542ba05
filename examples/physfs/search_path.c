/* The search path and the write folder, as the mounts of two managers. */
#include "shim.h"

#include <string.h>

shim_state shim;

bool is_ready(void)
{
    return shim.reader || fail(PHYSFS_ERR_NOT_INITIALIZED);
}

/* libresmgr would accept a backslash, "." and "..", which PhysicsFS refuses. */
const char *check_name(const char *name)
{
    if (!name)
        fail(PHYSFS_ERR_INVALID_ARGUMENT);
    if (!name || !is_ready())
        return NULL;
    name += strspn(name, "/");
    for (const char *part = name; *part; part += *part == '/') {
        size_t length = strcspn(part, "/:\\");
        bool is_dots = part[0] == '.' && (length == 1 || (length == 2 && part[1] == '.'));
        part += length;
        if (is_dots || *part == ':' || *part == '\\') {
            fail(PHYSFS_ERR_BAD_FILENAME);
            return NULL;
        }
    }
    return name;
}

path_entry *entry_of(rm_mount mount)
{
    path_entry *entry = shim.search_path;
    while (entry && entry->mount.bits != mount.bits)
        entry = entry->next;
    return entry;
}

/* The link that points at a path's entry, or else the one at the end of the search path. */
static path_entry **link_to(const char *path)
{
    path_entry **link = &shim.search_path;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    return link;
}

/* ---- Mounting ---- */

/* PhysicsFS leaves a reader open if mounting fails, so the manager only borrows it. */
static rm_mount mount_entry(path_entry *entry)
{
    rm_mount_desc desc = {.priority = entry->priority, .trusted = shim.links_permitted};
    desc.at = strcmp(entry->mount_point, "/") == 0 ? NULL : entry->mount_point;
    if (entry->memory)
        return rm_mount_zip_memory(shim.reader, entry->memory, (size_t)entry->reader.size, &desc);
    if (entry->reader.read) {
        rm_archive_reader borrowed = entry->reader;
        borrowed.close = NULL;
        return rm_mount_archive_reader(shim.reader, &borrowed, &desc);
    }
    rm_mount folder = rm_mount_dir(shim.reader, entry->path, &desc);
    entry->is_folder = folder.bits != 0;
    return folder.bits || rm_last_result() != RM_ERR_IO ? folder : rm_mount_path(shim.reader, entry->path, &desc);
}

static void free_entry(path_entry *entry)
{
    release(entry->path);
    release(entry->mount_point);
    release(entry);
}

static path_entry *new_entry(path_entry source, const char *path, const char *point)
{
    char canonical[RM_MAX_NAME + 1] = "";
    if (*point && rm_normalize_name(point, canonical) != RM_OK) {
        fail_with(rm_last_result());
        return NULL;
    }
    path_entry *entry = allocate(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = source;
    entry->path = join(path, "");
    entry->mount_point = join(canonical, "/");
    if (entry->path && entry->mount_point)
        return entry;
    free_entry(entry);
    return NULL;
}

static int add_entry(path_entry source, const char *path, const char *point, int append)
{
    path_entry **end = link_to(path);
    if (*end)
        return 1;
    path_entry *entry = new_entry(source, path, point);
    if (!entry)
        return 0;
    entry->priority = append ? --shim.lowest : ++shim.highest;
    entry->mount = mount_entry(entry);
    if (!entry->mount.bits) {
        free_entry(entry);
        /* PhysicsFS calls a file that none of its archivers can read unsupported. */
        return fail_with(rm_last_result() == RM_ERR_CORRUPT ? RM_ERR_UNSUPPORTED : rm_last_result());
    }
    path_entry **link = append ? end : &shim.search_path;
    entry->next = *link;
    *link = entry;
    return 1;
}

static int mount(path_entry source, const char *path, const char *point, int append)
{
    if (!path)
        return fail(PHYSFS_ERR_INVALID_ARGUMENT);
    point = check_name(point ? point : "");
    if (!point)
        return 0;
    pthread_mutex_lock(&shim.lock);
    int succeeded = add_entry(source, path, point, append);
    pthread_mutex_unlock(&shim.lock);
    return succeeded;
}

int PHYSFS_mount(const char *path, const char *point, int append)
{
    return mount((path_entry){0}, path, point, append);
}

int PHYSFS_addToSearchPath(const char *path, int append)
{
    return PHYSFS_mount(path, NULL, append);
}

int PHYSFS_mountMemory(const void *data, PHYSFS_uint64 size, void (*del)(void *), const char *name, const char *point,
                       int append)
{
    if (!data)
        return fail(PHYSFS_ERR_INVALID_ARGUMENT);
    return mount((path_entry){.memory = (void *)data, .reader.size = size, .free_memory = del}, name, point, append);
}

int mount_reader(rm_archive_reader reader, const char *point, int append)
{
    return mount((path_entry){.reader = reader}, reader.label, point, append);
}

static rm_result read_io(uint64_t offset, void *buffer, size_t size, void *user)
{
    PHYSFS_Io *io = user;
    if (!io->seek(io, offset))
        return RM_ERR_IO;
    for (size_t done = 0; done < size;) {
        PHYSFS_sint64 got = io->read(io, (char *)buffer + done, size - done);
        if (got <= 0)
            return RM_ERR_IO;
        done += (size_t)got;
    }
    return RM_OK;
}

static void destroy_io(void *user)
{
    PHYSFS_Io *io = user;
    io->destroy(io);
}

int PHYSFS_mountIo(PHYSFS_Io *io, const char *name, const char *point, int append)
{
    if (!io || io->version != 0)
        return fail(io ? PHYSFS_ERR_UNSUPPORTED : PHYSFS_ERR_INVALID_ARGUMENT);
    PHYSFS_sint64 size = io->length(io);
    if (size < 0)
        return fail(PHYSFS_ERR_IO);
    rm_archive_reader reader = {
        .label = name, .size = (uint64_t)size, .read = read_io, .close = destroy_io, .user = io};
    return mount_reader(reader, point, append);
}

/* ---- Unmounting ---- */

/* No file of the entry is open, so its mount closes at once. */
static void remove_entry(path_entry **link)
{
    path_entry *entry = *link;
    *link = entry->next;
    rm_unmount(shim.reader, entry->mount);
    if (entry->free_memory)
        entry->free_memory(entry->memory);
    if (entry->reader.close)
        entry->reader.close(entry->reader.user);
    free_entry(entry);
}

int PHYSFS_unmount(const char *path)
{
    if (!path || !is_ready())
        return path ? 0 : fail(PHYSFS_ERR_INVALID_ARGUMENT);
    pthread_mutex_lock(&shim.lock);
    path_entry **link = link_to(path);
    PHYSFS_ErrorCode error = !*link                ? PHYSFS_ERR_NOT_MOUNTED
                             : (*link)->open_files ? PHYSFS_ERR_FILES_STILL_OPEN
                                                   : PHYSFS_ERR_OK;
    if (!error)
        remove_entry(link);
    pthread_mutex_unlock(&shim.lock);
    return error ? fail(error) : 1;
}

int PHYSFS_removeFromSearchPath(const char *path)
{
    return PHYSFS_unmount(path);
}

/* An archive that was mounted from a file of another holds that file open, so it has to go first. */
void clear_search_path(void)
{
    while (shim.search_path) {
        path_entry **link = &shim.search_path;
        while ((*link)->open_files > 0 && (*link)->next)
            link = &(*link)->next;
        remove_entry(link);
    }
}

/* ---- Asking ---- */

const char *PHYSFS_getMountPoint(const char *path)
{
    if (!path)
        fail(PHYSFS_ERR_INVALID_ARGUMENT);
    if (!path || !is_ready())
        return NULL;
    pthread_mutex_lock(&shim.lock);
    const path_entry *entry = *link_to(path);
    const char *point = entry ? entry->mount_point : NULL;
    pthread_mutex_unlock(&shim.lock);
    if (!point)
        fail(PHYSFS_ERR_NOT_MOUNTED);
    return point;
}

void PHYSFS_getSearchPathCallback(PHYSFS_StringCallback callback, void *user)
{
    if (!is_ready())
        return;
    pthread_mutex_lock(&shim.lock);
    for (const path_entry *entry = shim.search_path; entry; entry = entry->next)
        callback(user, entry->path);
    pthread_mutex_unlock(&shim.lock);
}

char **PHYSFS_getSearchPath(void)
{
    string_list list = {0};
    PHYSFS_getSearchPathCallback(list_add, &list);
    return list_finish(&list);
}

/* ---- The write folder ---- */

/* A writable mount would make a missing folder, which PhysicsFS doesn't, so an ordinary one tries it first. */
static rm_mount mount_for_writing(const char *path)
{
    rm_mount trial = rm_mount_dir(shim.writer, path, NULL);
    if (!trial.bits)
        return trial;
    rm_unmount(shim.writer, trial);
    return rm_mount_dir(shim.writer, path, &(rm_mount_desc){.writable = true, .trusted = shim.links_permitted});
}

static int replace_write_folder(const char *path)
{
    if (shim.files_being_written > 0)
        return fail(PHYSFS_ERR_FILES_STILL_OPEN);
    char *copy = path ? join(path, "") : NULL; /* first, since it may be what PHYSFS_getWriteDir returned */
    if (shim.write_folder)
        rm_unmount(shim.writer, shim.write_mount);
    release(shim.write_folder);
    shim.write_folder = NULL;
    if (!copy)
        return !path;
    shim.write_mount = mount_for_writing(copy);
    if (!shim.write_mount.bits) {
        release(copy);
        return fail_with(rm_last_result());
    }
    shim.write_folder = copy;
    return 1;
}

int PHYSFS_setWriteDir(const char *path)
{
    if (!is_ready())
        return 0;
    pthread_mutex_lock(&shim.lock);
    int succeeded = replace_write_folder(path);
    pthread_mutex_unlock(&shim.lock);
    return succeeded;
}

const char *PHYSFS_getWriteDir(void)
{
    if (!is_ready())
        return NULL;
    pthread_mutex_lock(&shim.lock);
    const char *path = shim.write_folder;
    pthread_mutex_unlock(&shim.lock);
    return path;
}

/* ---- Symbolic links ---- */

/* A mount is trusted or not from the start, so each folder is mounted again. Files that are open stay readable. */
static void mount_folders_again(void)
{
    for (path_entry *entry = shim.search_path; entry; entry = entry->next) {
        if (!entry->is_folder)
            continue;
        rm_mount old = entry->mount;
        entry->mount = mount_entry(entry);
        rm_unmount(shim.reader, old);
    }
    if (shim.write_folder) {
        rm_mount old = shim.write_mount;
        shim.write_mount = mount_for_writing(shim.write_folder);
        rm_unmount(shim.writer, old);
    }
}

void PHYSFS_permitSymbolicLinks(int allow)
{
    if (!is_ready())
        return;
    pthread_mutex_lock(&shim.lock);
    if (shim.links_permitted != (allow != 0)) {
        shim.links_permitted = allow != 0;
        mount_folders_again();
    }
    pthread_mutex_unlock(&shim.lock);
}

int PHYSFS_symbolicLinksPermitted(void)
{
    return shim.links_permitted;
}
