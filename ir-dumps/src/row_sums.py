"""Writes python-VERSION.tileirbc for each bytecode version. Run it from ir-dumps/."""

from typing import Any

import cuda.tile as ct
from cuda.tile import compilation


def row_sums(rows: Any, sums: Any) -> None:
    """Each block adds up one row, 64 elements at a time."""
    row = ct.bid(0)
    total = ct.zeros((1, 64), ct.float32)
    for piece in range(ct.cdiv(rows.shape[1], 64)):
        total += ct.load(rows, (row, piece), (1, 64), padding_mode=ct.PaddingMode.ZERO)
    ct.store(sums, (row,), ct.sum(total, 1))


def array(rank: int) -> Any:
    return compilation.ArrayConstraint(
        ct.float32,
        rank,
        index_dtype=ct.int32,
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
    )


# The debug information would otherwise hold an absolute path.
row_sums.__code__ = row_sums.__code__.replace(co_filename="src/row_sums.py")
convention = compilation.CallingConvention.cutile_python_v1()
for version in ("13.1", "13.2", "13.3", "13.4", "13.5"):
    compilation.export_kernel(
        ct.kernel(row_sums),
        [compilation.KernelSignature([array(2), array(1)], convention)],
        f"python-{version}.tileirbc",
        gpu_code="sm_100",
        output_format="tileir_bytecode",
        bytecode_version=version,
    )
