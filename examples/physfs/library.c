/* Starting and stopping, the standard folders, and what is not supported. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PATH_SIZE 4096

/* libresmgr's warnings, such as of a skipped zip entry, have no place in this interface. */
static void ignore_log(rm_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}

static char *find_base_folder(void)
{
    char path[PATH_SIZE];
    size_t length = rm_get_program_folder(path, sizeof path);
    if (length > 0 && length < sizeof path)
        return join(path, "");
    fail(PHYSFS_ERR_OS_ERROR);
    return NULL;
}

static char *find_user_folder(void)
{
    const char *home = getenv("HOME");
    if (!home || !*home)
        return join(shim.base_folder, "");
    return join(home, home[strlen(home) - 1] == '/' ? "" : "/");
}

static void stop(void)
{
    rm_manager *managers[] = {shim.reader, shim.writer};
    for (size_t i = 0; i < 2; i++) {
        if (managers[i])
            rm_set_main_thread(managers[i]);
        rm_destroy(managers[i]);
    }
    release(shim.base_folder);
    release(shim.user_folder);
    release(shim.write_folder);
    release(shim.pref_folder);
    pthread_mutex_destroy(&shim.lock);
    shim = (shim_state){0};
    stop_allocator();
}

int PHYSFS_init(const char *argv0)
{
    (void)argv0;
    if (shim.reader)
        return fail(PHYSFS_ERR_IS_INITIALIZED);
    if (!start_allocator())
        return 0;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&shim.lock, &recursive);
    pthread_mutexattr_destroy(&recursive);

    rm_config config = {.allocator = manager_allocator(), .log = ignore_log};
    shim.base_folder = find_base_folder();
    shim.user_folder = shim.base_folder ? find_user_folder() : NULL;
    shim.writer = shim.user_folder ? rm_create(&config) : NULL;
    shim.reader = shim.writer ? rm_create(&config) : NULL;
    if (shim.reader)
        return 1;
    if (shim.user_folder)
        fail(PHYSFS_ERR_OUT_OF_MEMORY);
    stop();
    return 0;
}

int PHYSFS_deinit(void)
{
    if (!is_ready())
        return 0;
    bool all_saved = close_all_files();
    clear_search_path();
    stop();
    return all_saved;
}

int PHYSFS_isInit(void)
{
    return shim.reader != NULL;
}

void PHYSFS_getLinkedVersion(PHYSFS_Version *version)
{
    if (version)
        *version = (PHYSFS_Version){3, 0, 2};
}

/* ---- Folders ---- */

const char *PHYSFS_getDirSeparator(void)
{
    return "/";
}

const char *PHYSFS_getBaseDir(void)
{
    return shim.base_folder;
}

const char *PHYSFS_getUserDir(void)
{
    return shim.user_folder;
}

/* A writable mount makes its folder. It gets a manager of its own, so that no write can land in it. */
static bool make_folder_on_disk(const char *path)
{
    rm_manager *rm = rm_create(&(rm_config){.allocator = manager_allocator(), .log = ignore_log});
    bool made = (rm && rm_mount_dir(rm, path, &(rm_mount_desc){.writable = true}).bits) || fail_with(rm_last_result());
    rm_destroy(rm);
    return made;
}

/* On Linux, PhysicsFS leaves the organization out of the path, and players' saves are there. */
const char *PHYSFS_getPrefDir(const char *organization, const char *application)
{
    if (!is_ready())
        return NULL;
    if (!organization || !*organization || !application || !*application) {
        fail(PHYSFS_ERR_INVALID_ARGUMENT);
        return NULL;
    }
    char path[PATH_SIZE];
    size_t length = rm_get_user_folder(NULL, application, path, sizeof path);
    if (length == 0 || length >= sizeof path) {
        fail_with(length ? RM_ERR_LIMIT : rm_last_result());
        return NULL;
    }
    char *folder = make_folder_on_disk(path) ? join(path, "") : NULL;
    pthread_mutex_lock(&shim.lock);
    release(shim.pref_folder);
    shim.pref_folder = folder;
    pthread_mutex_unlock(&shim.lock);
    return folder;
}

static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name), ending = strlen(extension);
    return length > ending && name[length - ending - 1] == '.' && strcasecmp(name + length - ending, extension) == 0;
}

int PHYSFS_setSaneConfig(const char *organization, const char *application, const char *extension, int with_discs,
                         int archives_first)
{
    (void)with_discs;
    const char *folder = PHYSFS_getPrefDir(organization, application);
    if (!folder)
        return 0;
    if (!PHYSFS_setWriteDir(folder))
        return fail(PHYSFS_ERR_NO_WRITE_DIR);
    PHYSFS_mount(folder, NULL, 0);
    PHYSFS_mount(shim.base_folder, NULL, 1);
    char **names = extension ? PHYSFS_enumerateFiles("") : NULL;
    for (char **name = names; name && *name; name++) {
        const char *in = has_extension(*name, extension) ? PHYSFS_getRealDir(*name) : NULL;
        char *start = in ? join(in, in[strlen(in) - 1] == '/' ? "" : "/") : NULL;
        char *path = start ? join(start, *name) : NULL;
        if (path)
            PHYSFS_mount(path, NULL, !archives_first);
        release(path);
        release(start);
    }
    PHYSFS_freeList(names);
    return 1;
}

/* ---- Kinds of archive, and discs ---- */

const PHYSFS_ArchiveInfo **PHYSFS_supportedArchiveTypes(void)
{
    static const PHYSFS_ArchiveInfo zip = {"ZIP", "Zip archives", "libresmgr", ""};
    static const PHYSFS_ArchiveInfo pack = {"RMPAK", "libresmgr's packs", "libresmgr", ""};
    static const PHYSFS_ArchiveInfo *types[] = {&zip, &pack, NULL};
    return is_ready() ? types : NULL;
}

int PHYSFS_registerArchiver(const PHYSFS_Archiver *archiver)
{
    (void)archiver;
    return fail(PHYSFS_ERR_UNSUPPORTED);
}

int PHYSFS_deregisterArchiver(const char *extension)
{
    (void)extension;
    return fail(PHYSFS_ERR_UNSUPPORTED);
}

void PHYSFS_getCdRomDirsCallback(PHYSFS_StringCallback callback, void *user)
{
    (void)callback, (void)user;
    fail(PHYSFS_ERR_UNSUPPORTED);
}

/* An empty list, since programs walk it without a check. */
char **PHYSFS_getCdRomDirs(void)
{
    fail(PHYSFS_ERR_UNSUPPORTED);
    return list_finish(&(string_list){0});
}
