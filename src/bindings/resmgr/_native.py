"""The C side: the structs and functions of the shared library, under their names in the headers."""

import contextlib
import ctypes
import functools
import os
import sys
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

SOVERSION = 2
RM_MAX_NAME = 1024

STRUCTS: dict[str, Any] = {}


def struct(name: str, /, **fields: Any) -> Any:
    STRUCTS[name] = type(name, (ctypes.Structure,), {"_fields_": list(fields.items())})
    return STRUCTS[name]


def each(kind: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


def visitor(item: Any) -> Any:
    return CFUNCTYPE(c_bool, POINTER(item), c_void_p)


Log = CFUNCTYPE(None, c_int, c_char_p, c_void_p)
Filter = CFUNCTYPE(c_bool, c_char_p, c_void_p)
CatalogProgress = CFUNCTYPE(c_bool, c_uint64, c_uint64, c_void_p)
OnFile = CFUNCTYPE(None, c_char_p, c_int, c_void_p)

rm_handle = struct("rm_handle", bits=c_uint32)
rm_mount = struct("rm_mount", bits=c_uint32)
rm_bytes = struct("rm_bytes", data=c_void_p, size=c_size_t)
rm_allocator = struct("rm_allocator", **each(c_void_p, "alloc free user"))
rm_limits = struct(
    "rm_limits", **each(c_uint64, "file_bytes xml_bytes"),
    **each(c_uint32, "xml_depth image_side archive_entries open_files"), bytes_in_flight=c_size_t,
    image_pixels=c_uint64, bytes_awaiting_finalize=c_size_t,
)  # fmt: skip
rm_config = struct(
    "rm_config", workers=c_uint32, budget=c_size_t, **each(c_uint32, "keep_ms retire_updates"), allocator=rm_allocator,
    log=Log, **each(c_void_p, "on_event wake now_us user"), limits=rm_limits, log_level=c_int,
    log_blocking_loads=c_bool,
)  # fmt: skip
rm_pool = struct("rm_pool", bits=c_uint32)
rm_pool_stats = struct("rm_pool_stats", **each(c_size_t, "bytes peak_bytes budget"), result=c_int)
rm_queue = struct("rm_queue", bits=c_uint32)
rm_type_desc = struct(
    "rm_type_desc", name=c_char_p, base=c_uint32, **each(c_void_p, "finalize dispose"), budget=c_size_t,
    keep_ms=c_uint32, allocator=rm_allocator, **each(c_void_p, "user clone save restore"),
    unique_allocator=rm_allocator, queue=rm_queue,
)  # fmt: skip
rm_transcoder = struct("rm_transcoder", **each(c_void_p, "choose_format transcode user"))
rm_texture_desc = struct("rm_texture_desc", pool=rm_pool, reread_levels=c_bool, transcoder=rm_transcoder)
rm_request = struct(
    "rm_request", type=c_uint32, **each(c_char_p, "name params mimetype subsystem part"), priority=c_int,
    placeholder=rm_handle, **each(c_bool, "async unique"),
)  # fmt: skip
rm_mount_desc = struct(
    "rm_mount_desc", at=c_char_p, priority=c_int, **each(c_bool, "watch map trusted poll writable"),
    **each(c_char_p, "encoding root"),
)  # fmt: skip
rm_entry = struct("rm_entry", name=c_char_p, size=c_uint64, mount=rm_mount)
rm_file_stat = struct(
    "rm_file_stat", size=c_uint64, modified=ctypes.c_int64, stamp=c_uint64, **each(c_bool, "is_folder cooked"),
    mount=rm_mount,
)  # fmt: skip
FolderVisitor = CFUNCTYPE(c_bool, c_char_p, POINTER(rm_file_stat), c_void_p)
rm_text = struct("rm_text", chars=c_void_p, length=c_size_t)
rm_image = struct("rm_image", width=c_uint32, height=c_uint32, format=c_int, pixels=c_void_p, size=c_size_t)
rm_texture = struct(
    "rm_texture", **each(c_uint32, "vk_format width height depth layers faces levels first_level"),
    level=POINTER(rm_bytes), dimensions=c_uint32, **each(c_bool, "is_array bottom_up premultiplied"),
    swizzle=ctypes.c_char * 5,
)  # fmt: skip
rm_texture_format = struct(
    "rm_texture_format", **each(c_uint32, "block_width block_height block_depth block_size"), srgb=c_bool,
    **each(c_uint32, "gl_internal_format gl_format gl_type dxgi_format"),
)  # fmt: skip
rm_sound = struct(
    "rm_sound", **each(c_uint32, "sample_rate channels"), frames=c_uint64, samples=c_void_p,
    **each(c_uint64, "loop_start loop_end"),
)  # fmt: skip
rm_pack_progress = struct(
    "rm_pack_progress", **each(c_size_t, "files total_files"), **each(c_uint64, "bytes total_bytes pack_bytes"),
    **each(c_size_t, "cooked_files shared_files left_out_files reused_files"),
)  # fmt: skip
Progress = visitor(rm_pack_progress)
rm_cook_desc = struct(
    "rm_cook_desc", **each(c_char_p, "rules target cache"), cookers=c_void_p, cooker_count=c_size_t,
    max_cache_bytes=c_uint64,
)  # fmt: skip
rm_pack_desc = struct(
    "rm_pack_desc", folder=c_char_p, files=c_void_p, file_count=c_size_t, order=POINTER(c_char_p), order_count=c_size_t,
    codec=c_int, threads=c_uint32, cooker=c_void_p, cooker_user=c_void_p, filter=Filter, progress=Progress, log=Log,
    user=c_void_p, allocator=rm_allocator, **each(c_bool, "trusted dot_files force"), on_problem=c_void_p,
    cook=rm_cook_desc, on_cooked=c_void_p,
)  # fmt: skip
rm_xml_desc = struct("rm_xml_desc", name=c_char_p, allocator=rm_allocator, limits=rm_limits)
rm_xml_attribute = struct("rm_xml_attribute", name=c_char_p, value=c_char_p)
rm_xml = struct(
    "rm_xml", name=c_char_p, text=c_char_p, attributes=POINTER(rm_xml_attribute), attribute_count=c_size_t,
    **each(c_void_p, "parent first_child next"), line=c_uint32, column=c_uint32,
)  # fmt: skip
rm_metadata = struct("rm_metadata", **each(c_char_p, "author category name version type"))
rm_manifest_file = struct(
    "rm_manifest_file", **each(c_char_p, "id type name path mimetype sha256"), tag=c_int, mode=c_int, optional=c_bool,
    handle=rm_handle, element=c_void_p,
)  # fmt: skip
rm_manifest = struct(
    "rm_manifest", metadata=rm_metadata, place=c_char_p, root=c_void_p, files=POINTER(rm_manifest_file),
    file_count=c_size_t,
)  # fmt: skip
rm_manifest_desc = struct(
    "rm_manifest_desc",
    metadata=rm_metadata,
    files=POINTER(c_char_p),
    file_count=c_size_t,
    sha256=c_bool,
    progress=CatalogProgress,
    user=c_void_p,
)
rm_package_desc = struct("rm_package_desc", dot_files=c_bool, force=c_bool, progress=CatalogProgress, user=c_void_p)
rm_install_desc = struct(
    "rm_install_desc",
    folder=c_char_p,
    force=c_bool,
    on_file=OnFile,
    user=c_void_p,
    progress=CatalogProgress,
    max_bytes=c_uint64,
    trusted=c_bool,
    encoding=c_char_p,
)

# Each function's result, then its arguments.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "rm_version": (c_char_p,),
    "rm_result_name": (c_char_p, c_int),
    "rm_last_result": (c_int,),
    "rm_last_message": (c_char_p,),
    "rm_create": (c_void_p, POINTER(rm_config)),
    "rm_destroy": (c_size_t, c_void_p),
    "rm_set_main_thread": (c_int, c_void_p),
    "rm_collect": (c_size_t, c_void_p),
    **each((rm_mount, c_void_p, c_char_p, POINTER(rm_mount_desc)), "rm_mount_path rm_mount_nested"),
    "rm_stat": (c_int, c_void_p, c_char_p, POINTER(rm_file_stat)),
    "rm_list_folder": (c_int, c_void_p, c_char_p, FolderVisitor, c_void_p),
    "rm_read_file": (c_void_p, c_void_p, c_char_p, POINTER(c_size_t)),
    "rm_free_file": (None, c_void_p, c_void_p),
    "rm_write_file": (c_int, c_void_p, c_char_p, c_char_p, c_size_t),
    "rm_rename_file": (c_int, c_void_p, c_char_p, c_char_p),
    **each((c_int, c_void_p, c_char_p), "rm_remove_file rm_make_folder"),
    "rm_get_user_folder": (c_size_t, c_char_p, c_char_p, c_char_p, c_size_t),
    "rm_stream_open": (c_void_p, c_void_p, c_char_p),
    "rm_stream_create": (c_void_p, c_void_p, c_char_p, c_int),
    **each((c_uint64, c_void_p), "rm_stream_size rm_stream_tell"),
    "rm_stream_seek": (c_int, c_void_p, c_uint64),
    "rm_stream_read": (c_int, c_void_p, c_void_p, c_size_t, POINTER(c_size_t)),
    "rm_stream_write": (c_int, c_void_p, c_char_p, c_size_t),
    **each((c_int, c_void_p), "rm_stream_flush rm_stream_close"),
    "rm_stream_discard": (None, c_void_p),
    "rm_unmount": (c_int, c_void_p, rm_mount),
    "rm_list": (c_int, c_void_p, c_char_p, visitor(rm_entry), c_void_p),
    **each((c_int, c_void_p), "rm_register_builtin_types rm_register_mp3"),
    "rm_find_type": (c_uint32, c_void_p, c_char_p),
    "rm_acquire_ex": (rm_handle, c_void_p, POINTER(rm_request)),
    "rm_release": (c_int, c_void_p, rm_handle),
    "rm_status": (c_int, c_void_p, rm_handle),
    "rm_message": (c_char_p, c_void_p, rm_handle),
    "rm_get": (c_void_p, c_void_p, rm_handle),
    "rm_update": (c_int, c_void_p, c_uint32),
    "rm_register_type": (c_uint32, c_void_p, POINTER(rm_type_desc)),
    "rm_register_texture_loaders": (c_int, c_void_p, c_uint32, POINTER(rm_texture_desc)),
    "rm_pool_create": (rm_pool, c_void_p, c_char_p, c_size_t),
    "rm_pool_find": (rm_pool, c_void_p, c_char_p),
    "rm_pool_set_budget": (c_int, c_void_p, rm_pool, c_size_t),
    "rm_pool_get_stats": (rm_pool_stats, c_void_p, rm_pool),
    "rm_want_detail": (c_int, c_void_p, rm_handle, c_uint32, c_int),
    "rm_detail": (c_uint32, c_void_p, rm_handle),
    "rm_pixel_channels": (c_uint32, c_int),
    "rm_texture_format_of": (rm_texture_format, c_uint32),
    "rm_pixel_size": (c_size_t, c_int),
    "rm_pack_build": (c_int, c_char_p, POINTER(rm_pack_desc), POINTER(rm_pack_progress)),
    "rm_manifest_parse": (POINTER(rm_manifest), rm_bytes, POINTER(rm_xml_desc)),
    "rm_manifest_free": (None, POINTER(rm_manifest)),
    "rm_create_manifest": (c_int, c_void_p, c_char_p, POINTER(rm_manifest_desc), c_char_p),
    "rm_package_ex": (c_int, c_void_p, c_char_p, c_char_p, POINTER(rm_package_desc)),
    **each((c_int, c_void_p, c_char_p, POINTER(rm_install_desc)), "rm_install_file rm_uninstall"),
}


