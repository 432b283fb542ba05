/* OGRE's ResourceManager as a peer, with the smallest Resource that it allows. */
#include "caches.hpp"

#include <OgreLogManager.h>
#include <OgreResourceGroupManager.h>
#include <OgreResourceManager.h>

using namespace bench;

namespace
{

struct Plain : Ogre::Resource, Data {
    using Ogre::Resource::Resource;

    void loadImpl() override
    {
    }

    void unloadImpl() override
    {
    }
};

struct Dependent : Plain {
    using Plain::Plain;
    Ogre::ResourcePtr dependency;
};

/* The singletons that a ResourceManager needs before it. */
struct Singletons {
    Ogre::LogManager logs;
    Ogre::Log *silent = logs.createLog("", true, false, true);
    Ogre::ResourceGroupManager groups;
};

class Manager : Singletons, Ogre::ResourceManager
{
public:
    struct Reference : Ogre::ResourcePtr {
        const Data *get() const
        {
            return static_cast<const Plain *>(Ogre::ResourcePtr::get());
        }
    };

    explicit Manager(Kind kind)
    {
        mResourceType = "Data";
        groups._registerResourceManager(mResourceType, this);
        if (kind == Kind::dependent)
            shared = createResource("shared", group);
    }

    ~Manager() override
    {
        groups._unregisterResourceManager(mResourceType);
    }

    void load(const std::string &name, uint32_t number)
    {
        Ogre::ResourcePtr resource = createResource(name, group);
        resource->load();
        static_cast<Data &>(static_cast<Plain &>(*resource)) = data_of(number);
        if (shared)
            static_cast<Dependent &>(*resource).dependency = shared;
    }

    Reference acquire(const std::string &name)
    {
        return {getResourceByName(name, group)};
    }

private:
    Ogre::Resource *createImpl(const Ogre::String &name, Ogre::ResourceHandle handle, const Ogre::String &in_group,
                               bool manual, Ogre::ManualResourceLoader *loader,
                               const Ogre::NameValuePairList *) override
    {
        if (shared)
            return new Dependent(this, name, handle, in_group, manual, loader);
        return new Plain(this, name, handle, in_group, manual, loader);
    }

    const Ogre::String &group = Ogre::ResourceGroupManager::DEFAULT_RESOURCE_GROUP_NAME;
    Ogre::ResourcePtr shared;
};

} // namespace

int main(int argc, char **argv)
{
    return run(argc, argv, "OGRE " BENCH_PEER_VERSION,
               {{"acquire", acquire_by_name<Manager>}, {"bookkeeping", bookkeeping<Manager>}});
}
