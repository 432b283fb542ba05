/* Reads manifests and their files outside any load: from a mount, or from disk. */
#include "types/manifest/manifest.h"

#include <resmgr/stream.h>

#include <string.h>

rm_result rmi_require_sha256(const char *actual, const char *expected)
{
    if (strcmp(actual, expected) != 0)
        return rm_fail(RM_ERR_CORRUPT, "its sha256 is %s, but the manifest expects %s", actual, expected);
    return RM_OK;
}

rm_result rmi_stream_check(rm_stream *stream, const char *sha256)
{
    char actual[RMI_SHA256_HEX];
    rm_result result = rmi_hash_stream(stream, NULL, actual);
    return result == RM_OK ? rmi_require_sha256(actual, sha256) : result;
}

static const rm_manifest *parse_and_free(rm_manager *rm, char *data, size_t size, const char *label, const char *as)
{
    rm_xml_desc desc = {.name = label, .allocator = rm_get_allocator(rm), .limits = rm_get_limits(rm)};
    const rm_manifest *manifest = rmi_manifest_parse((rm_bytes){data, size}, &desc, as ? as : label, !as);
    rmi_free(&desc.allocator, data, size + 1);
    return manifest;
}

const rm_manifest *rmi_manifest_from_mount(rm_manager *rm, const char *name, const char *as)
{
    char *data = NULL;
    size_t size = 0;
    if (rmi_read_mounted(rm, name, rm_get_limits(rm).xml_bytes, &data, &size) != RM_OK)
        return NULL;
    return parse_and_free(rm, data, size, name, as);
}

const rm_manifest *rmi_manifest_from_disk(rm_manager *rm, const char *path, const char *as)
{
    rm_allocator allocator = rm_get_allocator(rm);
    char *data;
    size_t size;
    if (rmi_read_whole_file(&allocator, path, rm_get_limits(rm).xml_bytes, &data, &size) != RM_OK)
        return NULL;
    return parse_and_free(rm, data, size, path, as);
}

rm_stream *rm_manifest_open_file(rm_manager *rm, const rm_manifest_file *file)
{
    rm_stream *stream = rm_stream_open(rm, file ? file->name : NULL);
    if (!stream || !file || !*file->sha256)
        return stream;
    rm_result result = rmi_stream_check(stream, file->sha256);
    if (result == RM_OK)
        result = rm_stream_seek(stream, 0);
    if (result == RM_OK)
        return stream;
    rm_stream_close(stream);
    rm_fail(result, "\"%s\": %s", file->path, rm_last_message());
    return NULL;
}

rm_stream *rm_manifest_open(rm_manager *rm, const rm_manifest *manifest, const char *id)
{
    const rm_manifest_file *file = rm_manifest_find(manifest, id);
    return file ? rm_manifest_open_file(rm, file) : NULL;
}
