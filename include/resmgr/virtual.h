/* Virtual resources: names that stand for whatever the player prefers.
 *
 *     rm_handle wall = rm_acquire(rm, texture, "virtual/wall(std/wall.png)");
 *     rm_set_virtual(rm, texture, "wall", "Ann/bricks.png"); // wall switches once the bricks are ready
 *
 * "virtual/NAME" and "local/virtual/NAME" stand for the choice of the player, else that of the moviepack, else the
 * default in brackets. A suffix that is the name of the type is dropped: "virtual/wall.texture" is the virtual "wall".
 * With neither a choice nor a default it is RM_ERR_NOT_FOUND, and a loop is RM_ERR_CYCLE.
 */
#ifndef RESMGR_VIRTUAL_H
#define RESMGR_VIRTUAL_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the player's own choice for "virtual/<name>". NULL clears it. Fails with RM_ERR_NAME.
 * Thread: any. */
rm_result rm_set_virtual(rm_manager *rm, rm_type type, const char *name, const char *target);

typedef enum rm_preference_layer {
    RM_PREFER_ALL = -1, /* for the calls below: every layer */
    RM_PREFER_PLAYER = 0,
    RM_PREFER_MOVIEPACK
} rm_preference_layer;

typedef struct rm_preference {
    const char *type; /* by name, since it need not be registered yet */
    const char *name; /* without "virtual/" */
    const char *target;
    rm_preference_layer layer; /* rm_set_preferences reads it only with RM_PREFER_ALL */
} rm_preference;

/* Replaces all the choices of one layer, as one change. If it fails, with RM_ERR_NAME say, the old ones stay; only when
 * memory runs out for switching live handles are the new ones in force, and the same call then switches the rest.
 * Thread: any. */
rm_result rm_set_preferences(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices, size_t count);

/* Visits the choices of one layer, sorted by type and name, until visit returns false. The strings are valid during
 * the visit, which may call anything but rm_update and rm_destroy.
 * Thread: any. */
rm_result rm_list_preferences(rm_manager *rm, rm_preference_layer layer,
                              bool (*visit)(const rm_preference *choice, void *user), void *user);

#ifdef __cplusplus
}
#endif
#endif
