"""Compiles the C library into the extension, so that nothing has to be installed first."""

import re
import shutil
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist
from setuptools.errors import CompileError, LinkError

HERE = Path(__file__).resolve().parent
# An sdist carries its own copy of the library; a checkout has it one folder up.
ROOT = HERE if (HERE / "include" / "tcbmap.h").exists() else HERE.parent
LIBRARY = ROOT / "lib"
CRYPTO = LIBRARY / "crypto"
INCLUDES = [str(ROOT / "include"), str(LIBRARY)]
# Free-threaded builds have no stable ABI.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


def library_version() -> str:
    header = (ROOT / "include" / "tcbmap" / "status.h").read_text(encoding="utf-8")
    return str(re.findall(r'#define TCB_VERSION "(.*)"', header)[0])


def library_files(pattern: str) -> list[Path]:
    return sorted([*LIBRARY.rglob(pattern), *(ROOT / "include").rglob(pattern)])


class BuildWithLibrary(build_ext):  # type: ignore[misc]
    def has_openssl(self) -> bool:
        """Whether the code that needs OpenSSL builds, which it does not before version 3."""
        probe = str(Path(self.build_temp, "openssl_probe.so"))
        try:
            objects = self.compiler.compile(
                [str(CRYPTO / "openssl.c")], self.build_temp, include_dirs=INCLUDES
            )
            self.compiler.link_shared_object(objects, probe, libraries=["crypto"])
        except (CompileError, LinkError):
            self.warn("OpenSSL 3 was not found, so this build cannot use sealed files")
            return False
        return True

    def build_extension(self, ext: Extension) -> None:
        sources = library_files("*.c")
        if self.has_openssl():
            ext.libraries.append("crypto")
            ext.define_macros.append(("HAVE_OPENSSL", "1"))
        else:
            sources = [source for source in sources if CRYPTO not in source.parents]
        ext.sources += map(str, sources)
        ext.depends += [str(header) for header in library_files("*.h")]
        ext.include_dirs += INCLUDES
        super().build_extension(ext)


class SdistWithLibrary(sdist):  # type: ignore[misc]
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        for source in library_files("*.[ch]"):
            copy = Path(base_dir, source.relative_to(ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)  # it may be a hard link to `source`
            shutil.copyfile(source, copy)


setup(
    version=library_version(),
    license="MIT",
    ext_modules=[
        Extension(
            "tcbmap._native",
            sources=sorted(f"native/{c.name}" for c in HERE.glob("native/*.c")),
            depends=["native/native.h"],
            define_macros=[("TCB_API", ""), ("_DEFAULT_SOURCE", "1"), ("_FILE_OFFSET_BITS", "64")],
            extra_compile_args=["-std=c11", "-fvisibility=hidden"],
            py_limited_api=STABLE_ABI,
        )
    ],
    cmdclass={"build_ext": BuildWithLibrary, "sdist": SdistWithLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp310"}} if STABLE_ABI else {},
)
