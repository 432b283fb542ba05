/* Faults while reading XML: manifests, moviepacks, preferences and the catalog, and from Lua. */
#include "stage.h"

#define PIT "Ann/pit-1.xml"
#define HUM "Bob/hum-1.xml"
#define NEON "Ann/neon-1.xml"

#if RMI_HAS_SHA256
#define SHA256_OF_ABC " sha256='ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'"
#else
#define SHA256_OF_ABC ""
#endif

static void write_manifests(stage *s)
{
    scratch_write_text(s->disk, "maps/" PIT,
                       "<!DOCTYPE Resource [<!ENTITY who 'Ann'>]>"
                       "<Resource author='&who;' category='' name='pit' version='1'><Files>"
                       "<File id='floor' src='./floor.txt'" SHA256_OF_ABC "/>"
                       "<File id='sign' type='text' src='virtual/sign(Ann/floor.txt)' load='lazy'/>"
                       "<File id='hum' type='manifest' src='" HUM
                       "'/></Files><Wall height='2'>stone</Wall></Resource>");
    scratch_write_text(s->disk, "maps/" HUM,
                       "<Resource author='Bob' category='' name='hum' version='1'><Files><File src='./hum.txt'/>"
                       "</Files></Resource>");
    scratch_write_text(s->disk, "maps/" NEON,
                       "<Resource author='Ann' category='' name='neon' version='1'><Moviepack>"
                       "<Prefer virtual='sign' type='text'><File src='./neon.txt'/></Prefer></Moviepack></Resource>");
    scratch_write_text(s->disk, "maps/Ann/floor.txt", "abc");
    scratch_write_text(s->disk, "maps/Ann/neon.txt", "neon");
    scratch_write_text(s->disk, "maps/Bob/hum.txt", "hum");
}

static void a_manifest_is_loaded_with_its_files(stage *s)
{
    open_manager(s, "maps");
    let_faults_in(s);
    MAKE(s, rm_register_manifest(s->rm));
    const rm_manifest *pit = rm_get(s->rm, must_load(s, "manifest", PIT));
    assert_string_equal(pit->metadata.author, "Ann");
    assert_string_equal(rm_xml_child(pit->root, "Wall")->text, "stone");
    assert_string_equal(text_of(s, rm_manifest_handle(pit, "floor")), "abc");
    const rm_manifest *hum = rm_get(s->rm, rm_manifest_handle(pit, "hum"));
    assert_string_equal(text_of(s, hum->files[0].handle), "hum");

    rm_handle sign = {0};
    STEP(s, settle(s, sign = rm_manifest_acquire(s->rm, pit, "sign")));
    assert_string_equal(text_of(s, stage_hold(s, sign)), "abc");
    rm_stream *floor = NULL;
    MAKE(s, floor = rm_manifest_open(s->rm, pit, "floor"));
    rm_stream_close(floor);
}

static void choices_switch_a_virtual_resource(stage *s)
{
    open_manager(s, "maps");
    rm_handle sign = must_load(s, "text", "virtual/sign(Ann/floor.txt)");
    let_faults_in(s);
    STEP(s, rm_apply_moviepack(s->rm, NEON));
    await_text(s, sign, "neon");
    STEP(s, rm_set_virtual(s->rm, rm_type_of(s->rm, sign), "sign", "Bob/hum.txt"));
    await_text(s, sign, "hum");
}

static bool add_target(const rm_preference *choice, void *names)
{
    return add_name(names, choice->target);
}

static void preferences_are_restored(stage *s)
{
    open_manager(s, NULL);
    let_faults_in(s);
    name_list names = {""};
    AFTER_EACH_FAILURE(s, rm_restore_preferences(s->rm, PROJECT_ROOT "/tests/formats/preferences-1.xml"))
    {
        assert_ok(rm_list_preferences(s->rm, RM_PREFER_PLAYER, add_target, &names));
        assert_string_equal(names.chars, "");
    }
    STEP(s, rm_list_preferences(s->rm, RM_PREFER_MOVIEPACK, add_target, &names));
    assert_string_equal(names.chars, "Bob/hum-1.song.xml Ann/maps/hint.txt ");
}

