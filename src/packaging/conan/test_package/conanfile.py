"""Builds the README's first program against the package, and runs it."""

import io
import os

from conan import ConanFile
from conan.errors import ConanException
from conan.tools.build import can_run
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class FirstProgram(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self) -> None:
        if not can_run(self):
            return
        program = os.path.join(self.build_folder, self.cpp.build.bindir, "first_program")
        checkout = os.path.join(self.source_folder, "..", "..", "..", "..")
        printed = io.StringIO()
        self.run(f'"{program}"', stdout=printed, cwd=checkout, env="conanrun")
        self.output.info(printed.getvalue())
        if "ui/logo.png is 192 x 192" not in printed.getvalue():
            raise ConanException("the first program did not read its image")
