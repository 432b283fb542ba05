/* Reads a glTF file with tinygltf, through the manager's files. Its images become resources of their own. */
#include "gltf_mesh.hpp"

#include <cstring>
#include <stdexcept>

namespace
{

/* ---- tinygltf's file system ---- */

struct Files {
    rm_load *load;
    rm_result result = RM_OK; /* of the last read */
};

/* Image files are denied, or the model would read them, and so reload whenever one is saved. */
bool file_exists(const std::string &name, void *user)
{
    rm_manager *rm = rm_load_manager(static_cast<Files *>(user)->load);
    return rm_type_for_name(rm, name.c_str()) != rm_find_type(rm, "texture");
}

std::string keep_path(const std::string &name, void *)
{
    return name;
}

bool read_file(std::vector<unsigned char> *out, std::string *error, const std::string &name, void *user)
{
    auto *files = static_cast<Files *>(user);
    rm_bytes bytes;
    files->result = rm_load_read(files->load, name.c_str(), &bytes);
    if (files->result != RM_OK) {
        *error = rm_last_message();
        return false;
    }
    const auto *data = static_cast<const unsigned char *>(bytes.data);
    out->assign(data, data + bytes.size);
    return true;
}

/* Leaves the decoding to the texture type. The bytes of an image in a buffer are taken later, with a check on bounds.
 */
bool keep_image(tinygltf::Image *image, int, std::string *, std::string *, int, int, const unsigned char *bytes,
                int size, void *)
{
    if (image->bufferView < 0)
        image->image.assign(bytes, bytes + size);
    return true;
}

rm_result parse(rm_load *load, tinygltf::Model &gltf)
{
    Files files{load};
    tinygltf::TinyGLTF parser;
    parser.SetFsCallbacks({file_exists, keep_path, read_file, nullptr, &files});
    parser.SetImageLoader(keep_image, nullptr);
    rm_bytes file = rm_load_bytes(load);
    if (!file.data)
        return rm_last_result();

    std::string error, warning;
    const auto *data = static_cast<const unsigned char *>(file.data);
    auto size = static_cast<unsigned>(file.size);
    bool parsed =
        size >= 4 && std::memcmp(data, "glTF", 4) == 0
            ? parser.LoadBinaryFromMemory(&gltf, &error, &warning, data, size, ".")
            : parser.LoadASCIIFromString(&gltf, &error, &warning, static_cast<const char *>(file.data), size, ".");
    if (files.result == RM_PENDING) /* a buffer is being downloaded */
        return RM_PENDING;
    check_extensions(gltf); /* also after a failure, since tinygltf takes meshopt's buffers for damaged ones */
    return parsed ? RM_OK
                  : rm_load_fail(load, files.result != RM_OK ? files.result : RM_ERR_CORRUPT, "%s", error.c_str());
}

/* ---- Images ---- */

std::string decode_uri(const std::string &uri)
{
    std::string name;
    for (size_t i = 0; i < uri.size(); i++) {
        bool escaped = uri[i] == '%' && i + 2 < uri.size();
        name += escaped ? static_cast<char>(std::stoi(uri.substr(i + 1, 2), nullptr, 16)) : uri[i];
        i += escaped ? 2 : 0;
    }
    return name;
}

/* The model keeps only the handle, so a LINK: it is left alone when the texture is saved, or moves between levels. */
rm_handle depend_on_image(rm_load *load, rm_type type, const tinygltf::Model &gltf, int index)
{
    const tinygltf::Image &image = gltf.images.at(index);
    rm_bytes bytes = image.bufferView >= 0 ? bytes_of_view(gltf, image.bufferView)
                                           : rm_bytes{image.image.data(), image.image.size()};
    std::string name = bytes.size > 0 ? "image" + std::to_string(index) : "./" + decode_uri(image.uri);
    rm_request request{};
    request.type = type;
    request.name = name.c_str();
    return bytes.size > 0 ? rm_load_depend_bytes(load, &request, bytes, RM_DEPEND_LINK)
                          : rm_load_depend_ex(load, &request, RM_DEPEND_LINK);
}

/* ---- The loader ---- */

template <class T> T *copy_to_load(rm_load *load, const T *items, size_t count)
{
    auto *copy = static_cast<T *>(rm_load_alloc(load, sizeof(T) * count + 1));
    if (!copy)
        throw std::bad_alloc();
    std::copy_n(items, count, copy);
    return copy;
}

rm_result read_model(rm_load *load, const assets &a)
{
    tinygltf::Model gltf;
    rm_result result = parse(load, gltf);
    if (result != RM_OK)
        return result;
    std::map<int, rm_handle> textures;
    Mesh flat = flatten(gltf, [&](int image) {
        if (!textures.count(image))
            textures[image] = depend_on_image(load, a.texture, gltf, image);
        return textures[image];
    });
    mesh made = {copy_to_load(load, flat.vertices.data(), flat.vertices.size()),
                 copy_to_load(load, flat.indices.data(), flat.indices.size()),
                 copy_to_load(load, flat.parts.data(), flat.parts.size()),
                 flat.vertices.size(),
                 flat.indices.size(),
                 flat.parts.size()};
    rm_load_set_data(load, copy_to_load(load, &made, 1), 0);
    return RM_OK;
}

} // namespace

rm_result load_gltf(rm_load *load, void *user)
{
    try {
        return read_model(load, *static_cast<assets *>(user));
    } catch (const std::bad_alloc &) {
        return RM_ERR_NO_MEMORY;
    } catch (const Unsupported &error) {
        return rm_load_fail(load, RM_ERR_UNSUPPORTED, "%s", error.what());
    } catch (const std::exception &error) {
        return rm_load_fail(load, RM_ERR_CORRUPT, "%s", error.what());
    }
}