static bool add_path(const rm_catalog_entry *entry, void *names)
{
    return add_name(names, entry->path);
}

/* A manifest that can't be read is left out, with a warning. */
static rm_result list_catalog(stage *s, name_list *names)
{
    *names = (name_list){""};
    rm_result result = rm_list_catalog(s->rm, &(rm_catalog_query){.author = "ann"}, add_path, names);
    return result == RM_OK ? take_warning(s, "left out of the catalog") : result;
}

static void the_catalog_is_listed(stage *s)
{
    open_manager(s, "maps");
    let_faults_in(s);
    name_list names;
    STEP(s, list_catalog(s, &names));
    assert_string_equal(names.chars, NEON " " PIT " ");
}

typedef struct need_list {
    name_list names;
    rm_result result;
} need_list;

static bool add_need(const rm_need *need, void *user)
{
    need_list *list = user;
    list->result = need->result;
    add_name(&list->names, need->result == RM_OK ? need->path : need->message);
    return need->result == RM_OK;
}

static rm_result list_needs(stage *s, need_list *list)
{
    *list = (need_list){{""}};
    rm_result result = rm_list_needs(s->rm, PIT, add_need, list);
    return result == RM_OK && list->result != RM_OK ? rm_fail(list->result, "%s", list->names.chars) : result;
}

static void needs_are_listed(stage *s)
{
    open_manager(s, "maps");
    let_faults_in(s);
    need_list list;
    STEP(s, list_needs(s, &list));
    assert_string_equal(list.names.chars, PIT " " HUM " Bob/hum.txt Ann/floor.txt ");
}

#if RMI_HAS_LUA
#include <lauxlib.h>
#include <lualib.h>

/* ---- Lua. test_lua.c makes the state's own memory fail. ---- */

/* A script raises the failures that calls return to it. */
static rm_result run_script(stage *s, lua_State *L, const char *script)
{
    if (luaL_dostring(L, script) == LUA_OK)
        return RM_OK;
    rm_result result = rm_fail(s->fault.kind == NO_MEMORY ? RM_ERR_NO_MEMORY : RM_ERR_IO, "%s", lua_tostring(L, -1));
    lua_settop(L, 0);
    return result;
}

static void a_script_defines_a_type_and_loads_it(stage *s)
{
    open_manager(s, "maps");
    lua_State *L = luaL_newstate();
    luaL_requiref(L, LUA_GNAME, luaopen_base, 0);
    let_faults_in(s);
    STEP(s, rm_lua_push(L, s->rm));
    lua_setglobal(L, "rm");
    STEP(s, run_script(s, L, "assert(rm:register_type{name = 'song'})"));
    STEP(s, run_script(s, L,
                       "assert(rm:register_loader{type = 'song', load = function(load)\n"
                       "    local words, message, code = load:read('./hum.txt')\n"
                       "    if not words then return nil, message, code end\n"
                       "    local root, message, code = load:xml()\n"
                       "    if not root then return nil, message, code end\n"
                       "    return root:get('author') .. words end})"));
    STEP(s, run_script(s, L,
                       "local song <close> = assert(rm:acquire('song', '" HUM "'))\n"
                       "assert(assert(song:get()) == 'Bobhum')"));
    STEP(s, run_script(s, L, "assert(#assert(rm:list('Bob/*')) == 2)"));
    STEP(s, run_script(s, L, "assert(rm:register_loader{type = 'text', load = function() return 'sung' end})"));
    assert_string_equal(text_of(s, must_load(s, "text", HUM)), "sung");
    STEP(s, rm_lua_detach(L, s->rm));
    lua_close(L);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHAPTER(write_manifests, a_manifest_is_loaded_with_its_files),
        CHAPTER(write_manifests, choices_switch_a_virtual_resource),
        CHAPTER(NULL, preferences_are_restored),
        CHAPTER(write_manifests, the_catalog_is_listed),
        CHAPTER(write_manifests, needs_are_listed),
#if RMI_HAS_LUA
        CHAPTER(write_manifests, a_script_defines_a_type_and_loads_it),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
