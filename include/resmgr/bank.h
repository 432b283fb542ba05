/* Banks and groups: resources that are loaded, kept and dropped together. A bank is a named set of groups.
 *
 *     rm_bank levels = rm_bank_create(rm, "levels", RM_ANY_TYPE);
 *     rm_group caves = rm_group_create(rm, levels, "caves");
 *     rm_group_load_glob(rm, caves, RM_ANY_TYPE, "caves/tile_*.png");
 *     rm_group_destroy(rm, forest); // only now, so that what both levels use stays loaded
 *     while (rm_update(rm, 4000) == RM_OK && rm_group_progress(rm, caves).fraction < 1)
 *         draw_loading_screen();
 *
 * Banks and groups follow the rules for resources' names, so letter case doesn't count, and the id of each is
 * rm_hash_name of its name. Every call fails with RM_ERR_STALE for a bank or group that is null or destroyed. A
 * "borrowed" handle comes without a reference: it is valid while the group holds it, and must not be released.
 */
#ifndef RESMGR_BANK_H
#define RESMGR_BANK_H

#include <resmgr/resource.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_bank {
    uint32_t bits;
} rm_bank;

typedef struct rm_group {
    uint32_t bits;
} rm_group;

/* ---- Banks ---- */

typedef struct rm_bank_info {
    const char *name; /* lives as long as the bank */
    rm_id id;
    rm_type type; /* or RM_ANY_TYPE */
    size_t groups;
} rm_bank_info;

/* Makes an empty bank for resources of one type and those derived from it, or of RM_ANY_TYPE. The caller gives it to
 * rm_bank_destroy.
 * Fails: RM_ERR_EXISTS if the name is taken, or like rm_hash_name.
 * Thread: any. */
RM_API rm_bank rm_bank_create(rm_manager *rm, const char *name, rm_type type);

/* The bank with a name.
 * Fails: RM_ERR_NOT_FOUND, or like rm_hash_name.
 * Thread: any. */
RM_API rm_bank rm_bank_find(rm_manager *rm, const char *name);

/* Destroys a bank and its groups, as rm_group_destroy does.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_bank_destroy(rm_manager *rm, rm_bank bank);

/* Copies out up to capacity banks, the oldest first, and returns how many there are.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API size_t rm_banks(rm_manager *rm, rm_bank *out, size_t capacity);

/* Copies out up to capacity groups of a bank, the oldest first, and returns how many there are.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API size_t rm_bank_groups(rm_manager *rm, rm_bank bank, rm_group *out, size_t capacity);

/* Describes a bank.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_bank_info rm_bank_get_info(rm_manager *rm, rm_bank bank);

/* ---- Groups ---- */

typedef struct rm_group_info {
    const char *name; /* lives as long as the group */
    rm_id id;
    rm_bank bank;
    size_t members;
    int priority;
    bool recording;
} rm_group_info;

/* Makes an empty group, which lasts until it or its bank is destroyed.
 * Fails: RM_ERR_EXISTS if the name is taken within the bank, RM_ERR_STALE, or like rm_hash_name.
 * Thread: any. */
RM_API rm_group rm_group_create(rm_manager *rm, rm_bank bank, const char *name);

/* The bank's group with a name.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_STALE, or like rm_hash_name.
 * Thread: any. */
RM_API rm_group rm_group_find(rm_manager *rm, rm_bank bank, const char *name);

/* Destroys a group and releases its members. Those that are still held elsewhere are logged at RM_LOG_INFO, unless the
 * group has too many thousands to check within a frame. Members beyond the first thousand are released by later
 * updates.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_group_destroy(rm_manager *rm, rm_group group);

/* Describes a group.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_group_info rm_group_get_info(rm_manager *rm, rm_group group);

/* ---- Members. They are in the order added; a removal moves the last into the gap. ---- */

/* Adds one member, or many: all of them or none. A group holds one reference to each member, however often it is added;
 * the caller keeps its own.
 * Fails: RM_ERR_STALE, or RM_ERR_ARGUMENT for a type that the bank doesn't take.
 * Thread: any. */
RM_API rm_result rm_group_add(rm_manager *rm, rm_group group, rm_handle handle);
RM_API rm_result rm_group_add_many(rm_manager *rm, rm_group group, const rm_handle *handles, size_t count);

/* Starts a load as rm_acquire_async does, adds it, and returns a borrowed handle. rm_group_load_ex never waits either,
 * whatever `async` says, and a priority of 0 in its request means the group's.
 * Fails: like rm_acquire_ex or rm_group_add.
 * Thread: any. */
RM_API rm_handle rm_group_load(rm_manager *rm, rm_group group, rm_type type, const char *name);
RM_API rm_handle rm_group_load_ex(rm_manager *rm, rm_group group, const rm_request *request);

/* Starts a load of every file that rm_list finds, and adds all of them or none. Finding no file is not an error. With
 * RM_ANY_TYPE, a file's extension gives its type, and the file is skipped if it has none that the bank takes. The files
 * that macOS and Windows add to folders, such as "._a.png" and "Thumbs.db", are always skipped.
 * Fails: like rm_list or rm_group_load, or with RM_ERR_AMBIGUOUS for a file that two types claim.
 * Thread: any. */
