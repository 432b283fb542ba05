/* libresmgr for C++17: header-only, over the C API, which stays usable beside it. It needs neither exceptions nor RTTI.
 *
 *     resmgr::Manager manager;
 *     manager.mount_dir("assets");
 *     resmgr::Ref<rm_image> logo = manager.acquire<rm_image>("ui/logo.png");
 *     if (logo.ready())
 *         draw(logo->pixels, logo->width, logo->height);
 *
 * Each call has the thread rules and the failures of the C call that it names, and only resmgr::or_throw throws.
 * resmgr::detail is private.
 */
#ifndef RESMGR_RESMGR_HPP
#define RESMGR_RESMGR_HPP

#include <resmgr/cpp/bank.hpp>
#include <resmgr/cpp/enlisted.hpp>
#include <resmgr/cpp/error.hpp>
#include <resmgr/cpp/file.hpp>
#include <resmgr/cpp/load.hpp>
#include <resmgr/cpp/manager.hpp>
#include <resmgr/cpp/ref.hpp>
#include <resmgr/cpp/resource.hpp>
#include <resmgr/resmgr.h>

#endif
