/* Files by name, in any mount: asking about them, listing folders, reading them whole, and writing saves.
 *
 *     char folder[1024];
 *     rm_get_user_folder("My Studio", "My Game", folder, sizeof folder);
 *     rm_mount_dir(rm, folder, &(rm_mount_desc){.at = "user", .writable = true});
 *     rm_write_file(rm, "user/saves/slot1.sav", save.data, save.size);
 *
 * A write goes to the highest writable mount whose mount point covers the name. It makes the folders that it needs, and
 * replaces a file that differs only in letter case. A higher mount that has the name still shadows it. By the time the
 * call returns, look-ups see the change, and the resources that read the file have started to reload.
 *
 * Every call that writes can fail with:
 * - RM_ERR_UNSUPPORTED if no writable mount covers the name;
 * - RM_ERR_NAME for a new name that Windows could not store, such as "aux.txt" or "what?", on every system;
 * - RM_ERR_EXISTS if a folder is where a file should be, or the reverse;
 * - RM_ERR_IO, as for a full disk, or a symbolic link that leads out of the folder, even if the mount is `trusted`.
 */
#ifndef RESMGR_FILE_H
#define RESMGR_FILE_H

#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Looking ---- */

typedef struct rm_file_stat {
    uint64_t size;    /* bytes that a read gives; 0 for a folder */
    int64_t modified; /* seconds since 1970; 0 if the source has none */
    uint64_t stamp;   /* of a file: differs after each change */
    bool is_folder;
    bool cooked;    /* only its loader can read it */
    rm_mount mount; /* the highest that has it */
} rm_file_stat;

/* Describes the file or folder that the highest mount has under a name, without opening or downloading it. "" is the
 * root, and mount points are folders. `out` may be NULL, to ask only whether it exists.
 * Fails: RM_ERR_NOT_FOUND, which is cheap; RM_ERR_AMBIGUOUS, the source's error, or like rm_hash_name.
 * Thread: any. */
RM_API rm_result rm_stat(rm_manager *rm, const char *name, rm_file_stat *out);

/* Visits the files and folders right under a folder, of all mounts, each once, sorted with letter case ignored. A child
 * is given without the folder's name. "" is the root.
 * Fails: RM_ERR_NOT_FOUND if no mount has the folder, a source's error, or like rm_hash_name.
 * Thread: any. */
RM_API rm_result rm_list_folder(rm_manager *rm, const char *folder,
                                bool (*visit)(const char *child, const rm_file_stat *stat, void *user), void *user);

/* ---- Reading ---- */

/* Reads a whole file into new memory, for the caller to give to rm_free_file. It is never cached, may be changed, and
 * is followed by a NUL that *size doesn't count. size may be NULL.
 * Fails: like rm_stream_open and rm_stream_read, or with RM_ERR_LIMIT beyond rm_limits.file_bytes.
 * Thread: any, but in a load callback it can't wait for a download. */
RM_API void *rm_read_file(rm_manager *rm, const char *name, size_t *size);

/* Frees what rm_read_file gave, before the manager is destroyed. NULL is ignored.
 * Fails: never.
 * Thread: any. */
RM_API void rm_free_file(rm_manager *rm, void *data);

/* ---- Writing. stream.h writes a file piece by piece. ---- */

/* Writes a file whole or not at all. After RM_OK the new contents are on the disk. After a failure the old ones are
 * still there, and after a crash it is one or the other. It waits for the disk, so keep it out of a busy frame.
 * Fails: as the top of this header says.
 * Thread: any. */
RM_API rm_result rm_write_file(rm_manager *rm, const char *name, const void *data, size_t size);

/* Gives a file another name within its mount, in one step, and replaces a file that has that name.
 * Fails: RM_ERR_NOT_FOUND; RM_ERR_UNSUPPORTED for a folder, or if the names belong to different mounts.
 * Thread: any. */
RM_API rm_result rm_rename_file(rm_manager *rm, const char *from, const char *to);

/* Removes a file or an empty folder from the highest writable mount that has it. A file that it shadowed shows again.
 * Fails: RM_ERR_NOT_FOUND if no writable mount has it, or RM_ERR_EXISTS for a folder that is not empty.
 * Thread: any. */
RM_API rm_result rm_remove_file(rm_manager *rm, const char *name);

/* Makes a folder and those above it. One that is there already is no error.
 * Fails: as the top of this header says.
 * Thread: any. */
RM_API rm_result rm_make_folder(rm_manager *rm, const char *name);

/* ---- Paths on disk to mount. Each is UTF-8, and ends in '/'. ---- */

/* Writes the path of the folder that the running program is in, and returns its length.
 * Fails: RM_ERR_UNSUPPORTED where the system doesn't tell, or RM_ERR_IO; with 0.
 * Thread: any. */
RM_API size_t rm_get_program_folder(char *text, size_t capacity);

/* Writes the path where this user's saves and settings for a game belong, and returns its length. That is
 * organization/application/ in %APPDATA% on Windows, in ~/Library/Application Support on Apple's systems, and elsewhere
 * in $XDG_DATA_HOME or ~/.local/share. organization may be NULL. A writable mount makes the folder.
 * Fails: RM_ERR_NAME for a name that can't be one folder's, or RM_ERR_NOT_FOUND if the user has no home; with 0.
 * Thread: any, while no thread changes the environment. */
RM_API size_t rm_get_user_folder(const char *organization, const char *application, char *text, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
