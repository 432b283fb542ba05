/* Ties a C++ type to a resource type, by name.
 *
 *     RM_DECLARE_RESOURCE(Weapon, "weapon");
 *
 *     template <> struct resmgr::Resource<Sword> {
 *         static constexpr const char *name = "sword";
 *         using Base = Weapon;
 *     };
 */
#ifndef RESMGR_CPP_RESOURCE_HPP
#define RESMGR_CPP_RESOURCE_HPP

#include <resmgr/image.h>
#include <resmgr/sound.h>
#include <resmgr/text.h>
#include <resmgr/texture.h>
#include <resmgr/type.h>

#include <string>
#include <type_traits>

/* Specialises resmgr::Resource for a type that needs only a name. Use it outside any namespace. */
#define RM_DECLARE_RESOURCE(type, type_name)                                                                           \
    template <> struct resmgr::Resource<type> {                                                                        \
        static constexpr const char *name = type_name;                                                                 \
    }

namespace resmgr
{

/* A specialisation has `name`, and may have:
 *     using Base = ...;     a resource type that T derives from, publicly and not virtually
 *     using Decoded = ...;  what T's loaders make, if a finalize step turns that into the T */
template <class T> struct Resource {
};

/* The built-in types register themselves when they are first used. */
template <> struct Resource<rm_bytes> {
    static constexpr const char *name = "blob";
    static constexpr auto register_builtin = rm_register_blob;
};

template <> struct Resource<rm_text> {
    static constexpr const char *name = "text";
    static constexpr auto register_builtin = rm_register_text;
};

template <> struct Resource<rm_image> {
    static constexpr const char *name = "image";
    static constexpr auto register_builtin = rm_register_image;
};

template <> struct Resource<rm_texture> {
    static constexpr const char *name = "rm.texture";
    static constexpr auto register_builtin = rm_register_texture;
};

template <> struct Resource<rm_sound> {
    static constexpr const char *name = "sound";
    static constexpr auto register_builtin = rm_register_sound;
};

/* Stands for every type: a Bank<Any> takes them all, and a View<Any> gives its data through as<T>(). */
struct Any;

template <> struct Resource<Any> {
    static constexpr const char *name = "mixed types";
    static rm_type register_builtin(rm_manager *) noexcept
    {
        return RM_ANY_TYPE;
    }
};

/* A parameter that takes a C string or a std::string, and copies neither. */
class Name
{
public:
    Name(const char *chars) noexcept : chars_(chars)
    {
    }
    Name(const std::string &string) noexcept : chars_(string.c_str())
    {
    }
    operator const char *() const noexcept
    {
        return chars_;
    }

private:
    const char *chars_;
};

namespace detail
{

template <class T, class = void> struct Hierarchy {
    using Base = void;
    using Root = T;
};

template <class T> struct Hierarchy<T, std::void_t<typename Resource<T>::Base>> {
    using Base = typename Resource<T>::Base;
    using Root = typename Hierarchy<Base>::Root;
};

template <class T, class = void> struct Decoding {
    using Decoded = T;
};

template <class T> struct Decoding<T, std::void_t<typename Resource<T>::Decoded>> {
    using Decoded = typename Resource<T>::Decoded;
};

template <class T> using Decoded = typename Decoding<T>::Decoded;
template <class T> inline constexpr bool is_finalized = !std::is_same_v<T, Decoded<T>>;

template <class T, class = void> inline constexpr bool is_builtin = false;
template <class T> inline constexpr bool is_builtin<T, std::void_t<decltype(Resource<T>::register_builtin)>> = true;

/* Whether Ancestor is T or Any, or is reached from it through Resource<>::Base. */
template <class T, class Ancestor> constexpr bool descends_from() noexcept
{
    using Base = typename Hierarchy<T>::Base;
    if constexpr (std::is_same_v<T, Ancestor> || std::is_same_v<Ancestor, Any>)
        return true;
    else if constexpr (std::is_void_v<Base>)
        return false;
    else
        return descends_from<Base, Ancestor>();
}

/* The C API's data pointer always points at an object's topmost Base. A base need not be at the start of its object, so
 * each type in the hierarchy casts down from there. */
template <class T> void *to_data(const T *object) noexcept
{
    const typename Hierarchy<T>::Root *root = object;
    return const_cast<typename Hierarchy<T>::Root *>(root);
}

template <class T> T *from_data(const void *data) noexcept
{
    return static_cast<T *>(static_cast<typename Hierarchy<T>::Root *>(const_cast<void *>(data)));
}

template <class T> rm_type find_type(rm_manager *rm) noexcept
{
    if constexpr (is_builtin<T>)
        return Resource<T>::register_builtin(rm);
    else
        return rm_find_type(rm, Resource<T>::name);
}

} // namespace detail
} // namespace resmgr

#endif
