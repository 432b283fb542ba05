/* What can be asked of a name without opening it, and making and deleting folders. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

static bool find(const char *name, rm_file_stat *stat)
{
    name = check_name(name);
    if (!name)
        return false;
    rm_result result = rm_stat(shim.reader, name, stat);
    return result == RM_OK || fail_with(result);
}

const char *PHYSFS_getRealDir(const char *name)
{
    rm_file_stat stat;
    if (!find(name, &stat))
        return NULL;
    pthread_mutex_lock(&shim.lock);
    const path_entry *entry = entry_of(stat.mount);
    const char *path = entry ? entry->path : NULL;
    pthread_mutex_unlock(&shim.lock);
    return path;
}

int PHYSFS_exists(const char *name)
{
    rm_file_stat stat;
    return find(name, &stat) && stat.mount.bits;
}

int PHYSFS_stat(const char *name, PHYSFS_Stat *out)
{
    rm_file_stat stat;
    if (!out || !find(name, &stat))
        return out ? 0 : fail(PHYSFS_ERR_INVALID_ARGUMENT);
    pthread_mutex_lock(&shim.lock);
    const path_entry *entry = entry_of(stat.mount);
    *out = (PHYSFS_Stat){
        .filesize = (PHYSFS_sint64)stat.size,
        .modtime = stat.modified ? stat.modified : -1,
        .createtime = -1,
        .accesstime = -1,
        .filetype = stat.is_folder ? PHYSFS_FILETYPE_DIRECTORY : PHYSFS_FILETYPE_REGULAR,
        .readonly = !entry || !entry->is_folder,
    };
    pthread_mutex_unlock(&shim.lock);
    return 1;
}

int PHYSFS_isDirectory(const char *name)
{
    rm_file_stat stat;
    return find(name, &stat) && stat.is_folder;
}

/* libresmgr shows what a link leads to, never the link. */
int PHYSFS_isSymbolicLink(const char *name)
{
    (void)name;
    return 0;
}

PHYSFS_sint64 PHYSFS_getLastModTime(const char *name)
{
    PHYSFS_Stat stat;
    return PHYSFS_stat(name, &stat) ? stat.modtime : -1;
}

/* ---- Listing ---- */

typedef struct enumeration {
    PHYSFS_EnumerateCallback callback;
    void *user;
    const char *folder; /* as the program spelled it */
    PHYSFS_EnumerateCallbackResult answer;
} enumeration;

static bool pass_on(const char *child, const rm_file_stat *stat, void *user)
{
    (void)stat;
    enumeration *e = user;
    e->answer = e->callback(e->user, e->folder, child);
    return e->answer == PHYSFS_ENUM_OK;
}

int PHYSFS_enumerate(const char *folder, PHYSFS_EnumerateCallback callback, void *user)
{
    const char *name = check_name(folder);
    if (!name || !callback)
        return name ? fail(PHYSFS_ERR_INVALID_ARGUMENT) : 0;
    enumeration e = {callback, user, folder, PHYSFS_ENUM_OK};
    rm_result result = rm_list_folder(shim.reader, name, pass_on, &e);
    if (e.answer == PHYSFS_ENUM_ERROR)
        return fail(PHYSFS_ERR_APP_CALLBACK);
    /* In PhysicsFS, a folder that isn't there is an empty one. */
    return result == RM_OK || !PHYSFS_isDirectory(name) || fail_with(result);
}

typedef struct old_callback {
    PHYSFS_EnumFilesCallback function;
    void *user;
} old_callback;

static PHYSFS_EnumerateCallbackResult call_old(void *user, const char *folder, const char *child)
{
    const old_callback *old = user;
    old->function(old->user, folder, child);
    return PHYSFS_ENUM_OK;
}

void PHYSFS_enumerateFilesCallback(const char *folder, PHYSFS_EnumFilesCallback callback, void *user)
{
    PHYSFS_enumerate(folder, call_old, &(old_callback){callback, user});
}

static PHYSFS_EnumerateCallbackResult add_child(void *list, const char *folder, const char *child)
{
    (void)folder;
    list_add(list, child);
    return PHYSFS_ENUM_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* libresmgr's order ignores letter case, and this one must not. */
char **PHYSFS_enumerateFiles(const char *folder)
{
    string_list list = {0};
    /* PhysicsFS gives an empty list for a bad name, so programs may not be ready for NULL there. */
    bool complete = (is_ready() && !check_name(folder)) || PHYSFS_enumerate(folder, add_child, &list);
    char **names = list_finish(&list);
    if (names && complete) {
        qsort(names, list.count, sizeof *names, compare_names);
        return names;
    }
    PHYSFS_freeList(names);
    return NULL;
}

/* ---- In the write folder ---- */

const char *check_name_to_write(const char *name)
{
    name = check_name(name);
    return name && (PHYSFS_getWriteDir() || fail(PHYSFS_ERR_NO_WRITE_DIR)) ? name : NULL;
}

int PHYSFS_mkdir(const char *name)
{
    name = check_name_to_write(name);
    if (!name)
        return 0;
    rm_result result = *name ? rm_make_folder(shim.writer, name) : RM_OK;
    return result == RM_OK || fail_with(result);
}

int PHYSFS_delete(const char *name)
{
    name = check_name_to_write(name);
    if (!name)
        return 0;
    rm_result result = rm_remove_file(shim.writer, name);
    if (result == RM_ERR_EXISTS)
        return fail(PHYSFS_ERR_DIR_NOT_EMPTY);
    return result == RM_OK || fail_with(result);
}
