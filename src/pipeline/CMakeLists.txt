# What writes content.
add_subdirectory(pack)
add_subdirectory(publish)
add_subdirectory(catalog)
