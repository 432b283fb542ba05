/* What a C++ loader or finalize step can do with its load.
 *
 *     manager.register_loader<Material>("mtl", [](resmgr::Load<Material> &load) {
 *         return Material{std::string(load.text()), load.depend<rm_image>("./albedo.png")};
 *     });
 *
 * The callback returns the object, which is then constructed in place; or it calls emplace, and returns an rm_result
 * or nothing. An exception fails the load, and never unwinds through C.
 * Thread, for every call here: the one that runs the callback, until it returns.
 */
#ifndef RESMGR_CPP_LOAD_HPP
#define RESMGR_CPP_LOAD_HPP

#include <resmgr/cpp/error.hpp>
#include <resmgr/cpp/ref.hpp>
#include <resmgr/load.h>

#include <iterator>
#include <memory>
#include <new>
#include <string_view>

namespace resmgr
{

namespace detail
{
struct Steps;

template <class T, class = void> inline constexpr bool has_device_lost = false;
template <class T> inline constexpr bool has_device_lost<T, std::void_t<decltype(&T::device_lost)>> = true;

template <class T, class... Arguments> T make(Arguments &&...arguments)
{
    if constexpr (std::is_constructible_v<T, Arguments...>)
        return T(std::forward<Arguments>(arguments)...);
    else
        return T{std::forward<Arguments>(arguments)...};
}

template <class State> void destroy_state(void *state, [[maybe_unused]] bool device_lost, void *) noexcept
{
    if constexpr (has_device_lost<State>) {
        if (device_lost)
            static_cast<State *>(state)->device_lost();
    }
    static_cast<State *>(state)->~State();
}
} // namespace detail

/* A load that makes a T. It converts to rm_load *, for the rest of load.h. */
template <class T> class Load
{
public:
    Load(const Load &) = delete;
    Load &operator=(const Load &) = delete;

    operator rm_load *() const noexcept
    {
        return load_;
    }
    /* rm_load_name, rm_load_param and rm_load_cancelled. */
    const char *name() const noexcept
    {
        return rm_load_name(load_);
    }
    const char *param(Name key, const char *otherwise = nullptr) const noexcept
    {
        const char *value = rm_load_param(load_, key);
        return value ? value : otherwise;
    }
    bool cancelled() const noexcept
    {
        return rm_load_cancelled(load_);
    }

    /* The file, until the callback returns. text is the same bytes, in whatever encoding they have. */
    rm_bytes bytes() const noexcept
    {
        return rm_load_bytes(load_);
    }
    std::string_view text() const noexcept
    {
        rm_bytes file = bytes();
        return {static_cast<const char *>(file.data), file.size};
    }

    /* rm_load_depend_ex. The library holds the dependency, so keep the View and not a Ref, which would keep a
     * cycle of soft dependencies alive. */
    template <class Other> View<Other> depend(Name name, rm_depend_kind kind = RM_DEPEND_HARD) noexcept
    {
        rm_request request{};
        request.name = name;
        return depend<Other>(request, kind);
    }
    template <class Other> View<Other> depend(rm_request request, rm_depend_kind kind = RM_DEPEND_HARD) noexcept
    {
        if (!find_type_for<Other>(request))
            return {};
        return {rm_load_manager(load_), rm_load_depend_ex(load_, &request, kind)};
    }
    /* rm_load_depend_bytes: a dependency whose file is these bytes, such as an image inside a model. */
    template <class Other> View<Other> depend(Name label, rm_bytes file, rm_depend_kind kind = RM_DEPEND_HARD) noexcept
    {
        rm_request request{};
        request.name = label;
        return depend<Other>(request, file, kind);
    }
    template <class Other>
    View<Other> depend(rm_request request, rm_bytes file, rm_depend_kind kind = RM_DEPEND_HARD) noexcept
    {
        if (!find_type_for<Other>(request))
            return {};
        return {rm_load_manager(load_), rm_load_depend_bytes(load_, &request, file, kind)};
    }
    /* rm_load_get: null until the dependency has settled. Return RM_PENDING to be called again then. */
    template <class Other> const Other *get(const View<Other> &dependency) const noexcept
    {
        return detail::from_data<Other>(rm_load_get(load_, dependency.handle()));
    }

    /* rm_load_loader and rm_load_cooked_format. */
    const rm_loader_desc *loader() const noexcept
    {
        return rm_load_loader(load_);
    }
    const char *cooked_format() const noexcept
    {
        return rm_load_cooked_format(load_);
    }

    /* In a finalize step that returns RM_PENDING: rm_load_time_left, and what it has made so far. The first call of
     * state constructs that from the arguments, and later ones give the same object, so ask for it in every call. It is
     * destroyed when the step ends, however it does; after a lost device, its device_lost() is called first if it has
     * one. On null, the load has failed. */
    uint32_t time_left() const noexcept
    {
        return rm_load_time_left(load_);
    }
    template <class State, class... Arguments> State *state(Arguments &&...arguments)
    {
        void *made = rm_load_state(load_);
        if (!made) {
            void *memory = allocate<State>();
            if (!memory)
                return nullptr;
            made = ::new (memory) State(detail::make<State>(std::forward<Arguments>(arguments)...));
            rm_load_set_state(load_, made, detail::destroy_state<State>, nullptr);
        }
        destroy_state_ = detail::destroy_state<State>;
        return static_cast<State *>(made);
    }

    /* Constructs the object in memory of the load, in place of any earlier one. On null, the load has failed. */
    template <class... Arguments> T *emplace(Arguments &&...arguments)
    {
        return construct([&] { return detail::make<T>(std::forward<Arguments>(arguments)...); });
    }
    /* The object so far, or null. A loader's persists across RM_PENDING; a finalize step's is destroyed. */
    T *object() const noexcept
    {
        return object_;
    }
    /* The memory that the object holds besides itself, such as in its vectors or on the GPU, for the budget. */
    void set_extra_bytes(size_t bytes) noexcept
    {
        extra_bytes_ = bytes;
        changed_ = true;
    }

    /* rm_load_charge, and rm_load_choose_detail for an array or a vector of each level's bytes. */
    void charge(rm_pool pool, size_t bytes) noexcept
    {
        rm_load_charge(load_, pool, bytes);
    }
    template <class Sizes> uint32_t choose_detail(rm_pool pool, const Sizes &bytes) noexcept
    {
        return rm_load_choose_detail(load_, pool, std::data(bytes), static_cast<uint32_t>(std::size(bytes)));
    }
    /* rm_load_previous. The loader of a type with a Decoded names the resource's own type, which is what is shown. */
    template <class Shown = T> const Shown *previous(uint32_t *level = nullptr) const noexcept
    {
        rm_type type = detail::find_type<Shown>(rm_load_manager(load_));
        const void *data = rm_load_previous(load_, level);
        return type == rm_load_type(load_) ? detail::from_data<Shown>(data) : nullptr;
    }

    /* Fails the load, whatever the callback goes on to return, and returns result. The first failure counts. */
    rm_result fail(rm_result result, Name message) noexcept
    {
        if (failure_ == RM_OK)
            failure_ = rm_load_fail(load_, result, "%s", static_cast<const char *>(message));
        return result;
    }

private:
    friend struct detail::Steps;

    Load(rm_load *load, T *object) noexcept : load_(load), object_(object)
    {
    }

    template <class Other> bool find_type_for(rm_request &request) noexcept
    {
        request.type = detail::find_type<Other>(rm_load_manager(load_));
        if (!request.type)
            fail(rm_last_result(), rm_last_message());
        return request.type != 0;
    }

    /* Aligned memory of the load. On null, the load has failed. */
    template <class Object> void *allocate() noexcept
    {
        size_t room = sizeof(Object) + (alignof(Object) > 16 ? alignof(Object) - 16 : 0);
        void *memory = rm_load_alloc(load_, room);
        if (!memory)
            fail(RM_ERR_NO_MEMORY, "there is no memory for the object");
        return memory ? std::align(alignof(Object), sizeof(Object), memory, room) : nullptr;
    }

    /* Allocates, and constructs the result of make in place, so that T needs no copy or move constructor. */
    template <class Make> T *construct(Make make)
    {
        void *memory = allocate<T>();
        if (!memory)
            return nullptr;
        T *made = ::new (memory) T(make());
        destroy_object();
        changed_ = true;
        return object_ = made;
    }

    void destroy_object() noexcept
    {
        if (object_)
            std::exchange(object_, nullptr)->~T();
    }

    rm_load *load_;
    T *object_;
    size_t extra_bytes_ = 0;
    bool changed_ = false; /* rm_load_set_data is still to be called for object_ and extra_bytes_ */
    rm_result failure_ = RM_OK;
    void (*destroy_state_)(void *, bool, void *) = nullptr; /* if this call has asked for its state */
};

namespace detail
{

/* The C callbacks, each of which runs a C++ one. */
struct Steps {
    template <class T, class Callback, class... More>
    static rm_result call(Load<T> &load, const Callback &callback, More &...more)
    {
        using Returned = decltype(callback(load, more...));
        if constexpr (std::is_same_v<Returned, rm_result>) {
            return callback(load, more...);
        } else if constexpr (std::is_void_v<Returned>) {
            callback(load, more...);
            return RM_OK;
        } else {
            static_assert(std::is_same_v<Returned, T>, "the callback returns its object, an rm_result or nothing");
            load.construct([&] { return callback(load, more...); });
            return RM_OK;
        }
    }

