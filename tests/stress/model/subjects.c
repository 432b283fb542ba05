/* What can be asked for: the names of the subjects, and the way back from a resource to its subject. */
#include "model.h"

#include <ctype.h>

const char *const kind_names[KINDS] = {"node", "gpu", "script", "texture", "part"};

/* clang-format off */
#define FILE_WITH_DEFAULT(letter, kind, suffix)                                                                        \
    {kind, letter suffix, "virtual/" letter "(" letter suffix ")", "made/" letter}
#define FILE_WITHOUT_DEFAULT(letter, kind, suffix) {kind, letter suffix, "virtual/" letter, "made/" letter}
/* clang-format on */

static const struct {
    kind kind;
    const char *name, *virtual_name, *made_name;
} files[FILES] = {
    FILE_WITH_DEFAULT("a", NODE, ".node"),       FILE_WITH_DEFAULT("b", GPU, ".gpu"),
    FILE_WITH_DEFAULT("c", SCRIPT, ".script"),   FILE_WITH_DEFAULT("d", TEXTURE, ".texture"),
    FILE_WITHOUT_DEFAULT("e", NODE, ".node"),    FILE_WITH_DEFAULT("f", GPU, ".gpu"),
    FILE_WITH_DEFAULT("g", NODE, ".node"),       FILE_WITH_DEFAULT("h", SCRIPT, ".script"),
    FILE_WITH_DEFAULT("i", TEXTURE, ".texture"), FILE_WITH_DEFAULT("j", GPU, ".gpu"),
    FILE_WITH_DEFAULT("k", NODE, ".node"),       FILE_WITH_DEFAULT("l", NODE, ".node"),
};

bool same_subject(subject a, subject b)
{
    return a.form == b.form && a.file == b.file;
}

kind kind_of(subject s)
{
    return s.form == PIECE ? PART : files[s.file].kind;
}

bool is_alias(subject s)
{
    return s.form == PIECE || s.form == VIRTUAL;
}

bool derives_from(kind derived, kind base)
{
    return derived == base || (derived == SCRIPT && base == NODE);
}

bool has_default(subject virtual_one)
{
    return strchr(name_of(virtual_one), '(') != NULL;
}

const char *file_name(size_t file)
{
    return files[file].name;
}

const char *name_of(subject s)
{
    if (s.form == NAMELESS)
        return "";
    if (s.form == VIRTUAL)
        return files[s.file].virtual_name;
    return s.form == MADE ? files[s.file].made_name : files[s.file].name;
}

rm_request request_for(const game *g, subject s, size_t spelling, char name[NAME_SIZE])
{
    static const char *const detours[] = {"", "/", "x/../", "x\\.\\..\\"};
    snprintf(name, NAME_SIZE, "%s%s", detours[spelling % 4], name_of(s));
    for (char *c = name; spelling / 4 % 2 && *c; c++)
        *c = (char)toupper((unsigned char)*c);
    rm_request request = {.type = g->types[kind_of(s)], .name = name, .part = s.form == PIECE ? "piece" : NULL};
    if (s.form == VARIANT && s.file % 2)
        request.mimetype = "model/variant";
    else if (s.form == VARIANT)
        request.params = spelling % 2 ? "size=2;variant" : "variant;size=2";
    else if (spelling % 3 == 1)
        request.params = "";
    return request;
}

item item_of(const rm_resource_info *info)
{
    const char *slash = strchr(info->name, '/');
    subject s = {PLAIN, (uint8_t)(tolower((unsigned char)(slash ? slash[1] : info->name[0])) - 'a')};
    if (!*info->name)
        s = (subject){NAMELESS, (uint8_t)(info->type - 1)}; /* the first files are of the first types */
    else if (slash)
        s.form = tolower((unsigned char)info->name[0]) == 'v' ? VIRTUAL : MADE;
    else if (info->part)
        s.form = PIECE;
    else if (info->params || info->mimetype)
        s.form = VARIANT;
    EXPECT(s.file < FILES && strcasecmp(info->name, name_of(s)) == 0);
    return (item){info->handle, s, info->unique, info->adopted};
}

static bool identify_if_sought(const rm_resource_info *info, void *user)
{
    item *sought = user;
    if (!rm_handle_equal(info->handle, sought->handle))
        return true;
    *sought = item_of(info);
    return false;
}

item identify(game *g, rm_handle handle)
{
    item sought = {handle, {FORMS}};
    EXPECT_OK(rm_inspect(g->rm, rm_type_of(g->rm, handle), identify_if_sought, &sought));
    EXPECT(sought.subject.form != FORMS);
    return sought;
}
