"""Lets a tool see how textures share a pool, by running the library's own levels of detail."""

from collections.abc import Mapping
from dataclasses import dataclass

from . import _native as c
from . import _values as values
from ._calls import Call

_NAME = b"rm.python-pool"
_FOREVER = 2**32 - 1
_QUIET_UPDATES = 8  # a move may wait a few updates for the data that it replaces to be freed


@dataclass(frozen=True)
class PoolUse:
    """`levels` has the first mip level of each texture that is in the pool; 0 is the full size."""

    levels: Mapping[str, int]
    bytes: int


def _pooled_type(rm: int) -> tuple[object, int]:
    lib = c.library()
    pool = lib.rm_pool_find(rm, _NAME)
    if not pool.bits:
        pool = lib.rm_pool_create(rm, _NAME, 0)
    kind: int = lib.rm_find_type(rm, _NAME) or lib.rm_register_type(rm, c.rm_type_desc(name=_NAME))
    values.check(pool.bits and kind and lib.rm_register_texture_loaders(rm, kind, c.rm_texture_desc(pool=pool)) == 0)
    return pool, kind


def fit_textures(rm: int, importance: Mapping[str, int], budget: int, call: Call) -> PoolUse:
    lib = c.library()
    pool, kind = _pooled_type(rm)
    values.check(lib.rm_pool_set_budget(rm, pool, values.in_range("budget", budget, 1, 2**63 - 1)) == 0)
    handles = {}
    try:
        for name, weight in importance.items():
            handle = handles[name] = lib.rm_acquire_ex(rm, c.rm_request(type=kind, name=values.encode(name)))
            values.check(handle.bits)
            if status := lib.rm_status(rm, handle):
                raise values.error_of(status, lib.rm_message(rm, handle))
            values.check(lib.rm_want_detail(rm, handle, 0, values.in_range(name, weight, -(2**31), 2**31 - 1)) == 0)
        use, quiet = PoolUse({}, 0), 0
        while quiet < _QUIET_UPDATES and not call.stopping:
            values.check(lib.rm_update(rm, _FOREVER) == 0)
            levels = {name: lib.rm_detail(rm, handle) for name, handle in handles.items()}
            before, use = use, PoolUse(levels, lib.rm_pool_get_stats(rm, pool).bytes)
            quiet = quiet + 1 if use == before else 0
        return use
    finally:
        for handle in handles.values():
            lib.rm_release(rm, handle)
        lib.rm_collect(rm)
