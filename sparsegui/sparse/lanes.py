"""A vector of float32 lanes for numba kernels.

Left to itself, numba keeps to half of an AVX-512 register and cannot vectorise an arg-max. These
operations map one to one onto LLVM's vector instructions, which it lowers for any processor. Each
lane is computed alone, so results do not depend on the number of lanes.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

Emit = Callable[..., Any]


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _LanesType()


def _lowered(signature: Any, emit: Emit) -> Any:
    """What `intrinsic` expects, from a function of the IR builder and the arguments."""
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered(">", left, right)


def _reduce(builder: Any, operation: str, values: Any) -> Any:
    # Non-negative floats order as their bits do, and integer reductions are quicker.
    name = f"llvm.vector.reduce.{operation}.v{LANES}i32"
    bits = _call(builder, name, ir.IntType(32), builder.bitcast(values, _INTEGERS))
    return builder.bitcast(bits, ir.FloatType())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start `offset` items into a contiguous float32 array."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4, typ=_FLOATS)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, _lanes), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One value in every lane."""
    return _lowered(_lanes(types.float32), _splat)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _lowered(_lanes(), lambda builder: _FLOATS([float(lane) for lane in range(LANES)]))


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, *values)

    return _lowered(_lanes(_lanes, _lanes, _lanes), emit)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _lowered(_lanes(_lanes, _lanes), lambda builder, *values: builder.fmul(*values))


@intrinsic
def divide(_: Any, left: Any, right: Any) -> Any:
    return _lowered(_lanes(_lanes, _lanes), lambda builder, *values: builder.fdiv(*values))


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _lowered(_lanes(_lanes, _lanes), lambda builder, *values: builder.fadd(*values))


@intrinsic
def where_larger(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `left` exceeds `right`, `otherwise` in the rest."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(_larger(builder, left, right), then, otherwise)

    return _lowered(_lanes(_lanes, _lanes, _lanes, _lanes), emit)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of non-negative lanes."""
    return _lowered(types.float32(_lanes), lambda builder, value: _reduce(builder, "smax", value))


@intrinsic
def smallest(_: Any, lanes: Any) -> Any:
    """The smallest of non-negative lanes."""
    return _lowered(types.float32(_lanes), lambda builder, value: _reduce(builder, "smin", value))
