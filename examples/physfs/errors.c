/* Each thread's error code, and how libresmgr's results map to those. */
#include "shim.h"

static _Thread_local PHYSFS_ErrorCode last_error;

int fail(PHYSFS_ErrorCode code)
{
    last_error = code;
    return 0;
}

int fail_with(rm_result result)
{
    switch (result) {
    case RM_ERR_NOT_FOUND:
        return fail(PHYSFS_ERR_NOT_FOUND);
    case RM_ERR_NO_MEMORY:
        return fail(PHYSFS_ERR_OUT_OF_MEMORY);
    case RM_ERR_ARGUMENT:
        return fail(PHYSFS_ERR_INVALID_ARGUMENT);
    case RM_ERR_NAME:
        return fail(PHYSFS_ERR_BAD_FILENAME);
    case RM_ERR_AMBIGUOUS:
    case RM_ERR_EXISTS:
        return fail(PHYSFS_ERR_DUPLICATE);
    case RM_ERR_CORRUPT:
        return fail(PHYSFS_ERR_CORRUPT);
    case RM_ERR_UNSUPPORTED:
        return fail(PHYSFS_ERR_UNSUPPORTED);
    case RM_ERR_IO:
        return fail(PHYSFS_ERR_IO);
    default:
        return fail(PHYSFS_ERR_OTHER_ERROR);
    }
}

void PHYSFS_setErrorCode(PHYSFS_ErrorCode code)
{
    if (code != PHYSFS_ERR_OK)
        last_error = code;
}

PHYSFS_ErrorCode PHYSFS_getLastErrorCode(void)
{
    PHYSFS_ErrorCode code = last_error;
    last_error = PHYSFS_ERR_OK;
    return code;
}

/* PhysicsFS promises that these never change, since programs use them as keys for their translations. */
const char *PHYSFS_getErrorByCode(PHYSFS_ErrorCode code)
{
    static const char *const messages[] = {
        [PHYSFS_ERR_OK] = "no error",
        [PHYSFS_ERR_OTHER_ERROR] = "unknown error",
        [PHYSFS_ERR_OUT_OF_MEMORY] = "out of memory",
        [PHYSFS_ERR_NOT_INITIALIZED] = "not initialized",
        [PHYSFS_ERR_IS_INITIALIZED] = "already initialized",
        [PHYSFS_ERR_ARGV0_IS_NULL] = "argv[0] is NULL",
        [PHYSFS_ERR_UNSUPPORTED] = "unsupported",
        [PHYSFS_ERR_PAST_EOF] = "past end of file",
        [PHYSFS_ERR_FILES_STILL_OPEN] = "files still open",
        [PHYSFS_ERR_INVALID_ARGUMENT] = "invalid argument",
        [PHYSFS_ERR_NOT_MOUNTED] = "not mounted",
        [PHYSFS_ERR_NOT_FOUND] = "not found",
        [PHYSFS_ERR_SYMLINK_FORBIDDEN] = "symlinks are forbidden",
        [PHYSFS_ERR_NO_WRITE_DIR] = "write directory is not set",
        [PHYSFS_ERR_OPEN_FOR_READING] = "file open for reading",
        [PHYSFS_ERR_OPEN_FOR_WRITING] = "file open for writing",
        [PHYSFS_ERR_NOT_A_FILE] = "not a file",
        [PHYSFS_ERR_READ_ONLY] = "read-only filesystem",
        [PHYSFS_ERR_CORRUPT] = "corrupted",
        [PHYSFS_ERR_SYMLINK_LOOP] = "infinite symbolic link loop",
        [PHYSFS_ERR_IO] = "i/o error",
        [PHYSFS_ERR_PERMISSION] = "permission denied",
        [PHYSFS_ERR_NO_SPACE] = "no space available for writing",
        [PHYSFS_ERR_BAD_FILENAME] = "filename is illegal or insecure",
        [PHYSFS_ERR_BUSY] = "tried to modify a file the OS needs",
        [PHYSFS_ERR_DIR_NOT_EMPTY] = "directory isn't empty",
        [PHYSFS_ERR_OS_ERROR] = "OS reported an error",
        [PHYSFS_ERR_DUPLICATE] = "duplicate resource",
        [PHYSFS_ERR_BAD_PASSWORD] = "bad password",
        [PHYSFS_ERR_APP_CALLBACK] = "app callback reported error",
    };
    return (size_t)code < sizeof messages / sizeof *messages ? messages[code] : NULL;
}

const char *PHYSFS_getLastError(void)
{
    PHYSFS_ErrorCode code = PHYSFS_getLastErrorCode();
    return code == PHYSFS_ERR_OK ? NULL : PHYSFS_getErrorByCode(code);
}
