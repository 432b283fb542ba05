/* libresmgr: the whole public API. Each topic's header stands alone too, and is its reference.
 * Two more are included by name: resmgr.hpp for C++, and sdl.h for SDL's streams. */
#ifndef RESMGR_RESMGR_H
#define RESMGR_RESMGR_H

/* Start here: the conventions, the manager, and acquiring and releasing */
#include <resmgr/basics.h>
#include <resmgr/handle.h>
#include <resmgr/manager.h>
#include <resmgr/resource.h>
#include <resmgr/version.h>

/* Where files come from */
#include <resmgr/archive.h>
#include <resmgr/file.h>
#include <resmgr/mount.h>
#include <resmgr/pack.h>
#include <resmgr/repository.h>
#include <resmgr/source.h>
#include <resmgr/stream.h>
#include <resmgr/zip.h>

/* The built-in types */
#include <resmgr/image.h>
#include <resmgr/manifest.h>
#include <resmgr/sound.h>
#include <resmgr/text.h>
#include <resmgr/texture.h>
#include <resmgr/xml.h>

/* Types of your own */
#include <resmgr/load.h>
#include <resmgr/queue.h>
#include <resmgr/serial.h>
#include <resmgr/type.h>

/* What stays loaded, and for how long */
#include <resmgr/allocators.h>
#include <resmgr/bank.h>
#include <resmgr/cache.h>
#include <resmgr/pool.h>
#include <resmgr/reload.h>

/* Mods and scripts */
#include <resmgr/catalog.h>
#include <resmgr/lua.h>
#include <resmgr/moviepack.h>
#include <resmgr/virtual.h>

/* Shipping content */
#include <resmgr/cook.h>
#include <resmgr/patch.h>
#include <resmgr/publish.h>

/* Seeing what happens */
#include <resmgr/inspect.h>
#include <resmgr/log.h>
#include <resmgr/trace.h>
#include <resmgr/track.h>

#endif
