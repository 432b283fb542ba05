/* libjpeg-turbo as a peer, to see what a JPEG loader over it would gain. Its pixels are not stb_image's. */
#include "game.hpp"

#include <cstdio>
#include <memory>

#include <jpeglib.h>

using namespace bench;

static Bytes decode_file(const std::string &file, std::unique_ptr<JSAMPLE[]> &pixels)
{
    jpeg_decompress_struct decoder;
    jpeg_error_mgr errors;
    decoder.err = jpeg_std_error(&errors); /* which ends the process */
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char *>(file.data()), file.size());
    jpeg_read_header(&decoder, TRUE);
    decoder.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&decoder);
    size_t row_size = size_t{decoder.output_width} * 4, size = row_size * decoder.output_height;
    pixels.reset(new JSAMPLE[size]);
    while (decoder.output_scanline < decoder.output_height) {
        JSAMPROW row = &pixels[row_size * decoder.output_scanline];
        jpeg_read_scanlines(&decoder, &row, 1);
    }
    jpeg_finish_decompress(&decoder);
    jpeg_destroy_decompress(&decoder);
    return {pixels.get(), size};
}

static void decode(const Options &options)
{
    std::vector<std::string> files = read_files(options, listed_names(options));
    std::unique_ptr<JSAMPLE[]> pixels;
    time_each(
        0, files.size(), [&](size_t item) { return decode_file(files[item], pixels); }, [&] { pixels.reset(); });
}

int main(int argc, char **argv)
{
    return run(argc, argv, "libjpeg-turbo " BENCH_PEER_VERSION, {{"decode", decode}});
}
