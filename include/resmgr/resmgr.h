/* libresmgr: the whole public API. Each topic's header stands alone too, and is its reference. */
#ifndef RESMGR_RESMGR_H
#define RESMGR_RESMGR_H

#include <resmgr/allocators.h>
#include <resmgr/archive.h>
#include <resmgr/bank.h>
#include <resmgr/basics.h>
#include <resmgr/cache.h>
#include <resmgr/catalog.h>
#include <resmgr/cook.h>
#include <resmgr/file.h>
#include <resmgr/handle.h>
#include <resmgr/image.h>
#include <resmgr/inspect.h>
#include <resmgr/load.h>
#include <resmgr/log.h>
#include <resmgr/lua.h>
#include <resmgr/manager.h>
#include <resmgr/manifest.h>
#include <resmgr/mount.h>
#include <resmgr/moviepack.h>
#include <resmgr/pack.h>
#include <resmgr/patch.h>
#include <resmgr/pool.h>
#include <resmgr/publish.h>
#include <resmgr/queue.h>
#include <resmgr/reload.h>
#include <resmgr/repository.h>
#include <resmgr/resource.h>
#include <resmgr/serial.h>
#include <resmgr/sound.h>
#include <resmgr/source.h>
#include <resmgr/stream.h>
#include <resmgr/text.h>
#include <resmgr/texture.h>
#include <resmgr/trace.h>
#include <resmgr/track.h>
#include <resmgr/type.h>
#include <resmgr/version.h>
#include <resmgr/virtual.h>
#include <resmgr/xml.h>
#include <resmgr/zip.h>

#endif
