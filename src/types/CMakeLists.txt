# The built-in types, one a folder, written against the public loader interface.
add_subdirectory(blob)
add_subdirectory(text)
add_subdirectory(image)
add_subdirectory(texture)
add_subdirectory(sound)
add_subdirectory(xml)
add_subdirectory(manifest)
resmgr_sources(builtin_types.c)
