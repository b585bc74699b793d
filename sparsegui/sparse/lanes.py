"""Vectors of float32 lanes for numba kernels.

Left to itself, numba keeps to half of an AVX-512 register and cannot vectorise an arg-max. These
operations map one to one onto LLVM's vector instructions, which it lowers for any processor. Each
lane is computed alone, so results do not depend on the number of lanes.

A vector has `LANES` lanes, one register; or is `WIDE`, four, which hide each other's latency; or
is a quad of four, for one pixel's channels.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from sparsegui.kernels import FEATURES

LANES, WIDE = (16, 64) if "avx512f" in FEATURES else (8, 32)

Emit = Callable[..., Any]


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"lanes{count}")
        self.vector = ir.VectorType(ir.FloatType(), count)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


_quad, _narrow, _wide = _LanesType(4), _LanesType(LANES), _LanesType(WIDE)


def _lowered(signature: Any, emit: Emit) -> Any:
    """What `intrinsic` expects, from a function of the IR builder and the arguments."""
    return signature, lambda context, builder, _, values: emit(builder, *values)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, kinds: tuple[Any, Any], array: Any, offset: Any) -> Any:
    data = context.make_array(kinds[0])(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), kinds[1].vector.as_pointer())


def _load(lanes: _LanesType, array: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, (array, lanes), *values)
        return builder.load(address, align=4, typ=lanes.vector)

    return lanes(array, types.intp), emit


def _splat(lanes: _LanesType) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        first = builder.insert_element(lanes.vector(ir.Undefined), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _integers(first)(None))

    return _lowered(lanes(types.float32), emit)


def _integers(values: Any) -> Any:
    return ir.VectorType(ir.IntType(32), values.type.count)


def _reduce(builder: Any, operation: str, values: Any) -> Any:
    # Non-negative floats order as their bits do, and integer reductions are quicker.
    name = f"llvm.vector.reduce.{operation}.v{values.type.count}i32"
    bits = _call(builder, name, ir.IntType(32), builder.bitcast(values, _integers(values)))
    return builder.bitcast(bits, ir.FloatType())


def _larger(builder: Any, left: Any, right: Any) -> Any:
    bits = (builder.bitcast(each, _integers(left)) for each in (left, right))
    larger = _call(builder, f"llvm.smax.v{left.type.count}i32", _integers(left), *bits)
    return builder.bitcast(larger, left.type)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start `offset` items into a contiguous float32 array."""
    return _load(_narrow, array)


@intrinsic
def load_wide(_: Any, array: Any, offset: Any) -> Any:
    return _load(_wide, array)


@intrinsic
def load_quad(_: Any, array: Any, offset: Any) -> Any:
    return _load(_quad, array)


@intrinsic
def item(_: Any, array: Any, offset: Any) -> Any:
    """One item of a contiguous array, without the test for a negative index."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]]))

    return array.dtype(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, (array, lanes), *values[:2]), align=4)

    return types.none(array, types.intp, lanes), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One value in every lane."""
    return _splat(_narrow)


@intrinsic
def splat_wide(_: Any, value: Any) -> Any:
    return _splat(_wide)


@intrinsic
def splat_quad(_: Any, value: Any) -> Any:
    return _splat(_quad)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{left.vector.count}f32", left.vector, *values)

    return _lowered(left(left, left, left), emit)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _lowered(left(left, left), lambda builder, *values: builder.fmul(*values))


@intrinsic
def divide(_: Any, left: Any, right: Any) -> Any:
    return _lowered(left(left, left), lambda builder, *values: builder.fdiv(*values))


@intrinsic
def where_larger(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `left` exceeds `right`, `otherwise` in the rest."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _lowered(left(left, left, left, left), emit)


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """Lane by lane, where one of the two is not negative."""
    return _lowered(left(left, left), _larger)


@intrinsic
def folded(_: Any, wide: Any) -> Any:
    """The lane-by-lane largest of a wide vector's registers, which hold nothing negative."""

    def emit(builder: Any, values: Any) -> Any:
        while (half := values.type.count // 2) >= LANES:
            picks = ir.VectorType(ir.IntType(32), half)
            halves = (picks([*range(start, start + half)]) for start in (0, half))
            values = _larger(
                builder, *(builder.shuffle_vector(values, values, at) for at in halves)
            )
        return values

    return _lowered(_narrow(_wide), emit)


@intrinsic
def first_reaching(_: Any, lanes: Any, bounds: Any) -> Any:
    """The number of the first lane that is not below its bound."""

    def emit(builder: Any, *values: Any) -> Any:
        mask = builder.bitcast(
            builder.fcmp_unordered(">=", *values), ir.IntType(lanes.vector.count)
        )
        return builder.zext(builder.cttz(mask, cgutils.false_bit), ir.IntType(64))

    return _lowered(types.int64(lanes, lanes), emit)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest of non-negative lanes."""
    return _lowered(types.float32(lanes), lambda builder, value: _reduce(builder, "smax", value))


@intrinsic
def smallest(_: Any, lanes: Any) -> Any:
    """The smallest of non-negative lanes."""
    return _lowered(types.float32(lanes), lambda builder, value: _reduce(builder, "smin", value))
