/* A manager with one file, "input", for the fuzz targets of loaders. */
#ifndef ONE_FILE_H
#define ONE_FILE_H

#include "fuzz.h"

#include <resmgr/resmgr.h>

static inline void ignore_log(rm_log_level level, const char *message, void *user)
{
    (void)level;
    (void)message;
    (void)user;
}

static inline rm_manager *manager_with_input(const uint8_t *data, size_t size)
{
    rm_manager *rm = rm_create(&(rm_config){.log = ignore_log, .limits = {.file_bytes = 1 << 22, .image_side = 256}});
    FUZZ_CHECK(rm && rm_mount_memory(rm, &(rm_memory_file){"input", data, size}, 1, NULL).bits);
    return rm;
}

/* The data, or NULL after a failure that has a message. */
static inline const void *load_input(rm_manager *rm, rm_request request)
{
    request.name = "input";
    rm_handle handle = rm_acquire_ex(rm, &request);
    FUZZ_CHECK(handle.bits && (rm_status(rm, handle) == RM_OK || *rm_message(rm, handle)));
    return rm_get(rm, handle);
}

#endif
