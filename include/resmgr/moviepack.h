/* Moviepacks and saved preferences: choices for virtual resources (see virtual.h), as XML.
 *
 *     rm_apply_moviepack(rm, "Ann/neon-1.moviepack.xml"); // live handles switch as their new targets are ready
 *     rm_save_preferences(rm, "settings/look.xml");
 *
 * None of this needs rm_register_manifest. In a build without XML, reading a file fails with
 * RM_ERR_UNSUPPORTED.
 */
#ifndef RESMGR_MOVIEPACK_H
#define RESMGR_MOVIEPACK_H

#include <resmgr/virtual.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces the moviepack's choices with those of a mounted file, as one change; NULL clears them. It waits for that
 * file only, and the player's own choices still win.
 * Fails: like rm_stream_open or rm_manifest_parse, with RM_ERR_CORRUPT if the file has no <Moviepack>, or with
 * RM_ERR_AMBIGUOUS if it has two targets for one virtual. The old choices then stay.
 * Thread: as for rm_stream_open. */
RM_API rm_result rm_apply_moviepack(rm_manager *rm, const char *name);

/* Writes the choices of the player and of the moviepack to a path on disk, as a moviepack that gives the same look.
 * Fails: RM_ERR_NOT_FOUND if there is no such folder, RM_ERR_IO, or RM_ERR_NAME for a name that isn't UTF-8. An older
 * file at the path stays whole.
 * Thread: any. */
RM_API rm_result rm_save_preferences(rm_manager *rm, const char *path);

/* Replaces the choices of both with those in a file on disk. Their types need not be registered yet.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_IO, or like rm_apply_moviepack. The old choices then stay.
 * Thread: any. */
RM_API rm_result rm_restore_preferences(rm_manager *rm, const char *path);

#ifdef __cplusplus
}
#endif
#endif
