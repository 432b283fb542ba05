"""The Conan 2 recipe of libresmgr. `conan create` on this folder packages the checkout that it lies in."""

import os
import re

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.apple import fix_apple_shared_install_name, is_apple_os
from conan.tools.build import cross_building
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load, rm, rmdir, save
from conan.tools.microsoft import is_msvc

required_conan_version = ">=2.0"

DEFLATE = "libdeflate/[>=1.14 <2]"
OGG = "ogg/[>=1.3.5 <2]"
# Each module, with the packages of ConanCenter that it needs. The option with_zip sets RESMGR_ZIP.
MODULES = {
    "zip": (DEFLATE, "zlib/[>=1.2.11 <2]"),
    "bzip2": ("bzip2/[>=1.0.8 <2]",),
    "lzma": ("xz_utils/[>=5.4 <6]",),
    "pack": ("lz4/[>=1.9.4 <2]", "zstd/[>=1.5 <2]"),
    "fast_png": (DEFLATE,),
    "jpeg": ("libjpeg-turbo/[>=2.1 <4]",),
    "webp": ("libwebp/[>=1.2 <2]",),
    "gif": ("giflib/[>=5.2 <6]",),
    "vorbis": (OGG, "vorbis/[>=1.3.7 <2]"),
    "opus": (OGG, "opus/[>=1.3 <2]"),
    "flac": (OGG, "flac/[>=1.3 <2]"),
    "mp3": ("mpg123/[>=1.27 <2]",),
    "xml": ("expat/[>=2.4 <3]",),
    "unicode": ("utf8proc/[>=2.6 <3]",),
    "sha256": ("mbedtls/[>=2.28 <4]",),
    "downloads": ("libcurl/[>=7.88 <9]",),
    "lua": ("lua/[~5.4]",),
}
# What the option `modules` leaves off: a library under the LGPL, a network stack and a script engine.
ON_REQUEST = ("mp3", "downloads", "lua")
# The module that each of these can't do without.
NEEDS = {"bzip2": "zip", "lzma": "zip", "downloads": "sha256"}


class Resmgr(ConanFile):
    name = "resmgr"
    description = "A resource manager for game engines"
    license = "MIT"
    topics = ("gamedev", "assets", "resources", "hot-reload")
    package_type = "library"
    settings = "os", "arch", "compiler", "build_type"
    options = {name: [True, False] for name in ("shared", "tool", "modules", *(f"with_{name}" for name in MODULES))}
    default_options = {"shared": False, "modules": False}  # configure() gives the others theirs

    @property
    def _checkout(self) -> str:
        return os.path.join(self.recipe_folder, "..", "..", "..")

    @property
    def _modules_on(self) -> list[str]:
        return [name for name in MODULES if self.options.get_safe(f"with_{name}")]

    def set_version(self) -> None:
        header = load(self, os.path.join(self._checkout, "include", "resmgr", "version.h"))
        self.version = re.findall(r'define RM_VERSION_STRING "(.+)"', header)[0]

    def export_sources(self) -> None:
        for name in ("CMakeLists.txt", "LICENSE", "include/*", "src/*"):
            left_out = ("build*", ".*", "tests", "examples", "src/packaging", "src/bindings/dist", "*/__pycache__")
            copy(self, name, self._checkout, self.export_sources_folder, excludes=left_out)

    def configure(self) -> None:
        self.settings.rm_safe("compiler.cppstd")
        self.settings.rm_safe("compiler.libcxx")
        if self.options.tool.value is None:
            self.options.tool = not cross_building(self, skip_x64_x86=True)
        for name in reversed(MODULES):  # so that a module is settled before the one that it needs
            if self.options.get_safe(f"with_{name}").value is None:
                needed = any(NEEDS.get(other) == name for other in self._modules_on)
                refused = name in NEEDS and self.options.get_safe(f"with_{NEEDS[name]}").value == "False"
                usual = bool(self.options.modules) and name not in ON_REQUEST and not refused
                setattr(self.options, f"with_{name}", needed or usual)

    def requirements(self) -> None:
        for package in dict.fromkeys(package for name in self._modules_on for package in MODULES[name]):
            self.requires(package)

    def validate(self) -> None:
        for name in self._modules_on:
            if name in NEEDS and NEEDS[name] not in self._modules_on:
                raise ConanInvalidConfiguration(f"with_{name} needs with_{NEEDS[name]}")
        if self.options.shared and self.settings.os == "Emscripten":
            raise ConanInvalidConfiguration("there is no shared library for the web")

    def package_id(self) -> None:
        del self.info.options.modules  # it only sets the others

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        switches = {f"RESMGR_{name.upper()}": name in self._modules_on for name in MODULES}
        switches |= {"RESMGR_SHARED": bool(self.options.shared), "RESMGR_TOOL": bool(self.options.tool)}
        toolchain.cache_variables.update(switches, RESMGR_EXAMPLES=False, BUILD_TESTING=False)
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        # Conan writes its own files for CMake and pkg-config, and the Python module has its wheel.
        for folder in ("share", "lib/cmake", "lib/pkgconfig", "lib/python"):
            rmdir(self, os.path.join(self.package_folder, folder))
        for name in ("*resmgr_static.*", *(("libresmgr.a", "resmgr.lib") if self.options.shared else ())):
            rm(self, name, os.path.join(self.package_folder, "lib"))
        add_pack = load(self, os.path.join(self.source_folder, "src", "cmake", "AddPack.cmake"))
        add_pack += 'set_property(GLOBAL PROPERTY RESMGR_INSTALLED_PROGRAMS "${CMAKE_CURRENT_LIST_DIR}/../../bin")\n'
        save(self, os.path.join(self.package_folder, "lib", "cmake", "AddPack.cmake"), add_pack)
        fix_apple_shared_install_name(self)

    def package_info(self) -> None:
        self.cpp_info.libs = ["resmgr_import" if self.options.shared and is_msvc(self) else "resmgr"]
        self.cpp_info.set_property("cmake_build_modules", [os.path.join("lib", "cmake", "AddPack.cmake")])
        if self.settings.os in ("Linux", "FreeBSD"):
            self.cpp_info.system_libs = ["pthread", "m"]
        elif self.settings.os == "Android":
            self.cpp_info.system_libs = ["m"]
        elif is_apple_os(self):
            self.cpp_info.system_libs = ["iconv"]
