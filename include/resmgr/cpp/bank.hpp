/* Typed banks and their groups. Each converts to its C handle, for the rest of bank.h.
 *
 *     resmgr::Bank<Monster> monsters(manager, "monsters");
 *     resmgr::Group<Monster> awake = monsters.create_group("awake"), asleep = monsters.create_group("asleep");
 *     for (resmgr::View<Monster> monster : awake)
 *         if (monster.ready() && monster->nocturnal)
 *             awake.move_to(asleep, monster);
 */
#ifndef RESMGR_CPP_BANK_HPP
#define RESMGR_CPP_BANK_HPP

#include <resmgr/bank.h>
#include <resmgr/cpp/manager.hpp>

namespace resmgr
{

namespace detail
{

struct End {
};

/* The iterator of a range-for. It owns a copy of the handles, so the loop's body may add and remove items. */
template <class Item, class Handle> class Snapshot
{
public:
    /* list is a C call that copies out up to capacity handles, and returns how many there are. */
    template <class List> Snapshot(rm_manager *rm, List list) noexcept : rm_(rm)
    {
        /* Another thread may add some between two calls. */
        while (rm && (count_ = list(handles_, capacity_)) > capacity_) {
            if (!make_room()) {
                rm_log(rm, RM_LOG_ERROR, "a loop over a bank or a group was skipped: there is no memory");
                count_ = 0;
                break;
            }
        }
    }
    Snapshot(const Snapshot &) = delete;
    Snapshot &operator=(const Snapshot &) = delete;
    ~Snapshot()
    {
        free_room();
    }

    Item operator*() const noexcept
    {
        return Item(rm_, handles_[position_]);
    }
    Snapshot &operator++() noexcept
    {
        position_++;
        return *this;
    }
    bool operator!=(End) const noexcept
    {
        return position_ < count_;
    }

private:
    bool make_room() noexcept
    {
        free_room();
        rm_allocator allocator = rm_get_allocator(rm_);
        handles_ = static_cast<Handle *>(allocator.alloc(count_ * sizeof(Handle), alignof(Handle), allocator.user));
        capacity_ = handles_ ? count_ : 0;
        return handles_ != nullptr;
    }
    void free_room() noexcept
    {
        if (handles_) {
            rm_allocator allocator = rm_get_allocator(rm_);
            allocator.free(handles_, capacity_ * sizeof(Handle), allocator.user);
        }
    }

    rm_manager *rm_;
    Handle *handles_ = nullptr;
    size_t capacity_ = 0, count_ = 0, position_ = 0;
};

} // namespace detail

/* A group of a Bank<T>, which owns it. It is a plain value, and is stale once the group has been destroyed. */
template <class T> class Group
{
public:
    Group() noexcept = default;
    /* The type is not checked. */
    Group(rm_manager *rm, rm_group group) noexcept : rm_(rm), group_(group)
    {
    }

    operator rm_group() const noexcept
    {
        return group_;
    }
    explicit operator bool() const noexcept
    {
        return group_.bits != 0;
    }
    /* From rm_group_get_info: "" and 0 when it is stale. */
    const char *name() const noexcept
    {
        const char *name = rm_group_get_info(rm_, group_).name;
        return name ? name : "";
    }
    size_t size() const noexcept
    {
        return rm_group_get_info(rm_, group_).members;
    }

    /* rm_group_load, rm_group_load_ex and rm_group_load_glob, for T or a type derived from it. */
    template <class Member = T> View<Member> load(Name name) const noexcept
    {
        rm_request request{};
        request.name = name;
        return load<Member>(request);
    }
    template <class Member = T> View<Member> load(rm_request request) const noexcept
    {
        static_assert(!std::is_same_v<Member, Any>, "name the member's type, as in load<rm_image>(name)");
        request.type = type_of<Member>();
        return {rm_, request.type ? rm_group_load_ex(rm_, group_, &request) : rm_null_handle()};
    }
    template <class Member = T> rm_result load_glob(Name glob) const noexcept
    {
        rm_type type = type_of<Member>();
        return type ? rm_group_load_glob(rm_, group_, type, glob) : rm_last_result();
    }

    /* rm_group_add, rm_group_remove, rm_group_move and rm_locator_of. */
    rm_result add(View<T> member) const noexcept
    {
        return rm_group_add(rm_, group_, member.handle());
    }
    rm_result remove(View<T> member) const noexcept
    {
        return rm_group_remove(rm_, group_, member.handle());
    }
    rm_result move_to(Group other, View<T> member) const noexcept
    {
        return rm_group_move(rm_, group_, other, member.handle());
    }
    rm_locator locator_of(View<T> member) const noexcept
    {
        return rm_locator_of(rm_, group_, member.handle());
    }

    /* rm_group_progress, rm_group_wait and rm_group_destroy. */
    rm_progress progress() const noexcept
    {
        return rm_group_progress(rm_, group_);
    }
    rm_result wait(uint32_t timeout_us = RM_FOREVER) const noexcept
    {
        return rm_group_wait(rm_, group_, timeout_us);
    }
    rm_result destroy() const noexcept
    {
        return rm_group_destroy(rm_, group_);
    }

    /* For range-for, over the members that it had at the start. */
    detail::Snapshot<View<T>, rm_handle> begin() const noexcept
    {
        return {rm_, [this](rm_handle *out, size_t capacity) { return rm_group_handles(rm_, group_, out, capacity); }};
    }
    detail::End end() const noexcept
    {
        return {};
    }

private:
    template <class Member> rm_type type_of() const noexcept
    {
        static_assert(detail::descends_from<Member, T>(), "the bank does not take that type");
        return detail::find_type<Member>(rm_);
    }

    rm_manager *rm_ = nullptr;
    rm_group group_ = {0};
};

/* A bank of T and the types derived from it. It destroys itself and its groups, so it must not outlive its manager. */
template <class T> class Bank
{
public:
    Bank() noexcept = default;
    /* rm_bank_create. If that fails, the bank is null, and so false. */
    Bank(Manager &manager, Name name) noexcept : rm_(manager)
    {
        if (rm_type type = manager.type_or_register<T>())
            bank_ = rm_bank_create(rm_, name, type);
    }
    /* rm_bank_load. A bank that was saved for another type gives a null one, with RM_ERR_ARGUMENT. */
    static Bank load(Manager &manager, Name path) noexcept
    {
        Bank bank;
        bank.rm_ = manager;
        rm_type type = manager.type_or_register<T>();
        if (type)
            bank.bank_ = rm_bank_load(manager, path);
        if (bank && rm_bank_get_info(manager, bank).type != type) {
            bank.reset();
            rm_fail(RM_ERR_ARGUMENT, "%s is not a bank of %s", static_cast<const char *>(path), Resource<T>::name);
        }
        return bank;
    }
    Bank(Bank &&other) noexcept : rm_(other.rm_), bank_(other.detach())
    {
    }
    Bank &operator=(Bank &&other) noexcept
    {
        rm_bank taken = other.detach();
        reset();
        rm_ = other.rm_;
        bank_ = taken;
        return *this;
    }
    ~Bank()
    {
        reset();
    }

    /* Calls rm_bank_destroy early. */
    void reset() noexcept
    {
        if (bank_.bits)
            rm_bank_destroy(rm_, detach());
    }
    /* Hands the bank to the caller, for rm_bank_destroy. */
    [[nodiscard]] rm_bank detach() noexcept
    {
        return std::exchange(bank_, rm_bank{0});
    }

    operator rm_bank() const noexcept
    {
        return bank_;
    }
    explicit operator bool() const noexcept
    {
        return bank_.bits != 0;
    }

    /* rm_group_create and rm_group_find. If that fails, the group is null, and so false. */
    Group<T> create_group(Name name) const noexcept
    {
        return {rm_, rm_group_create(rm_, bank_, name)};
    }
    Group<T> find_group(Name name) const noexcept
    {
        return {rm_, rm_group_find(rm_, bank_, name)};
    }
    /* rm_locate. It ignores the locator's bank and looks in this one, so that the member is a T. */
    View<T> locate(rm_locator locator) const noexcept
    {
        locator.bank = rm_bank_get_info(rm_, bank_).id;
        return {rm_, locator.bank ? rm_locate(rm_, locator) : rm_null_handle()};
    }
    /* rm_bank_save. */
    rm_result save(Name path) const noexcept
    {
        return rm_bank_save(rm_, bank_, path);
    }

    /* For range-for, over the groups that it had at the start. */
    detail::Snapshot<Group<T>, rm_group> begin() const noexcept
    {
        return {rm_, [this](rm_group *out, size_t capacity) { return rm_bank_groups(rm_, bank_, out, capacity); }};
    }
    detail::End end() const noexcept
    {
        return {};
    }

private:
    rm_manager *rm_ = nullptr;
    rm_bank bank_ = {0};
};

} // namespace resmgr

#endif
