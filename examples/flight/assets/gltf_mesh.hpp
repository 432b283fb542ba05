/* Turns a parsed glTF file into one mesh. This is about glTF alone, and is where an engine has its own importer. */
#ifndef FLIGHT_GLTF_MESH_HPP
#define FLIGHT_GLTF_MESH_HPP

#include "assets.h"

#include <functional>
#include <stdexcept>
#include <tiny_gltf.h>

struct Mesh {
    std::vector<vertex> vertices;
    std::vector<uint32_t> indices;
    std::vector<model_part> parts;
};

struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/* Throws Unsupported for a file that needs what this importer lacks. */
void check_extensions(const tinygltf::Model &gltf);

/* The default scene at rest, with its transforms applied and each material's base colour. Both throw for a bad file. */
Mesh flatten(const tinygltf::Model &gltf, const std::function<rm_handle(int image)> &texture_of);
rm_bytes bytes_of_view(const tinygltf::Model &gltf, int view);

#endif