def find_library() -> str:
    if named := os.environ.get("RESMGR_LIBRARY"):
        return named
    package = Path(__file__).resolve().parent
    for name in ("libresmgr.so", "libresmgr.dylib", "libresmgr.dll", "resmgr.dll"):  # a wheel brings its own
        if (package / name).exists():
            return str(package / name)
    installed = package.parents[1]
    if sys.platform == "win32":
        # CMake installs a DLL in bin/, and only MinGW gives it the prefix.
        places = [installed.parent / "bin" / "libresmgr.dll", installed.parent / "bin" / "resmgr.dll"]
    elif sys.platform == "darwin":
        places = [installed / f"libresmgr.{SOVERSION}.dylib"]
    else:
        places = [installed / f"libresmgr.so.{SOVERSION}"]
    return next((str(place) for place in places if place.exists()), places[0].name)


def load(path: str) -> ctypes.CDLL:
    with contextlib.ExitStack() as searched:
        if sys.platform == "win32":
            # Python looks for the modules' DLLs beside ours, but not on the PATH, where package managers put them.
            for folder in filter(os.path.isabs, os.get_exec_path()):
                with contextlib.suppress(OSError):
                    searched.enter_context(os.add_dll_directory(folder))
        return ctypes.CDLL(path)


@functools.cache
def library() -> ctypes.CDLL:
    path = find_library()
    try:
        loaded = load(path)
    except OSError as error:
        raise ImportError(f"{error}; set RESMGR_LIBRARY to the path of libresmgr's shared library") from error
    for name, (result, *arguments) in FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded
