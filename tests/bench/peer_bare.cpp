/* A bare reader of packs, written from docs/formats/pack.md, with none of the library's code. It is a second opinion on
 * a cooked file's bytes, and shows what reading, checking and decompressing them cost with no manager around that. It
 * takes the pack's index on trust. */
#include "game.hpp"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <lz4.h>
#include <memory>
#include <string_view>
#include <unistd.h>
#include <unordered_map>

#define XXH_INLINE_ALL
#include <xxhash.h>

using namespace bench;

namespace
{

template <class Number> Number number_at(const char *bytes, size_t offset)
{
    Number number;
    std::memcpy(&number, bytes + offset, sizeof number);
    return number;
}

constexpr auto u32 = number_at<uint32_t>;
constexpr auto u64 = number_at<uint64_t>;

struct File {
    std::unique_ptr<char[]> bytes;
    size_t size;
};

class Pack
{
public:
    explicit Pack(const std::string &path) : descriptor(open(path.c_str(), O_RDONLY))
    {
        char header[64];
        read_at(0, header, sizeof header);
        chunk_size = u32(header, 12);
        size_t count = u32(header, 24);
        chunks_at = count * entry_bytes;
        size_t strings_at = chunks_at + u32(header, 28) * chunk_bytes + count * key_bytes;
        index.resize(strings_at + u32(header, 32));
        read_at(u64(header, 16), index.data(), index.size());
        for (const char *entry = index.data(); entry < &index[chunks_at]; entry += entry_bytes)
            entries[&index[strings_at + u32(entry, 24)]] = entry;
        stored.resize(chunk_size);
    }

    File read(const std::string &name)
    {
        const char *entry = entries.at(name), *chunk = &index[chunks_at + u32(entry, 16) * chunk_bytes];
        size_t size = u64(entry, 0), head = u32(entry, 20);
        File file{std::unique_ptr<char[]>(new char[size]), size};
        for (size_t done = 0; done < size; chunk += chunk_bytes) {
            size_t content = head == 0 ? u32(chunk, 20) >> 8 : std::min(size - done, done == 0 ? head : chunk_size);
            read_chunk(chunk, &file.bytes[done], content);
            done += content;
        }
        return file;
    }

private:
    static constexpr size_t entry_bytes = 32, chunk_bytes = 24, key_bytes = 12;

    void read_at(uint64_t offset, char *out, size_t size) const
    {
        require(pread(descriptor, out, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size),
                "could not read the pack");
    }

    void read_chunk(const char *chunk, char *out, size_t content)
    {
        size_t stored_size = u32(chunk, 16);
        bool compressed = chunk[20] != 0;
        char *in = compressed ? stored.data() : out;
        read_at(u64(chunk, 0), in, stored_size);
        require(XXH3_64bits(in, stored_size) == u64(chunk, 8), "a chunk's checksum is wrong");
        auto size = static_cast<int>(content);
        require(!compressed || LZ4_decompress_safe(in, out, static_cast<int>(stored_size), size) == size,
                "a chunk is not LZ4");
    }

    int descriptor;
    size_t chunk_size = 0, chunks_at = 0;
    std::vector<char> index, stored;
    std::unordered_map<std::string_view, const char *> entries;
};

std::vector<File> read_all_timed(const Options &options, const std::vector<std::string> &names)
{
    std::vector<File> files;
    report("ms", 1e3 * seconds_of([&] {
                     Pack pack(options.text("archive"));
                     for (const std::string &name : names)
                         files.push_back(pack.read(name));
                 }));
    return files;
}

/* An upright cooked image has a header of 16 bytes. */
void load_images(const Options &options)
{
    std::vector<std::string> names = listed_names(options);
    std::vector<File> files = read_all_timed(options, names);
    Digest digest;
    for (size_t item = 0; item < files.size(); item++)
        add_image(digest, item, names[item], {&files[item].bytes[16], files[item].size - 16});
    digest.report();
}

/* A KTX2 file has its count of levels at byte 40, and from byte 80 on, each level's offset and two sizes. */
void load_textures(const Options &options)
{
    std::vector<File> files = read_all_timed(options, listed_names(options));
    Digest digest;
    for (size_t item = 0; item < files.size(); item++) {
        const char *ktx2 = files[item].bytes.get();
        for (uint32_t level = 0; level < u32(ktx2, 40); level++) {
            const char *entry = ktx2 + 80 + size_t{24} * level;
            add_level(digest, item, level, {ktx2 + u64(entry, 0), u64(entry, 8)});
        }
    }
    digest.report();
}

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, "A bare reader of packs, with LZ4 " BENCH_PEER_VERSION,
               {{"images", load_images}, {"textures", load_textures}});
}
