"""A producer of kernels that knows only the assembler and the driver. It runs under `tileverify capture`."""

import ctypes as c
import subprocess
from pathlib import Path

cuda = c.CDLL("libcuda.so.1")


def call(name, *arguments, version=13000, flags=0):
    function = c.c_void_p()
    assert cuda.cuGetProcAddress_v2(name.encode(), c.byref(function), version, c.c_uint64(flags), None) == 0
    assert c.CFUNCTYPE(c.c_int)(function.value)(*arguments) == 0, name


def create(name, *arguments, **options):
    handle = c.c_uint64()
    call(name, c.byref(handle), *arguments, **options)
    return handle


def image(path, assemble=True):
    if assemble:
        subprocess.run(["tileiras", "--gpu-name", "sm_90", path, "-o", path + ".cubin"], check=True)
    return Path(path + ".cubin" * assemble).read_bytes()


def load(path, entry, assemble=True):
    return create("cuModuleGetFunction", create("cuModuleLoadData", image(path, assemble)), entry.encode())


def memory(size):
    return create("cuMemAlloc", c.c_size_t(size))


def write(address, values):
    call("cuMemcpyHtoD", address, (c.c_int * len(values))(*values), c.c_size_t(4 * len(values)))
    return address


def read(address, count):
    values = (c.c_int * count)()
    call("cuMemcpyDtoH", values, address, c.c_size_t(4 * count))
    return list(values)


def array(values):
    """The slots of an array of rank 1."""
    return [write(memory(4 * len(values)), values), len(values), 1]


def parameters(*values):
    values = [c.c_int(value) if isinstance(value, int) else value for value in values]
    slots = (c.c_void_p * len(values))(*map(c.addressof, values))
    slots.values = values
    return slots


def launch(function, blocks, *values, stream=None, **options):
    call("cuLaunchKernel", function, blocks, 1, 1, 1, 1, 1, 0, stream, parameters(*values), None, **options)


class LaunchConfig(c.Structure):
    _fields_ = (("shape", c.c_uint * 7), ("stream", c.c_uint64), ("attributes", c.c_void_p), ("count", c.c_uint))


def launch_dependent(function, blocks, *values, stream=0):
    """The attribute comes second, after one that is ignored."""
    attributes = (c.c_int * 36)(*[0] * 18, 6, 0, 1)
    config = LaunchConfig((blocks, 1, 1, 1, 1, 1, 0), stream, c.addressof(attributes), 2)
    call("cuLaunchKernelEx", c.byref(config), function, parameters(*values), None)


class KernelNode(c.Structure):
    _fields_ = (("function", c.c_uint64), ("shape", c.c_uint * 7), ("parameters", c.c_void_p), ("rest", c.c_char * 24))


class AnyNode(c.Structure):
    _fields_ = (("kind", c.c_int * 4), ("kernel", KernelNode), ("rest", c.c_char * 168))


def node(function, blocks, *values, generic=False):
    slots = parameters(*values)
    made = KernelNode(function, (blocks, 1, 1, 1, 1, 1, 0), c.addressof(slots))
    made = AnyNode(kernel=made) if generic else made
    made.slots = slots
    return c.byref(made)
