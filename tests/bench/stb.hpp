/* An image as the system's libstb decodes it, to 8-bit RGBA. */
#ifndef BENCH_STB_HPP
#define BENCH_STB_HPP

#include "game.hpp"

#include <memory>
#include <stb_image.h>

namespace bench
{

class StbImage
{
public:
    Bytes decode(Bytes file)
    {
        int channels = 0;
        memory.reset(stbi_load_from_memory(static_cast<const stbi_uc *>(file.data), static_cast<int>(file.size), &width,
                                           &height, &channels, STBI_rgb_alpha));
        if (!memory)
            fail(stbi_failure_reason());
        return pixels();
    }

    Bytes pixels() const
    {
        return {memory.get(), static_cast<size_t>(width) * static_cast<size_t>(height) * STBI_rgb_alpha};
    }

    void add_size_to(Digest &digest, size_t item) const
    {
        add_size(digest, item, static_cast<uint32_t>(width), static_cast<uint32_t>(height));
    }

private:
    std::unique_ptr<stbi_uc, void (*)(void *)> memory{nullptr, stbi_image_free};
    int width = 0, height = 0;
};

} // namespace bench

#endif
