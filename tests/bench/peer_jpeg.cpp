/* TurboJPEG called directly, as a peer: what the library's JPEG reader would cost with nothing around it. */
#include "game.hpp"

#include <memory>
#include <turbojpeg.h>

using namespace bench;

static Bytes decode_file(tjhandle decoder, const std::string &file, std::unique_ptr<unsigned char[]> &pixels)
{
    const auto *bytes = reinterpret_cast<const unsigned char *>(file.data());
    int width = 0, height = 0, sampling = 0, colours = 0;
    if (tjDecompressHeader3(decoder, bytes, file.size(), &width, &height, &sampling, &colours) != 0)
        fail(tjGetErrorStr2(decoder));
    size_t size = static_cast<size_t>(width) * static_cast<size_t>(height) * 4;
    pixels.reset(new unsigned char[size]);
    if (tjDecompress2(decoder, bytes, file.size(), pixels.get(), width, 0, height, TJPF_RGBA, 0) != 0)
        fail(tjGetErrorStr2(decoder));
    return {pixels.get(), size};
}

static void decode(const Options &options)
{
    std::vector<std::string> files = read_files(options, listed_names(options));
    std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
    std::unique_ptr<unsigned char[]> pixels;
    time_each(
        0, files.size(), [&](size_t item) { return decode_file(decoder.get(), files[item], pixels); },
        [&] { pixels.reset(); });
}

int main(int argc, char **argv)
{
    return run(argc, argv, "TurboJPEG " BENCH_PEER_VERSION, {{"decode", decode}});
}
