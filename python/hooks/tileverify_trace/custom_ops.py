"""Operators made by `torch.library.custom_op`. A run goes past the dispatcher, to their Python functions."""

import inspect
import sys
from typing import Any

import torch

GENERATED = "GeneratedBackwardFor_{0._namespace}_{0._opname}_{0._overloadname}"


def _definitions() -> list[Any]:
    return list(getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {}).values())


def behind_function(cls: type) -> Any:
    """The operator for which PyTorch made this autograd.Function, or None."""
    return next((each for each in _definitions() if GENERATED.format(each._opoverload) == cls.__name__), None)


def behind_overload(function: Any) -> Any:
    """The operator that `torch.ops` has under this name, or None."""
    if not isinstance(function, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return None
    name = getattr(function, "overloadpacket", function)._qualified_op_name
    return next((each for each in _definitions() if each._qualname == name), None)


def call(operator: Any, *arguments: Any, **keywords: Any) -> Any:
    bound = inspect.signature(operator._init_fn).bind(*arguments, **keywords)
    bound.apply_defaults()
    named = {"keyword_only_inputs": bound.kwargs} if bound.kwargs else {}
    backends = operator._backend_fns

    class Function(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, *inputs: Any) -> Any:
            result = backends.get("cuda", backends.get(None, operator._init_fn))(*inputs, **bound.kwargs)
            if operator._setup_context_fn and any(context.needs_input_grad):
                operator._setup_context_fn(ctx=context, inputs=inputs, output=result, **named)
            return result

        @staticmethod
        def backward(context: Any, *gradients: Any) -> Any:
            return operator._backward_fn and operator._backward_fn(context, *gradients)

    return Function.apply(*bound.args)
