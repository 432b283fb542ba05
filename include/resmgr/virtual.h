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

/* Sets the player's own choice for "virtual/<name>", which beats the moviepack's and the default. A NULL target clears
 * it. Live handles switch, as in a reload, once the new target is ready.
 * Fails: like rm_hash_name, for the name or the target.
 * Thread: any. */
RM_API rm_result rm_set_virtual(rm_manager *rm, rm_type type, const char *name, const char *target);

/* The name of the file that a name stands for now, for what is opened as a stream and not acquired. `type` is the name
 * of a type, which need not be registered. Returns `name` itself if that is not virtual, and else `out`.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_CYCLE, RM_ERR_LIMIT if `size` bytes are too few, or like rm_hash_name.
 * Thread: any. */
RM_API const char *rm_resolve_virtual(rm_manager *rm, const char *type, const char *name, char *out, size_t size);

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

/* Replaces all the choices of one layer, or of RM_PREFER_ALL, as one change.
 * Fails: like rm_set_virtual, and the old ones stay. Only when memory runs out for switching live handles are the new
 * ones in force, and the same call then switches the rest.
 * Thread: any. */
RM_API rm_result rm_set_preferences(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices,
                                    size_t count);

/* Visits the choices of one layer, or of RM_PREFER_ALL, sorted by layer, type and name.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_list_preferences(rm_manager *rm, rm_preference_layer layer,
                                     bool (*visit)(const rm_preference *choice, void *user), void *user);

#ifdef __cplusplus
}
#endif
#endif