RM_API rm_result rm_group_load_glob(rm_manager *rm, rm_group group, rm_type type, const char *glob);

/* Releases a member, or moves it to another group, which may be another bank's. Both take constant time.
 * Fails: RM_ERR_NOT_FOUND for a resource that is not a member, or like rm_group_add. The member then stays where it
 * was.
 * Thread: any. */
RM_API rm_result rm_group_remove(rm_manager *rm, rm_group group, rm_handle handle);
RM_API rm_result rm_group_move(rm_manager *rm, rm_group from, rm_group to, rm_handle handle);

/* Copies out up to capacity members, borrowed, and returns how many there are.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API size_t rm_group_handles(rm_manager *rm, rm_group group, rm_handle *out, size_t capacity);

/* While recording is on, the group gains whatever any thread acquires, in the order of first use, if its bank takes the
 * type. Save it to preload the same resources next time. Adopted resources are left out. A unique copy is recorded as
 * its shared original if the type has a clone hook. Each acquire takes a lock meanwhile.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_group_set_recording(rm_manager *rm, rm_group group, bool on);

/* ---- Loading ---- */

typedef struct rm_progress {
    size_t total, ready, failed; /* members and their hard and optional dependencies, each once */
    /* For a progress bar. It falls only when members are added or a settled one becomes pending again, and is 1 only
     * when all have settled, as in an empty group. */
    float fraction;
    uint64_t downloaded, download_size; /* bytes, of the downloads that have begun */
    rm_result result; /* of the call, not of the members: RM_OK, or why there is no progress to report */
} rm_progress;

/* How far the members have loaded. It takes time in proportion to what has changed since the last call, and allocates
 * nothing for a total of up to 128.
 * Fails: with RM_ERR_STALE in `result`. `fraction` is then 1, so that a loading loop ends.
 * Thread: any. */
RM_API rm_progress rm_group_progress(rm_manager *rm, rm_group group);

/* Works on the members' loads until all have settled, as rm_wait does. A timeout of 0 only polls.
 * Fails: with the failure of the first member that failed, RM_ERR_TIMEOUT or RM_ERR_STALE.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_group_wait(rm_manager *rm, rm_group group, uint32_t timeout_us);

/* Sets the priority of the members that are loading, though not below that of another group that they are in. Members
 * that join later are raised to it. Beyond the first thousand loads, later updates and waits pass it on.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_group_set_priority(rm_manager *rm, rm_group group, int priority);

/* ---- Locators ---- */

/* Names a member in plain data that may be saved. A zero field matches anything, and the group is only a hint. Each
 * field is rm_hash_name of a name, except `resource` for one with params or the like. A unique or nameless resource
 * gets a random id, which a saved bank keeps. */
typedef struct rm_locator {
    rm_id bank, type, group, resource;
} rm_locator;

/* The locator that finds a member again, in this run or after rm_bank_load.
 * Fails: RM_ERR_NOT_FOUND for a resource that is not a member, or RM_ERR_STALE. The locator then matches nothing, and
 * its `resource` is 0.
 * Thread: any. */
RM_API rm_locator rm_locator_of(rm_manager *rm, rm_group group, rm_handle handle);

/* The first member that matches, borrowed: in the hinted group, else in the oldest bank and group that has one.
 * Fails: RM_ERR_NOT_FOUND.
 * Thread: any. */
RM_API rm_handle rm_locate(rm_manager *rm, rm_locator locator);

/* ---- Saving ---- */

/* Saves a bank to a path on disk: its groups, the requests of their members and, through the type's save hook, the data
 * of unique and adopted members. It waits for those if they are loading. If it fails, an older file at the path is
 * unchanged.
 * Fails: RM_ERR_UNSUPPORTED if such a member's type has no save and restore hooks, or with the failure of the member or
 * the hook; RM_ERR_NOT_FOUND if the folder doesn't exist, RM_ERR_LIMIT beyond rm_limits.file_bytes, RM_ERR_IO or
 * RM_ERR_STALE.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_bank_save(rm_manager *rm, rm_bank bank, const char *path);

/* Recreates a saved bank, whole or not at all, for the caller to give to rm_bank_destroy. Its members load in the
 * background.
 * Fails: RM_ERR_CORRUPT for a truncated or damaged file, RM_ERR_UNSUPPORTED for a newer version or a type with no
 * restore hook, RM_ERR_NOT_FOUND for a missing file or type, RM_ERR_EXISTS if the bank's name or an adopted member's is
 * taken, RM_ERR_IO or RM_ERR_LIMIT.
 * Thread: any. */
RM_API rm_bank rm_bank_load(rm_manager *rm, const char *path);

/* Visits the files that the members of a saved bank are loaded from, each once and in their order. It needs no manager,
 * and allocator may be NULL.
 * Fails: like rm_bank_load, for a bad file.
 * Thread: any. */
RM_API rm_result rm_list_bank_files(const char *path, const rm_allocator *allocator,
                                    bool (*visit)(const char *name, void *user), void *user);

#ifdef __cplusplus
}
#endif
#endif
