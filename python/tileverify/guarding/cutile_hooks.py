"""Stands between cuTile Python and the driver, whose functions cuTile looks up once, at its first use of a GPU."""

import collections
import ctypes
import functools
import importlib
import sys
import threading
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from tileverify_hooks.specialisation import describe

from tileverify.guarding import native, policy
from tileverify.guarding.checker import Message
from tileverify.guarding.errors import GuardError

LOADER = "cuda.tile._load_libcuda"
NOT_PERMITTED = 800
REFUSE, PASS_ONCE, PASS_FROM_NOW = range(3)  # a GuardAnswer of shims/guard/cutile.c
MOST_UPLOADS, IMAGE_HEADER = 64, 64

Kernels = dict[str, policy.Kernel]  # by entry


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.compiled: tuple[bytes, Kernels] | None = None  # an image that is about to be loaded
        self.uploads: collections.deque[list[object]] = collections.deque(maxlen=MOST_UPLOADS)  # lists' descriptions
        self.refusal: BaseException | None = None
        self.message = ctypes.create_string_buffer(0)


class KernelNode(ctypes.Structure):
    _fields_ = (
        ("function", c_void_p),
        ("sizes", c_uint * 7),
        ("parameters", POINTER(c_void_p)),
        ("extra", c_void_p),
        ("kernel", c_void_p),  # only where `function` is null
    )


def refuse_to_describe() -> Any:
    raise GuardError("the guard did not see it compiled")


STATE = ThreadState()
UNSEEN = policy.Kernel("a cuTile kernel", refuse_to_describe)
LIBRARIES: dict[int, Kernels] = {}
FUNCTIONS: dict[int, policy.Kernel] = {}


def kernel_of(function: Any, bytecode: bytes, signature: Any) -> policy.Kernel:
    return policy.Kernel(
        function.__name__, lambda: (bytecode, signature.symbol, describe(function, signature.parameters))
    )


def keep_bytecode(module: Any) -> None:
    compile_tile = module.compile_tile

    @functools.wraps(compile_tile)
    def compile_and_keep(annotated: Any, *arguments: Any, **keywords: Any) -> Any:
        result = compile_tile(annotated, *arguments, **keywords | {"return_bytecode": True})
        if result.cubin is not None:
            function, code = getattr(annotated, "pyfunc", annotated), bytes(result.bytecode)
            kernels = {each.symbol: kernel_of(function, code, each) for each in result.kernel_signatures}
            STATE.compiled = bytes(result.cubin), kernels
        return result

    module.compile_tile = compile_and_keep


def read_launch(kernel: policy.Kernel, grid: list[int], parameters: Any) -> Message:
    words = [ctypes.string_at(parameters[at], slot["bytes"]) for at, slot in enumerate(kernel.layout["slots"])]
    slots = [policy.signed(int.from_bytes(word, "little")) for word in words]
    return {"grid": grid, "slots": slots, "spans": list(reversed(STATE.uploads))}


def check(function: int, sizes: Any, parameters: Any, stream: int | None, is_dependent: bool) -> int:
    """`sizes` are the grid's and then the block's. A block of several threads is not a tile kernel's."""
    try:
        kernel, grid = FUNCTIONS.get(function, UNSEEN), sizes[:3]
        if 0 in grid or (kernel is UNSEEN and max(sizes[3:6]) > 1):
            return PASS_ONCE
        is_settled = policy.current.check(kernel, lambda: read_launch(kernel, grid, parameters), stream, is_dependent)
        native.library.tileverify_guard_function(c_uint64(function), c_void_p(kernel.plan))
        return PASS_FROM_NOW if is_settled else PASS_ONCE
    except BaseException as error:  # it cannot pass through cuTile's C++
        STATE.refusal, STATE.message = error, ctypes.create_string_buffer(f"tileverify: {error}".encode())
        return REFUSE
    finally:
        STATE.uploads.clear()


def load_library(load: Callable[..., int], library: Any, image: int, *options: Any) -> int:
    """A cubin's header gives its length."""
    (expected, kernels), STATE.compiled = STATE.compiled or (b"", {}), None
    is_expected = all(ctypes.string_at(image, len(part)) == part for part in (expected[:IMAGE_HEADER], expected))
    if (status := load(library, image, *options)) == 0:
        LIBRARIES[library[0]] = kernels if is_expected else {}
    return status


def get_kernel(get: Callable[..., int], function: Any, library: int, name: bytes) -> int:
    if (status := get(function, library, name)) == 0:
        native.library.tileverify_guard_function(c_uint64(function[0]), None)
        FUNCTIONS[function[0]] = LIBRARIES.get(library, {}).get(name.decode(errors="replace"), UNSEEN)
    return status


