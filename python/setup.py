"""Compiles the C library into the extension, so that nothing has to be installed first."""

import re
import shutil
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
OPENSSL_PROBE = "#include <openssl/evp.h>\nconst void *probe(void) { return EVP_chacha20(); }\n"


def library_version() -> str:
    header = (ROOT / "include" / "tcbmap" / "status.h").read_text(encoding="utf-8")
    return str(re.findall(r'#define TCB_VERSION "(.*)"', header)[0])


def library_files(pattern: str) -> list[Path]:
    return sorted([*LIBRARY.rglob(pattern), *(ROOT / "include").rglob(pattern)])


class BuildWithLibrary(build_ext):  # type: ignore[misc]
    def has_openssl(self) -> bool:
        probe = Path(self.build_temp, "openssl_probe.c").resolve()
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text(OPENSSL_PROBE, encoding="utf-8")
        try:
            objects = self.compiler.compile([str(probe)], output_dir=self.build_temp)
            self.compiler.link_shared_object(objects, f"{probe}.so", libraries=["crypto"])
        except (CompileError, LinkError):
            self.warn("OpenSSL was not found, so this build cannot use sealed files")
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
        ext.include_dirs += [str(ROOT / "include"), str(LIBRARY)]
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
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildWithLibrary, "sdist": SdistWithLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
