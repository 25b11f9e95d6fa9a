"""Explicit vectors for kernels: a few registers' worth of consecutive values, as one number.

LLVM vectorizes simple loops by itself, but not a transposition, nor a loop that should keep
several totals in registers. Numba's cache does not watch this file: after changing it, delete
the `__pycache__` folders.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from softmeans.engine.memory import CACHE_LINE

# Two registers: four totals of that size, and what is added to them, then spill none.
BYTES = 128 if "+avx512f" in (vars(config)["CPU_FEATURES"] or get_host_cpu_features()) else 64
# For loops that only multiply and add, and so can spend half of 32 registers on four totals.
LONG_BYTES = 256 if BYTES == 128 else 64
SQUARE = 8
VALUES_AHEAD = 512  # How far a `prefetch` must look, for memory to answer in time.
INDEX = ir.IntType(32)

_intrinsic: Callable[[Any], Any] = intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _sized(n_bytes: int) -> tuple[Any, Any, Any]:
    def lanes_of(array: Any) -> Lanes:
        return Lanes(array.dtype, 8 * n_bytes // array.dtype.bitwidth)

    @_intrinsic
    def width(_: Any, array: Any) -> Any:
        """How many of the array's values one `load` takes."""
        return types.intp(array), lambda context, *_: context.get_constant(
            types.intp, lanes_of(array).count
        )

    @_intrinsic
    def zeros(_: Any, array: Any) -> Any:
        lanes = lanes_of(array)
        return lanes(array), lambda context, *_: context.get_constant_null(lanes)

    @_intrinsic
    def load(_: Any, array: Any, line: Any, start: Any) -> Any:
        """`array[line, start : start + width]` in C order, with zeros past the line's end."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = context.get_value_type(signature.return_type)
            pointer, room = _locate(context, builder, array, vector, *arguments)
            result = cgutils.alloca_once(builder, vector)
            with _by_room(builder, room, vector) as (whole, part):
                with whole:
                    builder.store(builder.load(pointer, align=1, typ=vector), result)
                with part:
                    masked = pointer, INDEX(1), _first(builder, room, vector.count), vector(None)
                    builder.store(
                        _call(builder, "llvm.masked.load.{}.p0", vector, vector, masked), result
                    )
            return builder.load(result)

        return lanes_of(array)(array, types.intp, types.intp), generate

    return width, zeros, load


width, zeros, load = _sized(BYTES)
long_width, long_zeros, load_long = _sized(LONG_BYTES)
line_width, line_zeros, load_line = _sized(CACHE_LINE)


@_intrinsic
def store(_: Any, array: Any, line: Any, start: Any, values: Any) -> Any:
    """The reverse of `load`. Values past the line's end are dropped."""
    assert values.dtype == array.dtype

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *place, value = arguments
        vector = value.type
        pointer, room = _locate(context, builder, array, vector, *place)
        with _by_room(builder, room, vector) as (whole, part):
            with whole:
                builder.store(value, pointer, align=1)
            with part:
                masked = value, pointer, INDEX(1), _first(builder, room, vector.count)
                _call(builder, "llvm.masked.store.{}.p0", vector, ir.VoidType(), masked)

    return types.none(array, types.intp, types.intp, values), generate


