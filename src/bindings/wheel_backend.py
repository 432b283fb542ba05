"""The build back end (PEP 517) of the Python package: it builds with CMake, and zips what that installs as a wheel.

Each setting, as in `pip install -C RESMGR_MP3=OFF`, sets a CMake variable. CMAKE_ARGS holds further arguments.
"""

import base64
import hashlib
import io
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r'define RM_VERSION_STRING "(.+)"', (ROOT / "include/resmgr/version.h").read_text("utf-8"))[0]
NAME = f"resmgr-{VERSION}"

METADATA = f"""\
Metadata-Version: 2.1
Name: resmgr
Version: {VERSION}
Summary: Mount, list, decode, cook and pack a game's assets with libresmgr
License: MIT
Requires-Python: >=3.10
Classifier: License :: OSI Approved :: MIT License
Classifier: Topic :: Games/Entertainment
Classifier: Typing :: Typed
"""

VARIABLES = {
    "CMAKE_BUILD_TYPE": "Release",
    "CMAKE_INSTALL_LIBDIR": "lib",
    "CMAKE_INSTALL_DOCDIR": "licenses",
    "CMAKE_INSTALL_RPATH_USE_LINK_PATH": "ON",  # for the libraries of Homebrew, conda and their like
    "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",  # a wheel can't hold symbolic links
    "BUILD_TESTING": "OFF",
    "RESMGR_EXAMPLES": "OFF",
    "RESMGR_LUA": "OFF",
    "RESMGR_FETCH_MISSING": "ON",
}

Settings = dict[str, str] | None


def target_platform() -> tuple[str, dict[str, str]]:
    """The wheel's platform tag, and the CMake variables that make it true."""
    if sys.platform != "darwin":
        return re.sub(r"[-.]", "_", sysconfig.get_platform()), {}
    # Python's own platform may be universal, and older than the libraries that are installed.
    target = os.environ.get("MACOSX_DEPLOYMENT_TARGET") or platform.mac_ver()[0]
    major, minor, *_ = f"{target}.0".split(".")
    oldest = f"{major}.{minor if major == '10' else 0}"
    tag = f"macosx_{oldest.replace('.', '_')}_{platform.machine()}"
    return tag, {"CMAKE_OSX_DEPLOYMENT_TARGET": oldest, "CMAKE_OSX_ARCHITECTURES": platform.machine()}


def cmake(*arguments: str | Path) -> None:
    if subprocess.run(["cmake", *arguments]).returncode != 0:
        raise SystemExit("error: CMake could not build libresmgr. It needs a C11 compiler; the cause is above.")


def install(prefix: Path, variables: dict[str, str]) -> None:
    build = prefix / "build"
    extra = shlex.split(os.environ.get("CMAKE_ARGS", "").replace(os.sep, "/"))
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    config = variables["CMAKE_BUILD_TYPE"]
    cmake("-S", ROOT, "-B", build, *(f"-D{name}={value}" for name, value in variables.items()), *extra)
    cmake("--build", build, "--config", config, "--parallel", jobs)
    cmake("--install", build, "--config", config, "--prefix", prefix, *(["--strip"] if config == "Release" else []))


def wheel_files(prefix: Path) -> dict[str, Path]:
    """The installed files that go into the wheel, by their names there."""
    files = {f"resmgr/{file.name}": file for file in (prefix / "lib/python/resmgr").iterdir()}
    for pattern in ("lib/libresmgr.so", "lib/libresmgr.dylib", "bin/*resmgr.dll"):
        files |= {f"resmgr/{file.name}": file for file in prefix.glob(pattern)}
    for pattern in ("bin/resmgr", "bin/resmgr.exe"):
        files |= {f"{NAME}.data/scripts/{file.name}": file for file in prefix.glob(pattern)}
    for file in filter(Path.is_file, (prefix / "licenses").rglob("*")):  # ours, and those of what was fetched
        files[f"{NAME}.dist-info/{file.relative_to(prefix).as_posix()}"] = file
    return dict(sorted(files.items(), key=lambda item: (".dist-info/" in item[0], item[0])))


def write_wheel(path: Path, contents: dict[str, bytes]) -> None:
    record = ""
    for name, data in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    record_name = f"{NAME}.dist-info/RECORD"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in {**contents, record_name: f"{record}{record_name},,\n".encode()}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if ".data/scripts/" in name else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


# ---- The hooks that pip calls ----


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    """Asks for PyPI's CMake, unless one that runs here is installed."""
    found = shutil.which("cmake")
    said = subprocess.run([found, "--version"], capture_output=True, text=True).stdout if found else ""
    version = [int(number) for number in re.findall(r"\d+", said)[:2]]
    return [] if version >= [3, 21] else ["cmake>=3.21"]


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    folder = Path(metadata_directory, f"{NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(METADATA.encode())
    return folder.name


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    platform_tag, platform_variables = target_platform()
    tag = f"py3-none-{platform_tag}"  # ctypes needs no particular Python
    with tempfile.TemporaryDirectory() as prefix:
        install(Path(prefix), VARIABLES | platform_variables | (config_settings or {}))
        contents = {name: file.read_bytes() for name, file in wheel_files(Path(prefix)).items()}
    about = f"Wheel-Version: 1.0\nGenerator: libresmgr {VERSION}\nRoot-Is-Purelib: false\nTag: {tag}\n"
    contents |= {f"{NAME}.dist-info/METADATA": METADATA.encode(), f"{NAME}.dist-info/WHEEL": about.encode()}
    path = Path(wheel_directory, f"{NAME}-{tag}.whl")
    write_wheel(path, contents)
    return path.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The sources in the checkout's layout, with a pyproject.toml at the top."""
    project = (ROOT / "src/bindings/pyproject.toml").read_text("utf-8").replace('["."]', '["src/bindings"]')
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name in ("CMakeLists.txt", "LICENSE", "include", "src"):
            archive.add(ROOT / name, f"{NAME}/{name}", filter=unless_generated)
        for name, data in (("pyproject.toml", project.encode()), ("PKG-INFO", METADATA.encode())):
            entry = tarfile.TarInfo(f"{NAME}/{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path.name


def unless_generated(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(entry.name).name in ("__pycache__", "build", "dist") else entry
