/* Files and streams that free themselves. Each call is the one of file.h or stream.h that it is named after.
 *
 *     resmgr::Stream save = resmgr::Stream::create(manager, "user/slot1.sav");
 *     save.write("level 3");
 *     if (save.close() != RM_OK)
 *         std::puts(rm_last_message());
 */
#ifndef RESMGR_CPP_FILE_HPP
#define RESMGR_CPP_FILE_HPP

#include <resmgr/cpp/error.hpp>
#include <resmgr/cpp/resource.hpp>
#include <resmgr/file.h>
#include <resmgr/stream.h>

#include <exception>
#include <memory>
#include <optional>
#include <string_view>

namespace resmgr
{

/* A file that was read whole. It is false if that failed, and must not outlive its manager. */
class File
{
public:
    File() noexcept = default;
    File(rm_manager *rm, Name name) noexcept : data_(static_cast<char *>(rm_read_file(rm, name, &size_)), Free{rm})
    {
    }

    explicit operator bool() const noexcept
    {
        return data_ != nullptr;
    }
    /* The bytes may be changed, and a NUL follows them. */
    char *data() const noexcept
    {
        return data_.get();
    }
    size_t size() const noexcept
    {
        return data_ ? size_ : 0;
    }
    std::string_view text() const noexcept
    {
        return {data(), size()};
    }

private:
    struct Free {
        rm_manager *rm;
        void operator()(char *data) const noexcept
        {
            rm_free_file(rm, data);
        }
    };

    size_t size_ = 0; /* before data_, whose initialiser sets it */
    std::unique_ptr<char, Free> data_{nullptr, Free{nullptr}};
};

/* A stream that reads or writes. It is false if opening failed, and must not outlive its manager.
 * Only close() commits a write. The destructor discards, so an early return or an exception keeps the old file. */
class Stream
{
public:
    Stream() noexcept = default;
    static Stream open(rm_manager *rm, Name name) noexcept
    {
        return Stream(rm_stream_open(rm, name));
    }
    static Stream create(rm_manager *rm, Name name, rm_write_mode mode = RM_WRITE_REPLACE) noexcept
    {
        return Stream(rm_stream_create(rm, name, mode));
    }

    explicit operator bool() const noexcept
    {
        return stream_ != nullptr;
    }
    /* For the C API. The stream is borrowed. */
    rm_stream *get() const noexcept
    {
        return stream_.get();
    }

    uint64_t size() const noexcept
    {
        return rm_stream_size(get());
    }
    uint64_t tell() const noexcept
    {
        return rm_stream_tell(get());
    }
    rm_result seek(uint64_t offset) noexcept
    {
        return rm_stream_seek(get(), offset);
    }
    rm_result read(void *buffer, size_t size, size_t &got) noexcept
    {
        return rm_stream_read(get(), buffer, size, &got);
    }
    rm_result write(const void *data, size_t size) noexcept
    {
        return rm_stream_write(get(), data, size);
    }
    rm_result write(std::string_view text) noexcept
    {
        return write(text.data(), text.size());
    }
    rm_result flush() noexcept
    {
        return rm_stream_flush(get());
    }
    /* Unlike rm_stream_close, it fails for a stream that never opened, so checking this one call is enough. */
    [[nodiscard]] rm_result close() noexcept
    {
        return stream_ ? rm_stream_close(stream_.release()) : rm_fail(RM_ERR_ARGUMENT, "the stream is not open");
    }

private:
    struct Discard {
        void operator()(rm_stream *stream) const noexcept
        {
            rm_stream_discard(stream);
        }
    };

    explicit Stream(rm_stream *stream) noexcept : stream_(stream)
    {
    }

    std::unique_ptr<rm_stream, Discard> stream_;
};

/* Empty if it fails; rm_last_result() then says why. */
inline std::optional<rm_file_stat> stat(rm_manager *rm, Name name) noexcept
{
    rm_file_stat found;
    return rm_stat(rm, name, &found) == RM_OK ? std::optional(found) : std::nullopt;
}

inline rm_result write_file(rm_manager *rm, Name name, std::string_view contents) noexcept
{
    return rm_write_file(rm, name, contents.data(), contents.size());
}

/* Calls visit(const char *child, const rm_file_stat &) for each. If that returns a bool, false stops the listing. An
 * exception from it stops the listing too, and is thrown again once the C call has returned. */
template <class Visit> rm_result list_folder(rm_manager *rm, Name folder, Visit visit)
{
    std::exception_ptr thrown;
    auto step = [&](const char *child, const rm_file_stat &found) {
        if constexpr (std::is_void_v<decltype(visit(child, found))>) {
            visit(child, found);
            return true;
        } else {
            return static_cast<bool>(visit(child, found));
        }
    };
    auto guarded = [&](const char *child, const rm_file_stat &found) noexcept {
#if RMI_CPP_EXCEPTIONS
        try {
            return step(child, found);
        } catch (...) {
            thrown = std::current_exception();
            return false;
        }
#else
        return step(child, found);
#endif
    };
    auto call = [](const char *child, const rm_file_stat *found, void *user) noexcept {
        return (*static_cast<decltype(guarded) *>(user))(child, *found);
    };
    rm_result result = rm_list_folder(rm, folder, call, &guarded);
    if (thrown)
        std::rethrow_exception(thrown);
    return result;
}

} // namespace resmgr

#endif
