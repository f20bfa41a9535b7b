"""Usage: describe.py INTERFACE BINDING

Writes the two bytecode modules that tileiras packs with count_bits.cu into a .tilelib. The toolkit has no tool for
them. The first declares `count_bits` on tiles, and the second binds it to the function of one lane.
"""

import struct
import sys
from pathlib import Path

LANES = 32
STRINGS = [b"count_bits", b"count_bits_of_lane", b"cuda_tile.preview$access"]
DECLARED, LINKED, ACCESS = range(len(STRINGS))
I32, OPERAND, SIGNATURE = range(3)  # the places in either module's table of types


def varints(*numbers: int) -> bytes:
    return b"".join(bytes([n]) if n < 128 else bytes([128 | n % 128]) + varints(n // 128) for n in numbers)


def integers(*numbers: int) -> bytes:
    """A count, then as many constant expressions."""
    return varints(len(numbers)) + b"".join(varints(0xD1, 2 * number) for number in numbers)


def shape(size: int) -> bytes:
    return varints(1) + struct.pack("<q", size)


def layout(sizes: list[int], strides: list[int]) -> bytes:
    return varints(0xD9) + integers(*sizes) + integers(*strides)


def table(items: list[bytes]) -> bytes:
    offsets = [sum(map(len, items[:count])) for count in range(len(items))]
    return varints(len(items)).ljust(4, b"\xcb") + struct.pack(f"<{len(items)}I", *offsets) + b"".join(items)


def module(operand_type: bytes, results: list[int], function: bytes) -> bytes:
    types = [varints(3), operand_type, varints(0x10, 2, OPERAND, OPERAND, len(results), *results)]
    data = b"\x7fTileIR\0" + bytes([13, 5, 1, 0])
    for section, body in [(2, varints(1) + function), (5, table(types)), (1, table(STRINGS))]:
        data += bytes([128 | section]) + varints(len(body), 8)
        data += b"\xcb" * (-len(data) % 8) + body
    return data + b"\0"


# The first operand is read, and the second is where the result goes.
IN_AND_OUT = varints(2) + b"".join(varints(10, 1, ACCESS, 0xDF, mode) for mode in (0, 1))


def interface() -> bytes:
    tile = varints(0x0D, I32) + shape(LANES)
    return module(tile, [OPERAND], varints(DECLARED, SIGNATURE, 1, 0, 6) + IN_AND_OUT + varints(0, 6, 0))


def binding() -> bytes:
    """A fragment of one register; the tile is LANES calls, each by one thread, of one element."""
    fragment = varints(0xD2, 0xD8) + integers(1) + shape(1) + varints(I32, 0)
    fragment += layout([1], [1]) + layout([LANES, 1, 1], [1, 0, 1]) + varints(0xD1, 2)
    head = varints(LINKED, SIGNATURE, 5, 0, 4, LINKED, DECLARED, SIGNATURE)
    return module(fragment, [], head + IN_AND_OUT + varints(1, 0, 0))


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(interface())
    Path(sys.argv[2]).write_bytes(binding())
