"""A vector of eight floats for kernels, held in registers and worked on by SIMD instructions.

numba vectorises only the innermost loop, and through memory. Kernels that keep several running sums
need the vector as a value. LLVM lowers it to whatever the processor has, from NEON to AVX-512.
Vectors take `+ - * /` with each other and with floats.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

from pricing_assets.algorithms.arrays import Floats

WIDTH = 8
Vector = Any
# Kernels call an intrinsic with other arguments than it declares.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
_IR = ir.VectorType(ir.DoubleType(), WIDTH)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType(f"float64x{WIDTH}")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR))


def _widened(builder: Any, value: Any) -> Any:
    """A float in every lane. A vector stays as it is."""
    if value.type == _IR:
        return value
    first = builder.insert_element(_IR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lanewise(emit: Callable[..., Any]) -> Any:
    """A kernel function of up to three vectors or floats, from what emits its instruction."""

    @intrinsic
    def function(_: Any, a: Any, b: Any = None, c: Any = None) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = zip(values, signature.args, strict=True)
            return emit(builder, *(_widened(builder, v) for v, kind in given if kind in _OPERANDS))

        return _VECTOR(a, b or types.none, c or types.none), generate

    return function


def _square_root(builder: Any, value: Any) -> Any:
    return builder.call(
        builder.module.declare_intrinsic(f"llvm.sqrt.v{WIDTH}f64", fnty=_UNARY), [value]
    )


def _ones_where(comparison: str) -> Any:
    return _lanewise(
        lambda b, x, y: b.select(b.fcmp_ordered(comparison, x, y), _IR([1.0] * WIDTH), _IR(None))
    )


_OPERANDS = (_VECTOR, types.float64)
_UNARY = ir.FunctionType(_IR, [_IR])

repeat = _lanewise(lambda builder, value: value)
sqrt = _lanewise(_square_root)
minimum = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
maximum = _lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
where = _lanewise(lambda b, mask, x, y: b.select(b.fcmp_ordered("!=", mask, _IR(None)), x, y))
is_less = _ones_where("<")
differs = _ones_where("!=")
"""Comparisons give 1.0 or 0.0, and 0.0 beside a NaN."""


def _add_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    apply = _lanewise(lambda b, x, y: getattr(b, instruction)(x, y, flags=["contract"]))

    @overload(symbol, strict=False)
    def choose(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if _VECTOR in (a, b) else None


for _name in ("add", "sub", "mul", "truediv"):
    for _prefix in ("", "i"):
        _add_operator(getattr(operator, _prefix + _name), "f" + _name.removeprefix("true"))


@intrinsic
def anywhere(_: Any, mask: Any) -> Any:
    """Whether any lane is other than zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("!=", values[0], _IR(None)), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_IR.element, [_IR.element, _IR])
        reduce = builder.module.declare_intrinsic(f"llvm.vector.reduce.fadd.v{WIDTH}f64", fnty=kind)
        return builder.call(reduce, [_IR.element(0), values[0]], fastmath=["reassoc"])

    return types.float64(vector), generate


def aligned(count: int) -> Floats:
    """Room for `count` vectors, none of which straddles two cache lines."""
    spare = np.zeros(count * WIDTH + 8)
    skipped = -spare.ctypes.data % 64 // 8
    return spare[skipped : skipped + count * WIDTH].reshape(count, WIDTH)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(data, _IR.as_pointer()), values[1]


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Vector number `index` of a contiguous array of floats, of any shape. Unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, offset = _address(context, builder, signature, values)
        return builder.load(builder.gep(start, [offset]), align=8)

    return _VECTOR(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start, offset = _address(context, builder, signature, values)
        builder.store(values[2], builder.gep(start, [offset]), align=8)

    return types.void(array, types.int64, vector), generate
