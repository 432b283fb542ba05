/* XML, manifests, moviepacks and saved preferences: any bytes give an error, or names that stay inside the tree. */
#include "one_file.h"

#include <string.h>

static void check_canonical(const char *name)
{
    char canonical[RM_MAX_NAME + 1];
    FUZZ_CHECK(rm_normalize_name(name, canonical) == RM_OK);
    FUZZ_CHECK(strcmp(name, canonical) == 0);
}

static void check_file(const rm_manifest *manifest, const rm_manifest_file *file)
{
    FUZZ_CHECK(rm_hash_name(file->name) != 0);
    if (*file->path)
        check_canonical(file->path);
    FUZZ_CHECK(!*file->id || rm_manifest_find(manifest, file->id) == file);
    FUZZ_CHECK(rm_manifest_file_of(file->element) == file);
    FUZZ_CHECK(!*file->sha256 || strspn(file->sha256, "0123456789abcdef") == 64);
}

static bool check_need(const rm_need *need, void *user)
{
    (void)user;
    FUZZ_CHECK((need->result == RM_OK) == !*need->message);
    return true;
}

/* Nothing but the input is mounted, so no URL in it is ever opened. */
static void load_with_its_files(rm_manager *rm)
{
    FUZZ_CHECK(rm_register_text(rm));
    load_input(rm, (rm_request){.type = rm_register_manifest(rm)});
    rm_list_needs(rm, "input", check_need, NULL);
}

static bool digest_choice(const rm_preference *choice, void *user)
{
    uint64_t *digest = user;
    check_canonical(choice->name);
    *digest = *digest * 31 + rm_hash_name(choice->name) + 3 * rm_hash_name(choice->target) + strlen(choice->type);
    return true;
}

static uint64_t digest_of_choices(rm_manager *rm)
{
    uint64_t digest = 0;
    FUZZ_CHECK(rm_list_preferences(rm, RM_PREFER_PLAYER, digest_choice, &digest) == RM_OK);
    digest++;
    FUZZ_CHECK(rm_list_preferences(rm, RM_PREFER_MOVIEPACK, digest_choice, &digest) == RM_OK);
    return digest;
}

/* Preferences that were accepted come back the same from their saved file. */
static void check_preferences(rm_manager *rm, const uint8_t *data, size_t size)
{
    if (rm_apply_moviepack(rm, "input") != RM_OK || rm_restore_preferences(rm, fuzz_scratch_file(data, size)) != RM_OK)
        return;
    uint64_t digest = digest_of_choices(rm);
    FUZZ_CHECK(rm_save_preferences(rm, fuzz_scratch_path()) == RM_OK);
    FUZZ_CHECK(rm_restore_preferences(rm, fuzz_scratch_path()) == RM_OK);
    FUZZ_CHECK(digest_of_choices(rm) == digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_xml_desc desc = {.name = size % 2 ? "Ann/maps/pit-1.2.level.xml" : NULL};
    const rm_manifest *manifest = rm_manifest_parse((rm_bytes){data, size}, &desc);
    if (!manifest) {
        FUZZ_CHECK(rm_last_result() > RM_PENDING && strstr(rm_last_message(), "line "));
        return 0;
    }
    char place[RM_MAX_NAME + 1];
    check_canonical(manifest->place);
    FUZZ_CHECK(rm_manifest_place(&manifest->metadata, place) == RM_OK && strcmp(place, manifest->place) == 0);
    for (size_t i = 0; i < manifest->file_count; i++)
        check_file(manifest, &manifest->files[i]);
    double number;
    rm_xml_number(manifest->root, "version", &number);
    rm_manifest_free(manifest);

    rm_manager *rm = manager_with_input(data, size);
    check_preferences(rm, data, size);
    load_with_its_files(rm);
    rm_destroy(rm);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("<?xml version='1.0' encoding='windows-1252'?><!DOCTYPE Resource SYSTEM 'a.dtd' ["
                       "<!ENTITY me 'Ann\x80'><!ATTLIST File optional CDATA 'yes'>]>"
                       "<Resource author='&me;' name='a' version='-1.5e3'><Files>"
                       "<File src='virtual/a(local/virtual/b(../c.png(https://h.invalid/c)))'/></Files>"
                       "<Graphic name='g' uri='http://h.invalid/(g)'/><![CDATA[&]]></Resource>");
    fuzz_add_seed_text("<Resource name='a'><Files><File type='text' src='input'/>"
                       "<File type='manifest' src='virtual/b(input)' optional='true'/></Files></Resource>");
    fuzz_add_seed_text("<?xml version='1.0' encoding='Shift_JIS'?><Resource name='\x95\x5C'/>");
    static const char text[] = "<Resource name='a'/>";
    char wide[2 * sizeof text] = {(char)0xFF, (char)0xFE};
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    fuzz_add_seed(wide, sizeof wide);
}
