/* Typed handles: View borrows, Ref shares, Unique edits. None may outlive its manager.
 *
 *     resmgr::Ref<Weapon> weapon = manager.acquire<Sword>("excalibur.sword");
 *     if (resmgr::Ref<Sword> sword = weapon.as<Sword>())
 *         sharpen(sword->edge);
 *
 * Thread: any. As with std::shared_ptr, two threads must not assign to the same handle object at once.
 */
#ifndef RESMGR_CPP_REF_HPP
#define RESMGR_CPP_REF_HPP

#include <resmgr/cpp/resource.hpp>
#include <resmgr/manager.h>
#include <resmgr/pool.h>
#include <resmgr/reload.h>
#include <resmgr/resource.h>

#include <functional>
#include <utility>

namespace resmgr
{

template <class T> class Ref;

namespace detail
{

template <class From, class To> using IfDescends = std::enable_if_t<descends_from<From, To>()>;

inline bool is_of_type(rm_manager *rm, rm_handle handle, rm_type wanted) noexcept
{
    rm_type type = rm_type_of(rm, handle);
    while (type && type != wanted)
        type = rm_type_base(rm, type);
    return type != 0;
}

} // namespace detail

/* A handle that holds no reference: for dependencies and members of groups, which the library holds. Once its
 * resource is destroyed it is stale, and gives no data. */
template <class T> class View
{
public:
    View() noexcept = default;
    /* The type is not checked. */
    View(rm_manager *rm, rm_handle handle) noexcept : rm_(handle.bits ? rm : nullptr), handle_(handle)
    {
    }
    template <class Derived, class = detail::IfDescends<Derived, T>>
    View(const View<Derived> &other) noexcept : View(other.manager(), other.handle())
    {
    }

    /* For the C API. The handle is borrowed. */
    rm_manager *manager() const noexcept
    {
        return rm_;
    }
    rm_handle handle() const noexcept
    {
        return handle_;
    }

    /* rm_get: the data, a placeholder, or null. Ask again each frame, since a reload moves it. */
    const T *get() const noexcept
    {
        return rm_ ? detail::from_data<T>(rm_get(rm_, handle_)) : nullptr;
    }
    const T *operator->() const noexcept
    {
        return get();
    }
    const T &operator*() const noexcept
    {
        return *get();
    }
    /* Whether there is anything to dereference, even a placeholder. */
    explicit operator bool() const noexcept
    {
        return get() != nullptr;
    }
    /* Whether it refers to no resource, as after a call that failed. A failed load is not null. */
    bool is_null() const noexcept
    {
        return !rm_;
    }

    /* rm_status, rm_message, rm_name and so on. A null one is RM_ERR_STALE, "" or 0. */
    rm_result status() const noexcept
    {
        return rm_ ? rm_status(rm_, handle_) : RM_ERR_STALE;
    }
    bool ready() const noexcept
    {
        return status() == RM_OK;
    }
    const char *message() const noexcept
    {
        return rm_ ? rm_message(rm_, handle_) : "";
    }
    const char *name() const noexcept
    {
        return rm_ ? rm_name(rm_, handle_) : "";
    }
    uint32_t refcount() const noexcept
    {
        return rm_ ? rm_refcount(rm_, handle_) : 0;
    }
    uint32_t revision() const noexcept
    {
        return rm_ ? rm_revision(rm_, handle_) : 0;
    }
    rm_result wait(uint32_t timeout_us = RM_FOREVER) const noexcept
    {
        return rm_ ? rm_wait(rm_, handle_, timeout_us) : fail_as_null();
    }
    rm_result set_priority(int priority) const noexcept
    {
        return rm_ ? rm_set_priority(rm_, handle_, priority) : fail_as_null();
    }
    rm_result reload() const noexcept
    {
        return rm_ ? rm_reload(rm_, handle_) : fail_as_null();
    }

    /* rm_charge, rm_want_detail and rm_detail. */
    rm_result charge(rm_pool pool, size_t bytes) const noexcept
    {
        return rm_ ? rm_charge(rm_, handle_, pool, bytes) : fail_as_null();
    }
    rm_result want_detail(uint32_t level, int importance = 0) const noexcept
    {
        return rm_ ? rm_want_detail(rm_, handle_, level, importance) : fail_as_null();
    }
    uint32_t detail() const noexcept
    {
        return rm_ ? rm_detail(rm_, handle_) : 0;
    }

    /* A new reference, as a base or a derived type. It is null, with RM_ERR_ARGUMENT, unless the resource is of that
     * type; that is known before it has loaded. */
    template <class Other> Ref<Other> as() const noexcept
    {
        static_assert(detail::descends_from<T, Other>() || detail::descends_from<Other, T>(),
                      "neither type is a Resource<>::Base of the other");
        if constexpr (!detail::descends_from<T, Other>()) {
            if (rm_ && !detail::is_of_type(rm_, handle_, detail::find_type<Other>(rm_))) {
                rm_fail(RM_ERR_ARGUMENT, "\"%s\" is not of the type %s", name(), Resource<Other>::name);
                return {};
            }
        }
        return Ref<Other>(View<Other>(rm_, handle_));
    }

protected:
    /* For the classes that own a reference: releases it, and takes over other's. */
    void replace(View other) noexcept
    {
        View old = std::exchange(*this, other);
        if (old.rm_)
            rm_release(old.rm_, old.handle_);
    }
    View give_up() noexcept
    {
        return std::exchange(*this, View());
    }

private:
    static rm_result fail_as_null() noexcept
    {
        return rm_fail(RM_ERR_STALE, "the handle is null");
    }

    rm_manager *rm_ = nullptr; /* null exactly when the handle is */
    rm_handle handle_ = {0};
};

/* One reference to a shared, const resource. A copy retains, a move steals, and the destructor releases. */
template <class T> class Ref : public View<T>
{
public:
    Ref() noexcept = default;
    /* Takes a new reference. It is null if the view is stale. */
    explicit Ref(View<T> view) noexcept : View<T>(retained(view))
    {
    }
    Ref(const Ref &other) noexcept : View<T>(retained(other))
    {
    }
    Ref(Ref &&other) noexcept : View<T>(other.give_up())
    {
    }
    template <class Derived, class = detail::IfDescends<Derived, T>>
    Ref(Ref<Derived> other) noexcept : View<T>(other.give_up())
    {
    }
    Ref &operator=(Ref other) noexcept
    {
        this->replace(other.give_up());
        return *this;
    }
    ~Ref()
    {
        reset();
    }

    /* Takes over a reference from the C API. The type is not checked. */
    static Ref take(rm_manager *rm, rm_handle handle) noexcept
    {
        Ref ref;
        ref.replace({rm, handle});
        return ref;
    }
    /* Hands the reference to the caller, for rm_release. */
    [[nodiscard]] rm_handle detach() noexcept
    {
        return this->give_up().handle();
    }
    /* Releases the reference, and becomes null. */
    void reset() noexcept
    {
        this->replace({});
    }

private:
    template <class> friend class Ref;

    static View<T> retained(View<T> view) noexcept
    {
        return view.is_null() || rm_retain(view.manager(), view.handle()) == RM_OK ? view : View<T>();
    }
};

/* The reference to a private copy or an adopted object, which can be edited. It moves, and doesn't copy. */
template <class T> class Unique : public View<T>
{
public:
    Unique() noexcept = default;
    Unique(Unique &&other) noexcept : View<T>(other.give_up())
    {
    }
    template <class Derived, class = detail::IfDescends<Derived, T>>
    Unique(Unique<Derived> &&other) noexcept : View<T>(other.give_up())
    {
    }
    Unique &operator=(Unique &&other) noexcept
    {
        this->replace(other.give_up());
        return *this;
    }
    ~Unique()
    {
        reset();
    }

    /* Takes over a reference from the C API. The type is not checked. */
    static Unique take(rm_manager *rm, rm_handle handle) noexcept
    {
        Unique unique;
        unique.replace({rm, handle});
        return unique;
    }

    /* rm_edit: null until it is ready, since a placeholder must not be changed. */
    T *get() const noexcept
    {
        return this->is_null() ? nullptr : detail::from_data<T>(rm_edit(this->manager(), this->handle()));
    }
    T *operator->() const noexcept
    {
        return get();
    }
    T &operator*() const noexcept
    {
        return *get();
    }
    explicit operator bool() const noexcept
    {
        return get() != nullptr;
    }

    /* Ends the editing: std::move(unique).share() is a reference that can be copied. */
    Ref<T> share() &&noexcept
    {
        View<T> view = this->give_up();
        return Ref<T>::take(view.manager(), view.handle());
    }
    /* Releases the reference, and becomes null. */
    void reset() noexcept
    {
        this->replace({});
    }

private:
    template <class> friend class Unique;
};

/* Handles are equal when they stand for one resource, whatever their state and whichever class holds them. */
template <class A, class B> bool operator==(const View<A> &a, const View<B> &b) noexcept
{
    return a.manager() == b.manager() && rm_handle_equal(a.handle(), b.handle());
}

template <class A, class B> bool operator!=(const View<A> &a, const View<B> &b) noexcept
{
    return !(a == b);
}

/* An arbitrary order, for std::map. */
template <class A, class B> bool operator<(const View<A> &a, const View<B> &b) noexcept
{
    if (a.manager() != b.manager())
        return std::less<rm_manager *>()(a.manager(), b.manager());
    return a.handle().bits < b.handle().bits;
}

} // namespace resmgr

template <class T> struct std::hash<resmgr::View<T>> {
    std::size_t operator()(const resmgr::View<T> &view) const noexcept
    {
        return std::hash<uint32_t>()(view.handle().bits);
    }
};

template <class T> struct std::hash<resmgr::Ref<T>> : std::hash<resmgr::View<T>> {
};

template <class T> struct std::hash<resmgr::Unique<T>> : std::hash<resmgr::View<T>> {
};

#endif
