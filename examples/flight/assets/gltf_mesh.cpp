/* Turns a parsed glTF file into one mesh. */
#include "gltf_mesh.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstring>
#include <numeric>

rm_bytes bytes_of_view(const tinygltf::Model &gltf, int view)
{
    const tinygltf::BufferView &range = gltf.bufferViews.at(view);
    const std::vector<unsigned char> &buffer = gltf.buffers.at(range.buffer).data;
    if (range.byteOffset > buffer.size() || range.byteLength > buffer.size() - range.byteOffset)
        throw std::out_of_range("a buffer view leaves its buffer");
    return {buffer.data() + range.byteOffset, range.byteLength};
}

namespace
{

/* ---- Accessors ---- */

template <class T> double read_as(rm_bytes view, size_t offset, bool normalized)
{
    T value;
    if (offset > view.size || sizeof value > view.size - offset)
        throw std::out_of_range("an accessor leaves its buffer view");
    std::memcpy(&value, static_cast<const char *>(view.data) + offset, sizeof value);
    return normalized ? std::max(value / static_cast<double>(std::numeric_limits<T>::max()), -1.0) : value;
}

double read_number(rm_bytes view, size_t offset, int type, bool normalized)
{
    switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
        return read_as<int8_t>(view, offset, normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return read_as<uint8_t>(view, offset, normalized);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
        return read_as<int16_t>(view, offset, normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return read_as<uint16_t>(view, offset, normalized);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return read_as<uint32_t>(view, offset, false);
    default:
        return read_as<float>(view, offset, false);
    }
}

/* An accessor's numbers, `width` for each element. */
std::vector<double> read_accessor(const tinygltf::Model &gltf, int index, size_t width)
{
    const tinygltf::Accessor &a = gltf.accessors.at(index);
    std::vector<double> numbers(a.count * width);
    size_t size = tinygltf::GetComponentSizeInBytes(a.componentType);
    auto read_element = [&](size_t element, rm_bytes view, size_t offset) {
        for (size_t i = 0; i < width; i++)
            numbers.at(element * width + i) = read_number(view, offset + i * size, a.componentType, a.normalized);
    };
    for (size_t i = 0; a.bufferView >= 0 && i < a.count; i++)
        read_element(i, bytes_of_view(gltf, a.bufferView),
                     a.byteOffset + i * a.ByteStride(gltf.bufferViews[a.bufferView]));

    const auto &places = a.sparse.indices;
    for (size_t i = 0; a.sparse.isSparse && i < static_cast<size_t>(a.sparse.count); i++) {
        size_t offset = places.byteOffset + i * tinygltf::GetComponentSizeInBytes(places.componentType);
        double place = read_number(bytes_of_view(gltf, places.bufferView), offset, places.componentType, false);
        read_element(static_cast<size_t>(place), bytes_of_view(gltf, a.sparse.values.bufferView),
                     a.sparse.values.byteOffset + i * width * size);
    }
    return numbers;
}

/* ---- Transforms ---- */

using Matrix = std::array<double, 16>; /* by columns */
constexpr Matrix identity = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

Matrix multiply(const Matrix &a, const Matrix &b)
{
    Matrix product{};
    for (size_t i = 0; i < 16; i++)
        for (size_t k = 0; k < 4; k++)
            product[i] += a[k * 4 + i % 4] * b[i / 4 * 4 + k];
    return product;
}

Matrix matrix_of(const tinygltf::Node &node)
{
    Matrix m = identity;
    if (node.matrix.size() == 16)
        std::copy_n(node.matrix.begin(), 16, m.begin());
    if (node.rotation.size() == 4) {
        double x = node.rotation[0], y = node.rotation[1], z = node.rotation[2], w = node.rotation[3];
        m = {1 - 2 * (y * y + z * z),
             2 * (x * y + z * w),
             2 * (x * z - y * w),
             0,
             2 * (x * y - z * w),
             1 - 2 * (x * x + z * z),
             2 * (y * z + x * w),
             0,
             2 * (x * z + y * w),
             2 * (y * z - x * w),
             1 - 2 * (x * x + y * y),
             0,
             0,
             0,
             0,
             1};
    }
    for (size_t i = 0; i < 12 && node.scale.size() == 3; i++)
        m[i] *= node.scale[i / 4];
    if (node.translation.size() == 3)
        std::copy_n(node.translation.begin(), 3, m.begin() + 12);
    return m;
}

/* w is 1 for a point, and 0 for a direction. */
void transform(const Matrix &m, const double *in, double w, float out[3])
{
    for (size_t i = 0; i < 3; i++)
        out[i] = static_cast<float>(m[i] * in[0] + m[4 + i] * in[1] + m[8 + i] * in[2] + m[12 + i] * w);
}

/* ---- The scene ---- */

struct Builder {
    const tinygltf::Model &gltf;
    const std::function<rm_handle(int image)> &texture_of;
    Mesh mesh;
    std::vector<bool> visited;

    /* Returns which set of coordinates the texture uses. */
    int apply_material(int index, model_part &part) const
    {
        tinygltf::PbrMetallicRoughness material;
        if (index >= 0)
            material = gltf.materials.at(index).pbrMetallicRoughness;
        for (size_t i = 0; i < 4; i++)
            part.colour[i] = static_cast<float>(material.baseColorFactor.at(i));
        if (material.baseColorTexture.index < 0)
            return 0;
        const tinygltf::Texture &used = gltf.textures.at(material.baseColorTexture.index);
        tinygltf::Sampler sampler = used.sampler >= 0 ? gltf.samplers.at(used.sampler) : tinygltf::Sampler();
        part.texture = used.source >= 0 ? texture_of(used.source) : rm_handle{};
        part.wrap[0] = sampler.wrapS;
        part.wrap[1] = sampler.wrapT;
        return material.baseColorTexture.texCoord;
    }

    std::vector<double> attribute(const tinygltf::Primitive &primitive, const std::string &name, size_t width) const
    {
        auto found = primitive.attributes.find(name);
        return found != primitive.attributes.end() ? read_accessor(gltf, found->second, width) : std::vector<double>();
    }

    void add_primitive(const tinygltf::Primitive &primitive, const Matrix &m)
    {
        model_part part = {static_cast<unsigned>(primitive.mode),
                           static_cast<unsigned>(mesh.indices.size()),
                           0,
                           {FLT_MAX, FLT_MAX, FLT_MAX},
                           {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
        std::string uv_name = "TEXCOORD_" + std::to_string(apply_material(primitive.material, part));
        std::vector<double> positions = attribute(primitive, "POSITION", 3),
                            normals = attribute(primitive, "NORMAL", 3), uvs = attribute(primitive, uv_name, 2);
        size_t first = mesh.vertices.size(), count = positions.size() / 3;
        if (count == 0) /* glTF says to skip it */
            return;
        normals.resize(count * 3);
        uvs.resize(count * 2);
        for (size_t i = 0; i < count; i++) {
            vertex v = {{}, {}, {static_cast<float>(uvs[2 * i]), static_cast<float>(uvs[2 * i + 1])}};
            transform(m, &positions[3 * i], 1, v.position);
            transform(m, &normals[3 * i], 0, v.normal);
            for (size_t k = 0; k < 3; k++) {
                part.low[k] = std::min(part.low[k], v.position[k]);
                part.high[k] = std::max(part.high[k], v.position[k]);
            }
            mesh.vertices.push_back(v);
        }

        std::vector<double> indices(count);
        std::iota(indices.begin(), indices.end(), 0);
        if (primitive.indices >= 0)
            indices = read_accessor(gltf, primitive.indices, 1);
        for (double index : indices) {
            if (!(index >= 0 && index < static_cast<double>(count)))
                throw std::out_of_range("an index is beyond the vertices");
            mesh.indices.push_back(static_cast<uint32_t>(first) + static_cast<uint32_t>(index));
        }
        part.index_count = static_cast<unsigned>(indices.size());
        mesh.parts.push_back(part);
    }

    void add_node(int index, const Matrix &parent)
    {
        if (visited.at(index))
            throw std::out_of_range("a node has two parents");
        visited[index] = true;
        const tinygltf::Node &node = gltf.nodes[index];
        Matrix m = multiply(parent, matrix_of(node));
        if (node.mesh >= 0)
            for (const tinygltf::Primitive &primitive : gltf.meshes.at(node.mesh).primitives)
                add_primitive(primitive, node.skin >= 0 ? identity : m);
        for (int child : node.children)
            add_node(child, m);
    }
};

} // namespace

/* Those that only change how a surface or a light looks are drawn without. */
void check_extensions(const tinygltf::Model &gltf)
{
    if (!gltf.asset.minVersion.empty() && gltf.asset.minVersion != "2.0")
        throw Unsupported("it needs glTF " + gltf.asset.minVersion);
    for (const std::string &name : gltf.extensionsRequired)
        if (name != "KHR_mesh_quantization" && name != "KHR_lights_punctual" && name != "KHR_texture_transform" &&
            name.rfind("KHR_materials_", 0) != 0)
            throw Unsupported("it needs the extension " + name);
}

Mesh flatten(const tinygltf::Model &gltf, const std::function<rm_handle(int image)> &texture_of)
{
    Builder builder{gltf, texture_of, {}, std::vector<bool>(gltf.nodes.size())};
    if (!gltf.scenes.empty())
        for (int node : gltf.scenes.at(std::max(gltf.defaultScene, 0)).nodes)
            builder.add_node(node, identity);
    return std::move(builder.mesh);
}