@_intrinsic
def prefetch(_: Any, array: Any, line: Any, start: Any) -> Any:
    """Ask for the cache line of `array[line, start]`, which is about to be needed."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), 1)
        pointer = _locate(context, builder, array, vector, *arguments)[0]
        to_read, keep, is_data = INDEX(0), INDEX(3), INDEX(1)
        _call(builder, "llvm.prefetch.p0", vector, ir.VoidType(), (pointer, to_read, keep, is_data))

    return types.none(array, types.intp, types.intp), generate


@_intrinsic
def transpose_square(
    _: Any, rows: Any, row: Any, feature: Any, shift: Any, factor: Any, columns: Any
) -> Any:
    """Copy 8 rows by up to 8 features, as (value − shift) × factor.

    It reads 8 values from each row even where fewer are left, so `rows` must go on beyond them.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, i, f, origins, scale, target = arguments
        vector = ir.VectorType(scale.type, SQUARE)
        lines = []
        for step in map(i.type, range(SQUARE)):
            pointer, room = _locate(context, builder, rows, vector, source, builder.add(i, step), f)
            lines.append(builder.load(pointer, align=1, typ=vector))
        half = SQUARE // 2
        zips = [
            _indices(first + n // 2 + n % 2 * SQUARE for n in range(SQUARE)) for first in (0, half)
        ]
        for _ in range(3):  # Three perfect shuffles transpose eight lines.
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [builder.shuffle_vector(a, b, order) for a, b in pairs for order in zips]
        origins = context.make_array(shift)(context, builder, origins).data
        for step, line in zip(map(i.type, range(SQUARE)), lines, strict=True):
            with builder.if_then(builder.icmp_signed("<", step, room)):
                at = builder.add(f, step)
                origin = _spread(builder, builder.load(builder.gep(origins, [at])), SQUARE)
                value = builder.fmul(builder.fsub(line, origin), _spread(builder, scale, SQUARE))
                builder.store(
                    value, _locate(context, builder, columns, vector, target, at, i)[0], 1
                )

    return types.none(rows, types.intp, types.intp, shift, rows.dtype, columns), generate


def _define(operators: list[Any], instruction: str) -> None:
    """Let the operators take lanes on the left, and lanes or a number on the right."""

    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            a, b = arguments
            b = b if isinstance(right, Lanes) else _spread(builder, b, left.count)
            return getattr(builder, instruction)(a, b, flags=["contract"])

        return left(left, left if isinstance(right, Lanes) else left.dtype), generate

    for symbol in operators:
        overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub], "fsub")
_define([operator.mul], "fmul")


@_intrinsic
def _magnitudes(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.fabs.{}", arguments[0].type, arguments[0].type, arguments)

    return lanes(lanes), generate


overload(abs)(lambda x: (lambda x: _magnitudes(x)) if isinstance(x, Lanes) else None)


@_intrinsic
def sum_of(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (values,) = arguments
        while (half := values.type.count // 2) > 0:
            parts = (_indices(range(first, first + half)) for first in (0, half))
            values = builder.fadd(*(builder.shuffle_vector(values, values, at) for at in parts))
        return builder.extract_element(values, INDEX(0))

    return lanes.dtype(lanes), generate


@_intrinsic
def known(_: Any, lanes: Any, witnesses: Any) -> Any:
    """The lanes, with 0 where the witness is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, by = arguments
        return builder.select(builder.fcmp_ordered("ord", by, by), values, values.type(None))

    return lanes(lanes, lanes), generate


def _locate(
    context: Any, builder: Any, kind: Any, vector: Any, array: Any, line: Any, start: Any
) -> tuple[Any, Any]:
    """A pointer to `array[line, start]`, and the number of values from there to the line's end."""
    assert kind.layout == "C"
    parts = context.make_array(kind)(context, builder, array)
    length = builder.extract_value(parts.shape, 1)
    pointer = builder.gep(parts.data, [builder.add(builder.mul(line, length), start)])
    return builder.bitcast(pointer, vector.as_pointer()), builder.sub(length, start)


def _by_room(builder: Any, room: Any, vector: Any) -> Any:
    return builder.if_else(builder.icmp_signed(">=", room, room.type(vector.count)), likely=True)


def _spread(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, count)(None), value, INDEX(0))
    return builder.shuffle_vector(single, single, _indices([0] * count))


def _first(builder: Any, room: Any, count: int) -> Any:
    limit = _spread(builder, builder.trunc(room, INDEX), count)
    return builder.icmp_signed("<", _indices(range(count)), limit)


def _indices(values: Any) -> Any:
    values = list(values)
    return ir.VectorType(INDEX, len(values))(values)


def _call(builder: Any, name: str, vector: Any, result: Any, arguments: Any) -> Any:
    name = name.format(f"v{vector.count}{vector.element.intrinsic_name}")
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
