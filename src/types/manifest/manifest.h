/* Reading and writing manifests: the internal functions that the manifest type, moviepacks and the catalog share.
 * A manifest's "place" is the name that its metadata gives it, such as "Ann/maps/pit-1.2.level.xml". */
#ifndef RMI_TYPES_MANIFEST_H
#define RMI_TYPES_MANIFEST_H

#include "common/mounted.h"
#include "types/xml/xml_parse.h"
#include "types/xml/xml_read.h"

#define RMI_MANIFEST_FORMAT 1 /* the newest format-version that is read, and the one that is written */
#define RMI_NAME_SIZE (RM_MAX_NAME + 1)

/* ---- Names: manifest_names.c ---- */

rm_metadata rmi_metadata_or_default(const rm_metadata *given);
/* Finds the type in a file's name, such as "level" in "pit-1.2.level.xml". Stores its start, and returns its length. */
size_t rmi_type_in_file_name(const char *file_name, const rm_metadata *metadata, const char **type);
/* The place of a <Graphic>: "author/[category/]name-version.aatex.extension". */
rm_result rmi_graphic_place(const rm_metadata *metadata, const char *extension, char out[RMI_NAME_SIZE]);
/* Resolves a src attribute of the manifest named `base`. It appends the name to acquire to `name`, and writes the file
 * behind that to path: see rm_manifest_file. */
rm_result rmi_resolve_source(const char *source, const char *base, rmi_text *name, char path[RMI_NAME_SIZE]);
/* Whether it starts with "./" or "../". */
bool rmi_is_relative(const char *source);

/* ---- Reading: manifest_read.c ---- */

/* Reads a manifest from a tree, into that tree's memory. Relative names start from file_name, or from the manifest's
 * place if file_name is NULL or in_place is set. */
const rm_manifest *rmi_manifest_read(const rm_xml *root, const char *file_name, bool in_place,
                                     const rm_allocator *scratch);
/* The same from bytes, for the caller to give to rm_manifest_free. */
const rm_manifest *rmi_manifest_parse(rm_bytes bytes, const rm_xml_desc *desc, const char *file_name, bool in_place);

/* ---- Telling manifests from other XML: manifest_detect.c ---- */

/* Whether a tree's root is a manifest's <Resource>. */
bool rmi_is_manifest(const rm_xml *root);
/* For XML that can't be parsed: whether it has a <Resource> tag, and so is a damaged manifest and not other data. */
bool rmi_resembles_manifest(rm_bytes bytes);

/* ---- Writing: manifest_write.c ---- */

/* Appends the XML declaration and the start tag of a <Resource>. */
rm_result rmi_manifest_write_start(rmi_text *text, const rm_metadata *metadata);
/* Appends ` name="value"`, escaped. Fails with RM_ERR_NAME if XML can't hold the value. */
rm_result rmi_manifest_write_attribute(rmi_text *text, const char *name, const char *value);

/* ---- Files, outside any load: manifest_stream.c ---- */

/* Fails with RM_ERR_CORRUPT unless a file's hash is the one that its manifest gives. */
rm_result rmi_require_sha256(const char *actual, const char *expected);
/* The same for the rest of a stream, which it reads. */
rm_result rmi_stream_check(rm_stream *stream, const char *sha256);
/* Parses a mounted file, for the caller to give to rm_manifest_free. Relative names start from `as`, or from the
 * manifest's place if that is NULL. */
const rm_manifest *rmi_manifest_from_mount(rm_manager *rm, const char *name, const char *as);
/* The same for a path on disk. */
const rm_manifest *rmi_manifest_from_disk(rm_manager *rm, const char *path, const char *as);

#endif
