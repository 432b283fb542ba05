/* Reading and writing the file that holds a signed site's newest serial number. */
#include "sources/repository/cache/serial.h"

#include "base/os/file.h"
#include "common/lines.h"

#include <stdio.h>

#define MAGIC "resmgr-serial"
#define SUFFIX ".rmserial"
#define LARGEST_TEXT 64

static void path_of(const rmi_disk_cache *cache, const rmi_public_key *key, char path[RMI_PATH_SIZE])
{
    char key_sha256[RMI_SHA256_HEX] = "";
    (void)rmi_sha256_of(key->point, sizeof key->point, key_sha256); /* cannot fail in a build with downloads */
    rmi_disk_cache_key index = rmi_disk_cache_key_of(cache, "", "");
    rmi_disk_cache_path(cache, &index, key_sha256, SUFFIX, path);
}

uint64_t rmi_disk_cache_read_serial(const rmi_disk_cache *cache, const rmi_public_key *key)
{
    char path[RMI_PATH_SIZE], text[LARGEST_TEXT] = "", *field;
    path_of(cache, key, path);
    rmi_file file;
    rmi_file_status status;
    if (rmi_file_open(path, &file, &status) != RM_OK)
        return 0;
    bool read = status.size < sizeof text && rmi_file_read(file, 0, text, (size_t)status.size) == RM_OK;
    rmi_file_close(file);
    rmi_lines lines;
    uint64_t serial;
    return read && rmi_lines_begin(&lines, text, (size_t)status.size, MAGIC) == RM_OK &&
                   rmi_lines_take(&lines, &field, 1) == 1 && rmi_field_number(field, &serial)
               ? serial
               : 0;
}

rm_result rmi_disk_cache_raise_serial(const rmi_disk_cache *cache, const rmi_public_key *key, uint64_t serial)
{
    if (serial <= rmi_disk_cache_read_serial(cache, key))
        return RM_OK;
    char path[RMI_PATH_SIZE], text[LARGEST_TEXT];
    path_of(cache, key, path);
    int length = snprintf(text, sizeof text, MAGIC " 1\n%llu\n", (unsigned long long)serial);
    rmi_output output;
    rm_result result = rmi_output_open(&output, path);
    if (result != RM_OK)
        return result;
    output.expendable = true; /* a flush could stall a frame, and the cached index has the number too */
    return rmi_output_finish(&output, rmi_output_write(&output, 0, text, (size_t)length));
}
