"""Puts what `make install` gives in the wheel, with the libraries that the program needs."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY_FOLDER = "lib/tileverify"  # where the Makefile has the program look
LIBRARIES = re.compile(r"^\s*(lib(?:z3|yaml|jansson|md|utf8proc|elf|zstd|lz4)\S*) => (/.*) \(0x", re.MULTILINE)


def copy_libraries(program: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    needed = subprocess.run(["ldd", program], check=True, capture_output=True, text=True).stdout
    for name, path in LIBRARIES.findall(needed):
        shutil.copyfile(path, folder / name)
        package = name.replace(".so.", "-")
        for debian_name in (package, package.replace("-", "")):
            if (licence := Path("/usr/share/doc", debian_name, "copyright")).exists():
                shutil.copyfile(licence, folder / f"{package}.copyright")


class ProgramHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        prefix = Path(self.root, "build/wheel")
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run(["make", "install", "PREFIX=build/wheel", "DESTDIR="], cwd=self.root, check=True)
        copy_libraries(prefix / "bin/tileverify", prefix / LIBRARY_FOLDER)
        build_data.update(
            pure_python=False,
            tag="py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform()),
            shared_scripts={str(program): program.name for program in (prefix / "bin").iterdir()},
            shared_data={str(prefix / folder): folder for folder in ("lib", "share")},
        )