    template <class T, class Callback, class... More>
    static rm_result run(Load<T> &load, const Callback &callback, More &...more) noexcept
    {
        rm_result result = RM_OK;
#if RMI_CPP_EXCEPTIONS
        try {
            result = call(load, callback, more...);
        } catch (const Error &error) {
            load.fail(error.result() > RM_PENDING ? error.result() : RM_ERR_ARGUMENT, error.what());
        } catch (const std::bad_alloc &) {
            load.fail(RM_ERR_NO_MEMORY, "the loader ran out of memory");
        } catch (const std::exception &error) {
            load.fail(RM_ERR_CORRUPT, error.what());
        } catch (...) {
            load.fail(RM_ERR_CORRUPT, "the loader threw something that is not a std::exception");
        }
#else
        result = call(load, callback, more...);
#endif
        return load.failure_ != RM_OK ? load.failure_ : result;
    }

    /* The library gets the object even if the call fails, and so calls unload for it exactly once. */
    template <class T, class Callback> static rm_result load(rm_load *c_load, void *callback) noexcept
    {
        Load<T> load(c_load, from_data<T>(rm_load_data(c_load)));
        rm_result result = run(load, *static_cast<const Callback *>(callback));
        if (load.object_ && load.changed_)
            rm_load_set_data(c_load, to_data(load.object_), load.extra_bytes_);
        else if (result == RM_OK && !rm_load_data(c_load))
            return rm_load_fail(c_load, RM_ERR_ARGUMENT, "the loader made no object: return one, or call emplace");
        return result;
    }

