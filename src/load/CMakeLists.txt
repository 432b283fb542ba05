# The scheduler, in five layers. Each calls only those before it, and so does each file within a layer.
add_subdirectory(core)
add_subdirectory(lifecycle)
add_subdirectory(step)
add_subdirectory(upkeep)
add_subdirectory(threads)
