/* The C++ header's files and streams. */
#include "cpp_fixture.hpp"

#include <stdexcept>
#include <string>

using resmgr::Stream;

static fixture *writable(void **state)
{
    auto *f = static_cast<fixture *>(*state);
    rm_mount_desc desc{};
    desc.writable = true;
    fixture_restart(f, nullptr, &desc);
    assert_ok(resmgr::write_file(f->rm, "saves/1", "old"));
    return f;
}

static void a_file_is_read_whole_and_freed(void **state)
{
    fixture *f = writable(state);
    resmgr::File file(f->rm, std::string("saves/1"));
    resmgr::File moved = std::move(file);
    assert_true(moved.text() == "old");
    assert_true(!resmgr::File(f->rm, "none"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_int_equal(resmgr::stat(f->rm, "saves/1").value_or(rm_file_stat{}).size, 3);
    assert_false(resmgr::stat(f->rm, "none").has_value());
}

static void only_close_commits_a_stream(void **state)
{
    fixture *f = writable(state);
    assert_ok(Stream::create(f->rm, "saves/1").write("half"));
    assert_file_is(f->folder, "saves/1", "old");

    Stream save = resmgr::or_throw(Stream::create(f->rm, "saves/1"));
    assert_ok(save.write("level ?"));
    assert_ok(save.seek(6));
    assert_ok(save.write("3"));
    assert_ok(save.flush());
    assert_ok(save.close());
    Stream again = Stream::open(f->rm, "saves/1");
    char text[16] = "";
    size_t got;
    assert_ok(again.read(text, sizeof text, got));
    assert_string_equal(text, "level 3");
    assert_true(again.tell() == 7 && again.size() == 7);
    assert_result(Stream::create(f->rm, "what?").close(), RM_ERR_ARGUMENT);
}

static void a_listing_stops_on_false_and_passes_an_exception_on(void **state)
{
    fixture *f = writable(state);
    assert_ok(resmgr::write_file(f->rm, "saves/2", "new"));
    std::string seen;
    assert_ok(resmgr::list_folder(f->rm, "saves", [&](const char *child, const rm_file_stat &) { seen += child; }));
    assert_ok(resmgr::list_folder(f->rm, "saves", [&](const char *child, auto &) { return (seen += child).empty(); }));
    try {
        resmgr::list_folder(f->rm, "saves", [](const char *child, auto &) { throw std::runtime_error(child); });
    } catch (const std::runtime_error &error) {
        seen += error.what();
    }
    assert_string_equal(seen.c_str(), "1211");
}

int main()
{
    const CMUnitTest tests[] = {
        WITH_MANAGER(a_file_is_read_whole_and_freed),
        WITH_MANAGER(only_close_commits_a_stream),
        WITH_MANAGER(a_listing_stops_on_false_and_passes_an_exception_on),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