    template <class T> static void unload(void *data, void *) noexcept
    {
        from_data<T>(data)->~T();
    }

    /* dispose follows only a finalize that succeeds, so in every other case the object is destroyed here. */
    template <class T, class Callback> static rm_result finalize(rm_load *c_load, void *callback) noexcept
    {
        Load<T> load(c_load, nullptr);
        rm_result result =
            run(load, *static_cast<const Callback *>(callback), *from_data<Decoded<T>>(rm_load_data(c_load)));
        if (result != RM_OK)
            load.destroy_object();
        else if (!load.object_)
            return rm_load_fail(c_load, RM_ERR_ARGUMENT, "finalize made no object: return one, or call emplace");
        else
            rm_load_set_data(c_load, to_data(load.object_), load.extra_bytes_);
        /* After any other result the library keeps the state, or cancels it. */
        if (result == RM_OK && load.destroy_state_)
            load.destroy_state_(rm_load_state(c_load), false, nullptr);
        return result;
    }

    template <class T> static void dispose(void *data, [[maybe_unused]] bool device_lost, void *) noexcept
    {
        if constexpr (has_device_lost<T>) {
            if (device_lost)
                from_data<T>(data)->device_lost();
        }
        unload<T>(data, nullptr);
    }
};

} // namespace detail

/* For rm_type_desc.clone: unique copies are made by T's copy constructor, and not by loading the file again. */
template <class T> rm_result clone_by_copy(rm_load *load, const void *original, void *) noexcept
{
    auto copy = [&](Load<T> &) { return std::as_const(*detail::from_data<T>(original)); };
    if constexpr (!detail::is_finalized<T>)
        rm_load_set_unload(load, detail::Steps::unload<T>, nullptr);
    return detail::Steps::load<T, decltype(copy)>(load, &copy);
}

} // namespace resmgr

#endif
