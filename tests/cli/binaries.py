"""Fatbins, ELF files and archives, laid out as nvcc and the linker do."""

import struct

CUBIN, TILE_IR = 2, 128
PLAIN, LZ4, ZSTD = 0, 0x2000, 0x8000
X86_64, CUDA = 62, 190


def pack(code, packing):
    """As one run of literals."""
    if packing == ZSTD:
        return (
            b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(code)) + (len(code) << 3 | 1).to_bytes(3, "little") + code
        )
    more, last = divmod(len(code) - 15, 255)
    return b"\xf0" + b"\xff" * more + bytes([last]) + code if packing == LZ4 else code


def entry(code, kind=TILE_IR, packing=ZSTD, length=None, architecture=90, variant=0):
    packed = pack(code, packing)
    padded = packed + bytes(-len(packed) % 8)
    sizes = (len(packed), packing | variant, length or len(code)) if packing else (0, variant, 0)
    return struct.pack("<HHIQI8xI8xQ8xQ", kind, 0x101, 64, len(padded), sizes[0], architecture, *sizes[1:]) + padded


def fatbin(*entries):
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, sum(map(len, entries))) + b"".join(entries)


def elf(sections, machine=X86_64):
    names = "\0".join(["", *sections, ".shstrtab", ""]).encode()
    body, table = b"", bytes(64)
    for name, contents in (sections | {".shstrtab": names}).items():
        kind, flags = (3, 0) if contents is names else (1, 2)
        table += struct.pack(
            "<IIQ8xQQ24x", names.index(name.encode() + b"\0"), kind, flags, 64 + len(body), len(contents)
        )
        body += contents + bytes(-len(contents) % 8)
    sizes = (64, 0, 0, 64, len(sections) + 2, len(sections) + 1)
    return (
        b"\x7fELF\2\1\1".ljust(16, b"\0")
        + struct.pack("<HHI16xQ4x6H", 1, machine, 1, 64 + len(body), *sizes)
        + body
        + table
    )


def cubin(kernel, is_tile=True):
    return elf({f".text.{kernel}": b"code", ".nv.global": b"___NV_TILE_LAUNCH_META_DATA___" * is_tile}, CUDA)


def archive(**members):
    """Its index has a symbol in the last member."""

    def member(name, contents):
        return (
            f"{name + '/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(contents):<10}`\n".encode()
            + contents
            + b"\n" * (len(contents) % 2)
        )

    parts = [member(f"{name}.o", contents) for name, contents in members.items()]
    index = member("", struct.pack(">II", 1, 8 + 70 + sum(map(len, parts[:-1]))) + b"f\0")
    return b"!<arch>\n" + index + b"".join(parts)
