/* Which paths on disk a script may use and which names it may write to: the host's grants, and the checks. */
#include "bindings/lua/lua_binding.h"

#include "base/os/file.h"
#include "base/text.h"

#include <string.h>

typedef enum grant_kind { PATH_TO_READ, PATH_TO_WRITE, NAME_TO_WRITE } grant_kind;

struct rmi_lua_grant {
    rmi_lua_grant *next;
    grant_kind kind;
    char folder[]; /* a canonical name or "", or an absolute path with every link resolved */
};

static rm_result add(rmi_lua_manager *manager, grant_kind kind, const char *folder)
{
    size_t size = strlen(folder) + 1;
    rmi_lua_grant *grant = rmi_alloc(&manager->allocator, sizeof *grant + size);
    if (!grant)
        return RM_ERR_NO_MEMORY;
    grant->next = manager->grants;
    grant->kind = kind;
    memcpy(grant->folder, folder, size);
    manager->grants = grant;
    return RM_OK;
}

rm_result rmi_lua_add_grant(rmi_lua_manager *manager, const char *folder, rm_lua_access access)
{
    char real[RMI_PATH_SIZE];
    rmi_file_status status;
    if (rmi_real_path(folder, real) != RM_OK || rmi_path_status(real, true, &status) != RM_OK)
        return rm_last_result();
    if (status.kind != RMI_FILE_FOLDER)
        return rm_fail(RM_ERR_IO, "\"%s\" can't be granted to scripts: it is not a folder", folder);
    return add(manager, access == RM_LUA_READ ? PATH_TO_READ : PATH_TO_WRITE, real);
}

static rm_result normalize(const char *name, char canonical[RM_MAX_NAME + 1])
{
    *canonical = '\0';
    return name[strspn(name, "/\\")] ? rm_normalize_name(name, canonical) : RM_OK;
}

rm_result rmi_lua_add_name_grant(rmi_lua_manager *manager, const char *name)
{
    char canonical[RM_MAX_NAME + 1];
    return normalize(name, canonical) == RM_OK ? add(manager, NAME_TO_WRITE, canonical) : rm_last_result();
}

bool rmi_lua_may_write(const rmi_lua_manager *manager, const char *name)
{
    char canonical[RM_MAX_NAME + 1];
    if (manager->any_path)
        return true;
    if (normalize(name, canonical) != RM_OK)
        return false;
    for (const rmi_lua_grant *grant = manager->grants; grant; grant = grant->next) {
        size_t length = strlen(grant->folder);
        if (grant->kind == NAME_TO_WRITE && rmi_starts_with(canonical, grant->folder) &&
            (length == 0 || canonical[length] == '\0' || canonical[length] == '/'))
            return true;
    }
    rm_fail(RM_ERR_NAME, "scripts may not write to \"%s\"; the host allows that with rm_lua_grant_writes", canonical);
    return false;
}

void rmi_lua_free_grants(rmi_lua_manager *manager)
{
    while (manager->grants) {
        rmi_lua_grant *grant = manager->grants;
        manager->grants = grant->next;
        rmi_free(&manager->allocator, grant, sizeof *grant + strlen(grant->folder) + 1);
    }
}

/* Removes ".", ".." and a final slash from an absolute path, without asking the file system. Otherwise a script could
 * learn whether a folder exists outside its grants by naming a path that goes in and comes out again. */
static void remove_dots(char *path)
{
    char *first = strchr(path, '/');
    first += strspn(first, "/");
    char *end = first;
    for (const char *part = first; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        if (length == 2 && memcmp(part, "..", 2) == 0) {
            while (end > first && *--end != '/') {
            }
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end > first)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
        }
        part = next;
    }
    *end = '\0';
}

/* Resolves every link in the part of a path that exists, and appends the rest. False at a link that leads nowhere,
 * since saving through it would make a file wherever it points. */
static bool resolve(const char *path, char out[RMI_PATH_SIZE])
{
    char whole[RMI_PATH_SIZE], existing[RMI_PATH_SIZE], real[RMI_PATH_SIZE];
    if (!*path || rmi_absolute_path(path, whole) != RM_OK)
        return false;
    for (char *backslash = whole; (backslash = strchr(backslash, '\\')) != NULL;)
        *backslash = '/'; /* as on Windows, where one could otherwise hide a ".." */
    if (!strchr(whole, '/'))
        return false;
    remove_dots(whole);
    if (rmi_real_path(whole, out) == RM_OK)
        return true;
    memcpy(existing, whole, strlen(whole) + 1);
    do {
        rmi_file_status status;
        char *slash = strrchr(existing, '/');
        if (!slash || rmi_path_status(existing, false, &status) != RM_ERR_NOT_FOUND)
            return false;
        *slash = '\0';
    } while (rmi_real_path(existing, real) != RM_OK);
    return rmi_join_path(out, real, whole + strlen(existing) + 1) == RM_OK;
}

static bool covers(const rmi_lua_grant *grant, const char *real, rmi_lua_use use)
{
    size_t length = strlen(grant->folder);
    bool permits = grant->kind == PATH_TO_WRITE || (grant->kind == PATH_TO_READ && use == RMI_LUA_TO_READ);
    if (!permits || strncmp(real, grant->folder, length) != 0)
        return false;
    if (real[length] == '\0') /* a save onto the folder itself would put its temporary file outside */
        return use != RMI_LUA_TO_REPLACE;
    return real[length] == '/' || grant->folder[length - 1] == '/';
}

const char *rmi_lua_check_path(lua_State *L, rmi_lua_manager *manager, const char *path, rmi_lua_use use)
{
    if (manager->any_path)
        return path;
    char real[RMI_PATH_SIZE];
    if (manager->grants && resolve(path, real)) {
        for (const rmi_lua_grant *grant = manager->grants; grant; grant = grant->next) {
            if (covers(grant, real, use))
                return lua_pushstring(L, real);
        }
    }
    rm_fail(RM_ERR_NAME,
            "\"%.1000s\" is not in a folder that scripts may %s; the host grants one with rm_lua_grant_folder", path,
            use == RMI_LUA_TO_READ ? "read" : "write to");
    return NULL;
}