def upload(copy: Callable[..., int], address: int, source: int, length: int, stream: int | None) -> int:
    STATE.uploads.append([policy.signed(address), ctypes.string_at(source, length).hex()])
    return copy(address, source, length, stream)


def launch_kernel(launch: Callable[..., int], function: int, *rest: Any) -> int:
    *sizes, stream, parameters, _ = rest
    return (
        NOT_PERMITTED if check(function, sizes, parameters, stream or 0, False) == REFUSE else launch(function, *rest)
    )


def add_node(add: Callable[..., int], *arguments: Any) -> int:
    """The autotuner launches through graphs."""
    node = arguments[-1].contents
    is_refused = check(node.function or node.kernel, node.sizes, node.parameters, None, False) == REFUSE
    return NOT_PERMITTED if is_refused else add(*arguments)


def explain(explain_error: Callable[..., int], status: int, text: Any) -> int:
    if status != NOT_PERMITTED or not STATE.message.value:
        return explain_error(status, text)
    text[0] = ctypes.addressof(STATE.message)
    return 0


HANDLES = POINTER(c_void_p)
HOOKS: dict[bytes, tuple[Callable[..., int], list[Any]]] = {
    b"cuLibraryLoadData": (load_library, [HANDLES, c_void_p, *[c_void_p, c_void_p, c_uint] * 2]),
    b"cuLibraryGetKernel": (get_kernel, [HANDLES, c_void_p, c_char_p]),
    b"cuMemcpyHtoDAsync": (upload, [c_uint64, c_void_p, c_size_t, c_void_p]),
    b"cuLaunchKernel": (launch_kernel, [c_void_p, *[c_uint] * 7, c_void_p, HANDLES, c_void_p]),
    b"cuGraphAddKernelNode": (add_node, [c_void_p, c_void_p, c_void_p, c_size_t, POINTER(KernelNode)]),
    b"cuGetErrorString": (explain, [c_int, HANDLES]),
}
Question = CFUNCTYPE(c_int, c_void_p, POINTER(c_uint), HANDLES, c_void_p, c_bool)
LookUp = CFUNCTYPE(c_int, c_char_p, HANDLES, c_int, c_uint64, c_void_p)


def look_up(look_up_in_driver: Callable[..., int], name: bytes, function: Any, *rest: Any) -> int:
    if (status := look_up_in_driver(name, function, *rest)) or not function[0]:
        return status
    if name == b"cuLaunchKernelEx":
        question = Question(lambda kernel, sizes, slots, stream, early: check(kernel, sizes, slots, stream or 0, early))
        native.library.tileverify_guard_driver(c_void_p(function[0]), c_void_p(native.address_of(question)))
        function[0] = native.address_of(native.library.tileverify_guard_launch)
    elif name in HOOKS:
        hook, parameters = HOOKS[name]
        prototype = CFUNCTYPE(c_int, *parameters)
        function[0] = native.address_of(prototype(functools.partial(hook, prototype(function[0]))))
    return status


def raise_refusals(package: Any) -> None:
    """Whoever took `launch` earlier is refused too, with cuTile's RuntimeError and the guard's words."""
    original = package.launch

    @functools.wraps(original)
    def launch(stream: object, grid: object, kernel: object, arguments: object, /, **options: Any) -> Any:
        try:
            if options:
                return original(stream, grid, kernel, arguments, **options)
            return original(stream, grid, kernel, arguments)
        except RuntimeError as error:
            refusal, STATE.refusal = STATE.refusal, None
            if refusal is None or STATE.message.value.decode() not in str(error):
                raise
            raise refusal from None

    package.launch = launch


@functools.cache
def install() -> object:
    """Returns what cuTile has the address of."""
    if LOADER in sys.modules:
        raise GuardError("cuTile has already reached the driver; call `guard` before anything uses cuTile")
    try:
        package = importlib.import_module("cuda.tile")
    except ImportError:
        return None
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:  # with no driver there is no launch
        return None
    try:
        loader: Any = importlib.import_module(LOADER)
        driver = LookUp(c_void_p.from_address(loader.cuGetProcAddress_v2_ptrptr).value or 0)
        keep_bytecode(importlib.import_module("cuda.tile._compile"))
    except (ImportError, AttributeError) as error:
        raise GuardError(f"cuda.tile {package.__version__} differs from the releases that the guard knows") from error
    ours = c_void_p(native.address_of(LookUp(functools.partial(look_up, driver))))
    loader.cuGetProcAddress_v2_ptrptr = ctypes.addressof(ours)
    raise_refusals(package)
    return ours
