"""The CUDA driver, and memory in which a kernel may stray without harm."""

import ctypes as c
import time

import numpy as np

PAGE = 2 << 20
RESERVED = 1 << 46
NOT_READY = 600


class Refused(Exception):
    """The driver would not start the launch."""


class Fault(Exception):
    """This process can use the GPU no more."""


class Gpu:
    """All memory lies in one reserved range, at byte offsets from `base`. A page is mapped when it is first written,
    so guard bands can lie terabytes apart, and what strays beyond them faults inside the range."""

    def __init__(self):
        self.cuda = c.CDLL("libcuda.so.1")
        context, start = c.c_void_p(), c.c_uint64()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", c.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.size = RESERVED
        while self.cuda.cuMemAddressReserve(c.byref(start), *map(c.c_uint64, (self.size, PAGE, 0, 0))):
            self.size //= 2
            assert self.size > 1 << 36
        self.base = start.value + self.size // 2
        self.pages, self.modules, self.function = set(), {}, None
        self.scratch = self.write(-(1 << 30), np.zeros(32, np.int32))

    def error(self, status):
        name = c.c_char_p()
        self.cuda.cuGetErrorName(status, c.byref(name))
        return name.value.decode().removeprefix("CUDA_ERROR_").lower()

    def call(self, name, *arguments):
        if status := getattr(self.cuda, name)(*arguments):
            raise RuntimeError(f"{name}: {self.error(status)}")

    def select(self, cubin, entry):
        if cubin not in self.modules:
            self.modules[cubin] = c.c_void_p()
            self.call("cuModuleLoadData", c.byref(self.modules[cubin]), cubin.read_bytes())
        self.function = c.c_void_p()
        self.call("cuModuleGetFunction", c.byref(self.function), self.modules[cubin], entry.encode())

    def map(self, page):
        assert -self.size // 2 <= page * PAGE < self.size // 2, "outside the reserved range"
        pinned_on_device, read_write_on_device = (c.c_int * 8)(1, 0, 1), (c.c_int * 3)(1, 0, 3)
        handle, address, size, zero = map(c.c_uint64, (0, self.base + page * PAGE, PAGE, 0))
        self.call("cuMemCreate", c.byref(handle), size, pinned_on_device, zero)
        self.call("cuMemMap", address, size, zero, handle, zero)
        self.call("cuMemSetAccess", address, size, read_write_on_device, c.c_uint64(1))
        self.pages.add(page)

    def write(self, offset, array):
        """Returns the address."""
        array = np.ascontiguousarray(array)
        for page in set(range(offset // PAGE, (offset + array.nbytes - 1) // PAGE + 1)) - self.pages:
            self.map(page)
        self.call("cuMemcpyHtoD_v2", *map(c.c_uint64, (self.base + offset, array.ctypes.data, array.nbytes)))
        return self.base + offset

    def read(self, offset, shape, dtype=np.int32):
        array = np.empty(shape, dtype)
        self.call("cuMemcpyDtoH_v2", *map(c.c_uint64, (array.ctypes.data, self.base + offset, array.nbytes)))
        return array

    def launch(self, grid, *arguments):
        slots = [c.c_uint64(int(argument) % 2**64) for argument in (self.scratch, *arguments)]
        pointers = (c.c_void_p * len(slots))(*map(c.addressof, slots))
        sizes = map(c.c_uint, (*grid, 1, 1)[:3])
        if status := self.cuda.cuLaunchKernel(self.function, *sizes, 1, 1, 1, 0, None, pointers, None):
            raise Refused(self.error(status))
        deadline = time.monotonic() + 20
        while (status := self.cuda.cuStreamQuery(None)) == NOT_READY:
            if time.monotonic() > deadline:
                raise Fault("timeout")
        if status:
            raise Fault(self.error(status))
