/* A C++ host: a type of its own, from a lambda, that depends on an image. */
#include "expect.h"

#include <resmgr/resmgr.hpp>

struct Story {
    std::string text;
    resmgr::View<rm_image> picture;
};

RM_DECLARE_RESOURCE(Story, "story");

int main()
{
    resmgr::Manager manager;
    rm_mount_desc own = {};
    own.trusted = true; /* a build with no modules reads PNG with stb_image */
    EXPECT(manager.mount_dir("assets", own).bits);
    EXPECT(manager.register_loader<Story>("txt", [](resmgr::Load<Story> &load) {
        return Story{std::string(load.text()), load.depend<rm_image>("../ui/logo.png")};
    }) == RM_OK);

    resmgr::Ref<Story> story = manager.acquire<Story>("story/intro.txt");
    EXPECT(story.ready() && story->text.find("lantern") != std::string::npos);
    EXPECT(story->picture->width == 192);
    story.reset();
    EXPECT(manager.destroy() == 0);
}
