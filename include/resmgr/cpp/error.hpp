/* Errors as exceptions, if those are enabled: pass any call's result through or_throw.
 *
 *     try {
 *         auto logo = resmgr::or_throw(manager.acquire<rm_image>("ui/logo.png"));
 *     } catch (const resmgr::NotFoundError &error) {
 *         puts(error.what());
 *     }
 */
#ifndef RESMGR_CPP_ERROR_HPP
#define RESMGR_CPP_ERROR_HPP

#include <resmgr/bank.h>
#include <resmgr/mount.h>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define RMI_CPP_EXCEPTIONS 1
#else
#define RMI_CPP_EXCEPTIONS 0
#endif

#if RMI_CPP_EXCEPTIONS

#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace resmgr
{

/* The base of every error. A loader may throw one, and the load fails with its result and message. */
class Error : public std::runtime_error
{
public:
    Error(rm_result result, const std::string &message) : std::runtime_error(message), result_(result)
    {
    }
    rm_result result() const noexcept
    {
        return result_;
    }

private:
    rm_result result_;
};

template <rm_result Kind> class ErrorOf : public Error
{
public:
    explicit ErrorOf(const std::string &message) : Error(Kind, message)
    {
    }
};

using ArgumentError = ErrorOf<RM_ERR_ARGUMENT>;
using NameError = ErrorOf<RM_ERR_NAME>;
using StaleError = ErrorOf<RM_ERR_STALE>;
using NotFoundError = ErrorOf<RM_ERR_NOT_FOUND>;
using AmbiguousError = ErrorOf<RM_ERR_AMBIGUOUS>;
using ExistsError = ErrorOf<RM_ERR_EXISTS>;
using IoError = ErrorOf<RM_ERR_IO>;
using CorruptError = ErrorOf<RM_ERR_CORRUPT>;
using NoLoaderError = ErrorOf<RM_ERR_NO_LOADER>;
using UnsupportedError = ErrorOf<RM_ERR_UNSUPPORTED>;
using DependencyError = ErrorOf<RM_ERR_DEPENDENCY>;
using CycleError = ErrorOf<RM_ERR_CYCLE>;
using NoMemoryError = ErrorOf<RM_ERR_NO_MEMORY>;
using LimitError = ErrorOf<RM_ERR_LIMIT>;
using NetworkError = ErrorOf<RM_ERR_NETWORK>;
using CancelledError = ErrorOf<RM_ERR_CANCELLED>;
using TimeoutError = ErrorOf<RM_ERR_TIMEOUT>;
using WrongThreadError = ErrorOf<RM_ERR_WRONG_THREAD>;
using DeviceLostError = ErrorOf<RM_ERR_DEVICE_LOST>;

namespace detail
{

template <rm_result Kind = RM_ERR_ARGUMENT> [[noreturn]] void raise(rm_result result, const char *message)
{
    if (result == Kind)
        throw ErrorOf<Kind>(message);
    if constexpr (Kind == RM_ERR_DEVICE_LOST)
        throw Error(result, message);
    else
        raise<static_cast<rm_result>(Kind + 1)>(result, message);
}

template <class Made, class = void> inline constexpr bool is_handle = false;
template <class Made> inline constexpr bool is_handle<Made, std::void_t<decltype(&Made::handle)>> = true;

template <class Made, class = void> inline constexpr bool has_bits = false;
template <class Made> inline constexpr bool has_bits<Made, std::void_t<decltype(Made::bits)>> = true;

template <class Made> bool is_null(const Made &made) noexcept
{
    if constexpr (is_handle<Made>)
        return made.handle().bits == 0;
    else if constexpr (has_bits<Made>)
        return made.bits == 0;
    else
        return !made;
}

} // namespace detail

/* Throws unless the result is RM_OK or RM_PENDING, with this thread's last message. */
inline rm_result or_throw(rm_result result)
{
    if (result != RM_OK && result != RM_PENDING)
        detail::raise(result, result == rm_last_result() ? rm_last_message() : rm_result_name(result));
    return result;
}

/* Throws if a group's progress could not be read. Members that have failed are only counted. */
inline rm_progress or_throw(rm_progress progress)
{
    or_throw(progress.result);
    return progress;
}

/* Passes on what a call has just made (a manager, type, mount, reference, bank, group or pointer), or throws the last
 * error if that is null. For a reference whose load has failed, it throws that failure; one that is pending passes. */
template <class Made, class = std::enable_if_t<!std::is_same_v<std::decay_t<Made>, rm_result> &&
                                               !std::is_same_v<std::decay_t<Made>, rm_progress>>>
Made or_throw(Made &&made)
{
    if (detail::is_null(made)) {
        or_throw(rm_last_result());
        throw StaleError("the handle is null");
    }
    if constexpr (detail::is_handle<std::decay_t<Made>>) {
        rm_result status = made.status();
        if (status != RM_OK && status != RM_PENDING)
            detail::raise(status, status == RM_ERR_STALE ? "the handle is stale" : made.message());
    }
    return std::forward<Made>(made);
}

} // namespace resmgr

#endif
#endif
