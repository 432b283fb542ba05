/* Tracking references: which line of the host took the one that was never released.
 *
 * Compile the host, or some of its files, with RM_TRACK_REFERENCES defined. Its acquires, retains and releases then
 * record their file and line, which rm_inspect and the report of leaks in rm_destroy show. The library needs no
 * rebuild. The two calls here are for a host's own wrappers, which can pass them their caller's line.
 */
#ifndef RESMGR_TRACK_H
#define RESMGR_TRACK_H

#include <resmgr/resource.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Records that a reference which the caller has just taken comes from that file and line, and returns the handle. It
 * takes the lock, and ignores the null handle.
 * Fails: never; without memory it records nothing.
 * Thread: any. */
RM_API rm_handle rm_taken_at(rm_manager *rm, rm_handle handle, const char *file, int line);

/* rm_release that records its file and line, and takes the lock.
 * Fails: like rm_release.
 * Thread: any. */
RM_API rm_result rm_release_at(rm_manager *rm, rm_handle handle, const char *file, int line);

#if defined(RM_TRACK_REFERENCES) && !defined(RMI_BUILDING_LIBRARY)
#define RMI_TRACKING

/* Functions, so that each argument is evaluated once. The macros are variadic for the commas of compound literals. */
RMI_HEADER_FUNCTION rm_handle rmi_tracked_acquire(const char *file, int line, rm_manager *rm, rm_type type,
                                                  const char *name)
{
    return rm_taken_at(rm, rm_acquire(rm, type, name), file, line);
}

RMI_HEADER_FUNCTION rm_handle rmi_tracked_acquire_async(const char *file, int line, rm_manager *rm, rm_type type,
                                                        const char *name)
{
    return rm_taken_at(rm, rm_acquire_async(rm, type, name), file, line);
}

RMI_HEADER_FUNCTION rm_handle rmi_tracked_acquire_ex(const char *file, int line, rm_manager *rm,
                                                     const rm_request *request)
{
    return rm_taken_at(rm, rm_acquire_ex(rm, request), file, line);
}

RMI_HEADER_FUNCTION rm_handle rmi_tracked_acquire_id(const char *file, int line, rm_manager *rm, rm_type type, rm_id id)
{
    return rm_taken_at(rm, rm_acquire_id(rm, type, id), file, line);
}

RMI_HEADER_FUNCTION rm_handle rmi_tracked_adopt(const char *file, int line, rm_manager *rm, rm_type type,
                                                const char *name, void *data, size_t bytes,
                                                void (*unload)(void *data, void *user), void *user)
{
    return rm_taken_at(rm, rm_adopt(rm, type, name, data, bytes, unload, user), file, line);
}

RMI_HEADER_FUNCTION rm_result rmi_tracked_retain(const char *file, int line, rm_manager *rm, rm_handle handle)
{
    rm_result result = rm_retain(rm, handle);
    if (result == RM_OK)
        rm_taken_at(rm, handle, file, line);
    return result;
}

#define rm_acquire(...) rmi_tracked_acquire(__FILE__, __LINE__, __VA_ARGS__)
#define rm_acquire_async(...) rmi_tracked_acquire_async(__FILE__, __LINE__, __VA_ARGS__)
#define rm_acquire_ex(...) rmi_tracked_acquire_ex(__FILE__, __LINE__, __VA_ARGS__)
#define rm_acquire_id(...) rmi_tracked_acquire_id(__FILE__, __LINE__, __VA_ARGS__)
#define rm_adopt(...) rmi_tracked_adopt(__FILE__, __LINE__, __VA_ARGS__)
#define rm_retain(...) rmi_tracked_retain(__FILE__, __LINE__, __VA_ARGS__)
#define rm_release(...) rm_release_at(__VA_ARGS__, __FILE__, __LINE__)

#endif

#ifdef __cplusplus
}
#endif
#endif
