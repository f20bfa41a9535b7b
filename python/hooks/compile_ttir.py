"""For `tileverify confirm`: has Triton compile a dump, and prints how to launch the cubin.

Arguments: TTIR CUBIN ARCHITECTURE WARPS STAGES, where 0 is Triton's default.
"""

import os
import re
import sys
import tempfile
from pathlib import Path


def compile_dump(dump: str, cubin: str, architecture: str, warps: str, stages: str) -> str:
    import triton
    from triton.backends.compiler import GPUTarget

    options = {name: int(value) for name, value in (("num_warps", warps), ("num_stages", stages)) if int(value)}
    kernel = triton.compile(dump, GPUTarget("cuda", int(re.sub(r"\D", "", architecture)), 32), options)
    about = kernel.metadata
    if about.tensordesc_meta:
        raise NotImplementedError("it takes a descriptor that the host makes")
    Path(cubin).write_bytes(kernel.asm["cubin"])
    return f"compiled: {32 * about.num_warps} {about.shared} {about.global_scratch_size} {triton.__version__}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        try:
            print(compile_dump(*sys.argv[1:]))
        except Exception as error:
            sys.exit(f"error: {error}")
