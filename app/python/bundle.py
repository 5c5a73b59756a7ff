"""Puts the library and the command into the Python package, with private copies of all that they link.

    bundle.py PACKAGE LIBRARY COMMAND

A process may hold other builds of the same libraries, from onnx, onnxruntime or torch, and an older C++ runtime. So
each copy gets a name of its own, and shares no symbol with those.
"""

import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

PART_OF_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so")
# A symbol binds only to a definition of its own version. The new names have the same lengths.
PRIVATE_VERSIONS = {b"GLIBCXX_": b"EQUANTX_", b"CXXABI_": b"EQUABI_", b"GOMP_": b"GEMP_", b"OMP_": b"EMP_"}
DYNAMIC_SYMBOLS, VERSIONS_DEFINED, VERSIONS_NEEDED = 11, 0x6FFFFFFD, 0x6FFFFFFE
UNIQUE, WEAK = 10, 2


def linked_by(file: Path) -> dict[str, Path]:
    rows = re.findall(r"^\s*(\S+) => (/.+) \(0x", subprocess.check_output(["ldd", file], text=True), re.MULTILINE)
    return {name: Path(path).resolve() for name, path in rows if not PART_OF_GLIBC.match(name)}


def private_name(name: str) -> str:
    return name.replace(".so", "-equant.so", 1)


def elf_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


def field(image: bytearray, offset: int, layout: str = "<I") -> int:
    return int(struct.unpack_from(layout, image, offset)[0])


def chain(image: bytearray, offset: int, link: int) -> list[int]:
    """The places of records that each hold, at `link`, the distance to the next."""
    places = [offset]
    while step := field(image, places[-1] + link):
        places.append(places[-1] + step)
    return places


def isolate(file: Path) -> None:
    image = bytearray(file.read_bytes())
    table, count = field(image, 0x28, "<Q"), field(image, 0x3C, "<H")
    sections = [struct.unpack_from("<4xI16xQQI", image, table + 64 * index) for index in range(count)]
    versions = []  # where each one's hash and name stand
    for kind, start, size, strings in sections:
        names = sections[strings][1]
        if kind == DYNAMIC_SYMBOLS:
            # A unique symbol is one for the whole process, whatever its version.
            for info in range(start + 4, start + size, 24):
                if image[info] >> 4 == UNIQUE:
                    image[info] = WEAK << 4 | image[info] & 15
        elif kind == VERSIONS_DEFINED:
            versions += [(at + 8, names + field(image, at + field(image, at + 12))) for at in chain(image, start, 16)]
        elif kind == VERSIONS_NEEDED:
            for library in chain(image, start, 12):
                needs = chain(image, library + field(image, library + 8), 12)
                versions += [(at, names + field(image, at + 8)) for at in needs]
    # The linker stores OMP_1.0 as the tail of GOMP_1.0, so all names are changed before any is hashed.
    for _, name in versions:
        for old, new in PRIVATE_VERSIONS.items():
            if image.startswith(old, name):
                image[name : name + len(old)] = new
    for place, name in versions:
        struct.pack_into("<I", image, place, elf_hash(bytes(image[name : image.index(0, name)])))
    file.write_bytes(image)


def copy_debian_licences(libraries: list[Path], folder: Path) -> None:
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{file.name}" for file in libraries if file.is_relative_to("/usr/lib")]
    owners = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True, check=False).stdout
    for package in {line.split(":")[0] for line in owners.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            (folder / package).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(notice, folder / package / "copyright")


def main(package: Path, library: Path, command: Path) -> None:
    needed = linked_by(command) | linked_by(library)
    copies = {package / "lib" / private_name(name): file for name, file in needed.items()}
    copies |= {package / "lib" / library.name: library, package / "bin" / command.name: command}
    renaming = [word for name in needed for word in ("--replace-needed", name, private_name(name))]
    for folder in ("lib", "bin"):
        shutil.rmtree(package / folder, ignore_errors=True)
        (package / folder).mkdir(parents=True)
    for copy, source in copies.items():
        shutil.copyfile(source, copy)
        copy.chmod(0o755)
        subprocess.run(["strip", "--strip-unneeded", copy], check=True)
        isolate(copy)
        own_name = [] if source == command else ["--set-soname", copy.name]
        # Older releases of patchelf can spoil a file when given several kinds of change at once.
        for change in filter(None, (renaming, own_name, ["--force-rpath", "--set-rpath", "$ORIGIN/../lib"])):
            subprocess.run(["patchelf", *change, copy], check=True)
    copy_debian_licences(list(needed.values()), package / "licences")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
