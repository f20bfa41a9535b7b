"""Traces one call that has not been made, for `tileverify.verify`."""

import functools
import importlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tileverify_trace import calls, custom_ops, delivery, fork, recorder, sandbox


def _call_of(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> calls.Call:
    tracks = torch.is_grad_enabled()
    if isinstance(function, functools.partial):
        return _call_of(function.func, (*function.args, *arguments), function.keywords | keywords)
    owner = getattr(function, "__self__", function)
    if isinstance(owner, type) and issubclass(owner, torch.autograd.Function):
        return calls.call_of_apply(owner, arguments, keywords, tracks)
    if operator := function if hasattr(function, "_init_fn") else custom_ops.behind_overload(function):
        return calls.call_of_function(operator, operator._init_fn, arguments, keywords, tracks)
    if inspect.ismethod(function):
        return _call_of(function.__func__, (owner, *arguments), keywords)
    if inspect.isfunction(named_after := inspect.unwrap(function)):
        return calls.call_of_function(function, named_after, arguments, keywords, tracks)
    method = function.forward if isinstance(function, torch.nn.Module) else getattr(function, "__call__", None)  # noqa: B004
    if not inspect.ismethod(method):
        raise TypeError(f"verify() needs a Python function, a module or an autograd.Function, not {function!r}")
    return _call_of(method, arguments, keywords)


def _stand_in_gpu() -> dict[str, Any]:
    device = importlib.import_module("tileverify_hooks.host_device")
    answers = {"is_available": True, "is_bf16_supported": True, "device_count": 1}
    answers |= {"get_device_name": device.PROPERTIES.name, "get_device_capability": device.CAPABILITY}
    return answers | {"get_device_properties": device.PROPERTIES, "mem_get_info": (device.PROPERTIES.total_memory,) * 2}


def trace(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any], folder: Path
) -> dict[str, Any]:
    """Without a GPU, tensors on the CPU stand for tensors on one."""
    has_gpu = torch.cuda.is_available()
    seen = recorder.Record(gpu=sandbox.ask_gpu() if has_gpu else _stand_in_gpu())
    calls.Describer.poses = not has_gpu
    seen.launched[None, (seen.keep(_call_of(function, arguments, keywords)),)] = False
    result = fork.trace(seen, recorder.DEFAULT_BUDGET)
    delivery.deliver(result, folder)
    return result
