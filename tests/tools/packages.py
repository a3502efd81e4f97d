"""Runs the real `./dev package` on the build under test, without compiling or touching the project's dist/."""

import shutil
from pathlib import Path

from sandbox import ROOT, SandboxTest


def make_packages(test: SandboxTest) -> Path:
    """Returns the dist/ of a checkout in the test's home."""
    test.need("meson", "readelf")
    build = test.binary.parent
    if not (build / "meson-info").is_dir():
        test.unavailable("GPUSPEC is not in a build directory")
    if "INTERP" in test.run_program("readelf", "--program-headers", test.binary):
        test.unavailable("GPUSPEC is not static")
    checkout = test.home / "a checkout"
    shutil.copytree(ROOT / "packaging", checkout / "packaging")
    for name in ("dev", "meson.build", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "build").mkdir()
    # A copy, since the package's binary is stripped.
    shutil.copy(test.binary, checkout / "build")
    for entry in build.iterdir():
        if entry.name not in (test.binary.name, "stage"):
            (checkout / "build" / entry.name).symlink_to(entry)
    test.stand_in("ninja", "echo no work to do")
    for program in ("c++", "pkg-config"):
        test.stand_in(program, "")
    test.shell("cd ~/'a checkout'; git init -q; git add -A; git commit -qm Release; ./dev package")
    return checkout / "dist"
