/* The throwing forms of the C++ header, and exceptions that loaders throw. */
#include "cpp_fixture.hpp"

using resmgr::Load;
using resmgr::or_throw;
using resmgr::Ref;

/* The message of the Expected that the call throws. Any other exception ends the program. */
template <class Expected, class Call> static std::string thrown_by(Call call)
{
    try {
        call();
    } catch (const Expected &error) {
        return error.what();
    }
    return "nothing was thrown";
}

static void what_succeeds_or_is_pending_passes_through(void **state)
{
    World world(state);
    assert_ptr_equal(&or_throw(world.manager), &world.manager);
    assert_int_not_equal(or_throw(world.manager.type<Note>()), 0);
    assert_result(or_throw(RM_PENDING), RM_PENDING);

    Ref<Note> note = or_throw(world.manager.acquire_async<Note>("a.note"));
    assert_result(note.status(), RM_PENDING);
    assert_ok(or_throw(note.wait()));
    assert_int_equal(or_throw(note).refcount(), 1);
    or_throw(world.manager.acquire_unique<Note>("a.note"))->text.clear();
}

static void each_failure_throws_its_own_class_with_the_message(void **state)
{
    World world(state);
    resmgr::Manager &manager = world.manager;
    std::string message = thrown_by<resmgr::NotFoundError>([&] { or_throw(manager.acquire<Note>("lost.note")); });
    assert_contains(message.c_str(), "lost.note");
    message = thrown_by<resmgr::NameError>([&] { or_throw(manager.acquire<Note>("../up.note")); });
    assert_contains(message.c_str(), "up.note");
    message = thrown_by<resmgr::ExistsError>([&] { or_throw(manager.register_type<Note>()); });
    assert_contains(message.c_str(), "note");
    message =
        thrown_by<resmgr::NotFoundError>([&] { or_throw(manager.mount_dir(scratch_path(world.f->folder, "gone"))); });
    assert_contains(message.c_str(), "gone");
    message = thrown_by<resmgr::StaleError>([&] { or_throw(Ref<Note>().wait()); });
    assert_contains(message.c_str(), "null");
    resmgr::Bank<Note> bank(manager, "bank");
    resmgr::Group<Note> group = bank.create_group("group");
    assert_int_equal(or_throw(group.progress()).total, 0);
    assert_ok(group.destroy());
    thrown_by<resmgr::StaleError>([&] { or_throw(group.progress()); });
    message = thrown_by<resmgr::DeviceLostError>([&] { or_throw(RM_ERR_DEVICE_LOST); });
    assert_string_equal(message.c_str(), "RM_ERR_DEVICE_LOST");
}

static void every_error_is_caught_by_the_base_class_with_its_result(void **)
{
    for (int result = RM_ERR_ARGUMENT; result <= RM_ERR_DEVICE_LOST; result++) {
        rm_result caught = RM_OK;
        try {
            or_throw(static_cast<rm_result>(result));
        } catch (const resmgr::Error &error) {
            caught = error.result();
        }
        assert_int_equal(caught, result);
    }
}

static Note throw_as_the_file_says(Load<Note> &load)
{
    load.emplace("half made");
    if (load.text() == "ours")
        throw resmgr::LimitError("too many %s");
    if (load.text() == "memory")
        throw std::bad_alloc();
    if (load.text() == "standard")
        throw std::out_of_range("row 7 is missing");
    throw 42;
}

static void an_exception_in_a_loader_becomes_a_failed_load(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Note>("throws", throw_as_the_file_says));
    const struct {
        std::string kind;
        rm_result result;
        const char *message;
    } cases[] = {{"ours", RM_ERR_LIMIT, "too many %s"},
                 {"memory", RM_ERR_NO_MEMORY, "memory"},
                 {"standard", RM_ERR_CORRUPT, "row 7 is missing"},
                 {"number", RM_ERR_CORRUPT, "std::exception"}};
    for (const auto &[kind, result, message] : cases) {
        scratch_write_text(world.f->folder, (kind + ".throws").c_str(), kind.c_str());
        Ref<Note> note = world.manager.acquire_async<Note>(kind + ".throws");
        UPDATE_UNTIL(world.manager, note.status() != RM_PENDING);
        assert_result(note.status(), result);
        assert_contains(note.message(), message);
    }
}

struct Upload {
    Counted counted;

    explicit Upload(const Note &note)
    {
        if (note.text == "beta")
            throw resmgr::DeviceLostError("no context");
    }
};

template <> struct resmgr::Resource<Upload> {
    static constexpr const char *name = "upload";
    using Decoded = Note;
};

static void an_exception_in_a_finalize_steps_constructor_fails_the_load(void **state)
{
    World world(state);
    or_throw(world.manager.register_type<Upload>([](Load<Upload> &, const Note &note) { return Upload(note); }));
    or_throw(world.manager.register_loader<Upload>("note", load_note));
    assert_ok(world.manager.acquire<Upload>("a.note").status());
    Ref<Upload> upload = world.manager.acquire<Upload>("b.note");
    assert_result(upload.status(), RM_ERR_DEVICE_LOST);
    assert_contains(upload.message(), "no context");
}

int main()
{
    const CMUnitTest tests[] = {
        WITH_MANAGER(what_succeeds_or_is_pending_passes_through),
        WITH_EACH_MANAGER(each_failure_throws_its_own_class_with_the_message),
        cmocka_unit_test(every_error_is_caught_by_the_base_class_with_its_result),
        WITH_EACH_MANAGER(an_exception_in_a_loader_becomes_a_failed_load),
        WITH_EACH_MANAGER(an_exception_in_a_finalize_steps_constructor_fails_the_load),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
