/* Manifests: XML resources that say who made them and which files they need.
 *
 *     <Resource author="Ann" category="maps" name="pit" version="1.2" type="level">
 *       <Files><File id="floor" type="image" src="./floor.png"/></Files>
 *     </Resource>
 *
 *     rm_handle pit = rm_acquire(rm, rm_register_manifest(rm), "Ann/maps/pit-1.2.level.xml");
 *     const rm_image *floor = rm_get(rm, rm_manifest_handle(rm_get(rm, pit), "floor"));
 *
 * docs/formats/manifest.md has the format. In a build without XML, reading one fails with RM_ERR_UNSUPPORTED.
 */
#ifndef RESMGR_MANIFEST_H
#define RESMGR_MANIFEST_H

#include <resmgr/load.h>
#include <resmgr/xml.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library never returns NULL in these fields. When you pass them in, NULL means the default. */
typedef struct rm_metadata {
    const char *author;   /* default: "Anonymous" */
    const char *category; /* default: "unsorted"; "" adds no folder, and "a/b" two */
    const char *name;     /* required */
    const char *version;  /* free text; default: "1.0" */
    const char *type;     /* default: "" */
} rm_metadata;

typedef enum rm_manifest_tag { RM_TAG_FILE = 0, RM_TAG_RESOURCE_REF, RM_TAG_GRAPHIC } rm_manifest_tag;
typedef enum rm_manifest_mode { RM_FILE_EAGER = 0, RM_FILE_LAZY, RM_FILE_STREAM } rm_manifest_mode;

/* Something that a manifest refers to. A string that the file doesn't give is "". */
typedef struct rm_manifest_file {
    const char *id;
    const char *type;
    const char *name; /* the name to acquire: canonical, from the root, with any default or URLs in brackets */
    const char *path; /* the file behind it: name without URLs, or a virtual's default; "" if that has none */
    const char *mimetype;
    const char *sha256; /* 64 lower-case hex digits */
    rm_manifest_tag tag;
    rm_manifest_mode mode; /* a moviepack's targets are lazy */
    bool optional;
    /* Borrowed from the resource. It is null for a file that isn't eager, in a manifest that was only parsed, and for
     * an optional file whose type isn't registered. */
    rm_handle handle;
    const rm_xml *element;
} rm_manifest_file;

/* Only the library makes one. */
typedef struct rm_manifest {
    rm_metadata metadata;
    const char *place;             /* where it belongs: "author/[category/]name-version.type.xml" */
    const rm_xml *root;            /* <Resource> */
    const rm_manifest_file *files; /* in the order of the document */
    size_t file_count;
} rm_manifest;

/* Registers the type "manifest", whose data is an rm_manifest, or returns it if that has been done. From then on a
 * manifest that is acquired as a type with no loader for XML stands for its first file of that type.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, RM_ERR_LIMIT beyond RM_MAX_TYPES, or RM_ERR_UNSUPPORTED in
 * a build without XML.
 * Thread: any. */
RM_API rm_type rm_register_manifest(rm_manager *rm);

/* Adds an XML type of the host's: calls rm_register_manifest, registers the type unless it exists, and gives it a
 * loader for all its files. That loader starts with rm_load_manifest. For a finalize step or a budget, call
 * rm_register_type first.
 * Fails: like rm_register_manifest.
 * Thread: any. */
RM_API rm_type rm_register_xml_type(rm_manager *rm, const char *name, rm_result (*load)(rm_load *load, void *user),
                                    void *user);

/* Reads the file of a load as a manifest, which lives as long as the loader's data, and declares its eager files as
 * dependencies. Each call parses anew, so a loader that returns RM_PENDING keeps the result in its data. A sha256, and
 * a <ResourceRef> of a type that isn't registered, need rm_register_manifest.
 * Fails: like rm_manifest_parse, or with RM_ERR_NO_LOADER for a required file whose type isn't registered: return
 * rm_last_result().
 * Thread: the callback's, until it returns. */
RM_API const rm_manifest *rm_load_manifest(rm_load *load);

/* Reads a manifest with no manager and loads nothing; the caller gives it to rm_manifest_free. Relative names start
 * from the folder of desc->name, or else of its place.
 * Fails: like rm_xml_parse, with RM_ERR_NO_LOADER for XML that is not a manifest, RM_ERR_NAME for a field or name
 * that would leave the tree, or RM_ERR_UNSUPPORTED for a newer format.
 * Thread: any. */
RM_API const rm_manifest *rm_manifest_parse(rm_bytes bytes, const rm_xml_desc *desc);

/* Frees what rm_manifest_parse returned. NULL is ignored.
 * Fails: never.
 * Thread: any. */
RM_API void rm_manifest_free(const rm_manifest *manifest);

/* Writes the place of the resource with this metadata.
 * Fails: RM_ERR_NAME or RM_ERR_LIMIT.
 * Thread: any. */
RM_API rm_result rm_manifest_place(const rm_metadata *metadata, char out[RM_MAX_NAME + 1]);

/* The file with an id, in any letter case. It lives as long as the manifest.
 * Fails: RM_ERR_NOT_FOUND.
 * Thread: any. */
RM_API const rm_manifest_file *rm_manifest_find(const rm_manifest *manifest, const char *id);

/* The file that an element of a manifest declares, such as a <Graphic>; NULL for any other element.
 * Fails: never.
 * Thread: any. */
RM_API const rm_manifest_file *rm_manifest_file_of(const rm_xml *element);

/* The borrowed handle of an eager file.
 * Fails: RM_ERR_NOT_FOUND, also if the file has no handle.
 * Thread: any. */
RM_API rm_handle rm_manifest_handle(const rm_manifest *manifest, const char *id);

/* Takes a reference to a file of any mode, for the caller to give to rm_release: how a lazy one is loaded.
 * Fails: like rm_acquire, with RM_ERR_NOT_FOUND for an unknown id, or with RM_ERR_NO_LOADER if its type isn't
 * registered.
 * Thread: as for rm_acquire and rm_acquire_async. */
RM_API rm_handle rm_manifest_acquire(rm_manager *rm, const rm_manifest *manifest, const char *id);
RM_API rm_handle rm_manifest_acquire_async(rm_manager *rm, const rm_manifest *manifest, const char *id);

/* Opens a file of any mode, for the caller to give to rm_stream_close: by its id, or as one of a manifest's files,
 * which need not have one. A file with a sha256 is first read through once.
 * Fails: like rm_stream_open, with RM_ERR_NOT_FOUND for an unknown id, or with RM_ERR_CORRUPT if the sha256 differs.
 * Thread: as for rm_stream_open. */
RM_API rm_stream *rm_manifest_open(rm_manager *rm, const rm_manifest *manifest, const char *id);
RM_API rm_stream *rm_manifest_open_file(rm_manager *rm, const rm_manifest_file *file);

#ifdef RMI_TRACKING /* see track.h */
RMI_HEADER_FUNCTION rm_handle rmi_tracked_file(const char *file, int line,
                                               rm_handle (*acquire)(rm_manager *, const rm_manifest *, const char *),
                                               rm_manager *rm, const rm_manifest *manifest, const char *id)
{
    return rm_taken_at(rm, acquire(rm, manifest, id), file, line);
}
#define rm_manifest_acquire(...) rmi_tracked_file(__FILE__, __LINE__, rm_manifest_acquire, __VA_ARGS__)
#define rm_manifest_acquire_async(...) rmi_tracked_file(__FILE__, __LINE__, rm_manifest_acquire_async, __VA_ARGS__)
#endif

#ifdef __cplusplus
}
#endif
#endif
