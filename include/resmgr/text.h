/* The two simplest built-in types: a file's bytes, and its text.
 *
 *     rm_type text = rm_register_text(rm);
 *     rm_handle credits = rm_acquire(rm, text, "credits.txt");
 *     const rm_text *lines = rm_get(rm, credits);
 */
#ifndef RESMGR_TEXT_H
#define RESMGR_TEXT_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_text {
    const char *chars; /* UTF-8, NUL-terminated */
    size_t length;     /* bytes, without that NUL */
} rm_text;

/* Registers the type "blob" and its loader, or returns it if that has been done. Its data is an rm_bytes,
 * aligned to 16. It reads any file, and claims no extension.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_blob(rm_manager *rm);

/* Registers the type "text" and its loader, or returns it if that has been done. Its data is an rm_text. It
 * reads any file, and claims "txt". A file is UTF-8, unless a byte order mark or else a param such as
 * "rm.encoding=CP1251" declares another encoding. The mark is dropped. A file that isn't in its encoding fails to load
 * with RM_ERR_CORRUPT, and an unknown encoding with RM_ERR_UNSUPPORTED. Line ends stay as they are, unless the request
 * has the param "rm.newlines=lf".
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_text(rm_manager *rm);

#ifdef __cplusplus
}
#endif
#endif
