"""Sixteen float32 numbers as one value inside kernels, with +, -, * and / lane by lane.

LLVM maps them to whatever vector registers the processor has. Its automatic vectoriser is two to three
times slower on short loops that gather. Arrays are contiguous, addressed as flat, and never bounds-checked.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

from dimred.numerics.compiled import kernel

LANES = 16

intrinsic: Any = extending.intrinsic  # its annotations do not know that callers omit the first argument

_FLOAT, _INT, _LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_FUSE = ("contract", "nsz")


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _pick(builder: Any, first: Any, second: Any, places: Iterable[int]) -> Any:
    chosen = list(places)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(chosen))(chosen))


def _values(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Arguments as LLVM values: an array as the address of its data, and any integer as 64 bits."""

    def convert(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Integer):
            return context.cast(builder, value, kind, types.int64)
        return context.cast(builder, value, kind, types.float32) if isinstance(kind, types.Float) else value

    return list(map(convert, signature.args, arguments))


def _emit(signature: Any, build: Callable[..., Any]) -> Any:
    return signature, lambda context, b, typed, arguments: build(b, *_values(context, b, typed, arguments))


def _splat(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    number = builder.sitofp(value, _FLOAT) if value.type == _LONG else value
    first = builder.insert_element(_VECTOR(None), number, _INT(0))
    return _pick(builder, first, first, [0] * LANES)


def _address(builder: Any, data: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), kind.as_pointer())


def _as_tuple(builder: Any, vectors: list[Any]) -> Any:
    result = ir.ArrayType(_VECTOR, len(vectors))(None)
    for place, vector in enumerate(vectors):
        result = builder.insert_value(result, vector, place)
    return result


def _arithmetic(instruction: str, *operations: Any) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _lanes if _lanes in (left, right) else None

    def build(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(_splat(builder, left), _splat(builder, right), flags=_FUSE)

    for operation in operations:
        type_callable(operation)(lambda context: result_type)
        for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
            lower_builtin(operation, *pair)(_emit(None, build)[1])


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv)


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """One number in every lane."""
    return _emit(_lanes(number), _splat)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    return _emit(_lanes(array, at), lambda b, data, at: b.load(_address(b, data, at, _VECTOR), align=4))


@intrinsic
def store(typing: Any, array: Any, at: Any, value: Any) -> Any:
    def build(builder: Any, data: Any, at: Any, value: Any) -> None:
        builder.store(value, _address(builder, data, at, _VECTOR), align=4)

    return _emit(types.void(array, at, value), build)


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start to bring a place into the cache. It may lie outside the array."""

    def build(builder: Any, data: Any, at: Any) -> None:
        address = _address(builder, data, at, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # for reading, all levels, as data

    return _emit(types.void(array, at), build)


@intrinsic
def first(typing: Any, value: Any, count: Any) -> Any:
    """The first `count` lanes, and zeros in the rest."""

    def build(builder: Any, value: Any, count: Any) -> Any:
        kept = builder.fcmp_ordered("<", _VECTOR(list(map(float, range(LANES)))), _splat(builder, count))
        return builder.select(kept, value, _VECTOR(None))

    return _emit(_lanes(value, count), build)


@intrinsic
def positive(typing: Any, value: Any) -> Any:
    """max(value, 0)."""
    zero = _VECTOR(None)
    return _emit(_lanes(value), lambda b, value: b.select(b.fcmp_ordered(">", value, zero), value, zero))


@intrinsic
def absolute(typing: Any, value: Any) -> Any:
    def build(builder: Any, value: Any) -> Any:
        integers = ir.VectorType(_INT, LANES)
        unsigned = builder.and_(builder.bitcast(value, integers), integers([0x7FFFFFFF] * LANES))
        return builder.bitcast(unsigned, _VECTOR)

    return _emit(_lanes(value), build)


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes, by halving."""

    def build(builder: Any, value: Any) -> Any:
        while half := value.type.count // 2:
            value = builder.fadd(*(_pick(builder, value, value, range(at, at + half)) for at in (0, half)))
        return builder.extract_element(value, _INT(0))

    return _emit(types.float32(value), build)


@intrinsic
def gather_pairs(typing: Any, array: Any, width: Any, column: Any, rows: Any, at: Any) -> Any:
    """`column` and the next of `array[rows[at : at + LANES]]`, at one 64-bit load a row.

    `rows` is uint32. Give the array's `width` as a constant: it then costs no multiplication.
    """

    def build(builder: Any, data: Any, width: Any, column: Any, rows: Any, at: Any) -> Any:
        packed = ir.VectorType(_LONG, LANES)(None)
        for lane in range(LANES):
            row = builder.zext(builder.load(builder.gep(rows, [builder.add(at, _LONG(lane))])), _LONG)
            pair = _address(builder, data, builder.add(builder.mul(row, width), column), _LONG)
            packed = builder.insert_element(packed, builder.load(pair, align=4), _INT(lane))
        both = builder.bitcast(packed, ir.VectorType(_FLOAT, 2 * LANES))
        return _as_tuple(builder, [_pick(builder, both, both, range(c, 2 * LANES, 2)) for c in (0, 1)])

    return _emit(types.UniTuple(_lanes, 2)(array, width, column, rows, at), build)


def _quads(builder: Any, data: Any, places: Any, shift: Any) -> Iterator[Any]:
    for lane in range(LANES):
        place = builder.zext(builder.load(builder.gep(places, [_LONG(lane)])), _LONG)
        yield _address(builder, builder.gep(data, [shift]), place, ir.VectorType(_FLOAT, 4))


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Four vectors with each 4 × 4 block transposed, in the steps that processors have instructions for."""
    a, b, c, d = vectors

    def mix(left: Any, right: Any, *pattern: int) -> Any:
        return _pick(builder, left, right, (at + place for at in range(0, LANES, 4) for place in pattern))

    halves = [[mix(*two, i, LANES + i, i + 1, LANES + i + 1) for two in ((a, b), (c, d))] for i in (0, 2)]
    return [mix(*two, i, i + 1, LANES + i, LANES + i + 1) for two in halves for i in (0, 2)]


@intrinsic
def gather_quads(typing: Any, array: Any, places: Any, shift: Any) -> Any:
    """`array[places + shift + c]` for c from 0 to 3, where `places` holds LANES numbers as uint32."""

    def build(builder: Any, *where: Any) -> Any:
        parts = [builder.load(quad, align=4) for quad in _quads(builder, *where)]
        for width in (8, 16):
            parts = [
                _pick(builder, parts[i], parts[i + 4], range(width)) for i in range(len(parts)) if i % 8 < 4
            ]
        return _as_tuple(builder, _transposed(builder, parts))

    return _emit(types.UniTuple(_lanes, 4)(array, places, shift), build)


@intrinsic
def add_quads(typing: Any, array: Any, places: Any, shift: Any, values: Any) -> Any:
    """Add four values to what `gather_quads` would read, lane after lane, so places may repeat."""

    def build(builder: Any, data: Any, places: Any, shift: Any, values: Any) -> None:
        parts = _transposed(builder, [builder.extract_value(values, c) for c in range(4)])
        for lane, quad in enumerate(_quads(builder, data, places, shift)):
            term = _pick(builder, parts[lane % 4], parts[0], range(lane - lane % 4, lane - lane % 4 + 4))
            builder.store(builder.fadd(builder.load(quad, align=4), term), quad, align=4)

    return _emit(types.void(array, places, shift, values), build)


def _below(builder: Any, value: Any, limit: Any) -> tuple[Any, Any]:
    """The lanes in which value < limit, as a vector of bits, and their number."""
    mask = builder.fcmp_ordered("<", value, _splat(builder, limit))
    return mask, builder.ctpop(builder.zext(builder.bitcast(mask, ir.IntType(LANES)), _LONG))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


def _has(context: Any, feature: str) -> bool:
    """Whether the processor has instructions that LLVM would not choose itself. They change no result."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


@contextmanager
def _each_set_lane(builder: Any, mask: Any) -> Iterator[tuple[Any, Any]]:
    """Emit the body as a loop over the lanes that are set. It is given the step's number and the lane."""
    all_bits, before = builder.zext(builder.bitcast(mask, ir.IntType(LANES)), _LONG), builder.block
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits, step = builder.phi(_LONG), builder.phi(_LONG)
    bits.add_incoming(all_bits, before)
    step.add_incoming(_LONG(0), before)
    builder.cbranch(builder.icmp_unsigned("!=", bits, _LONG(0)), body, after)
    builder.position_at_end(body)
    yield step, builder.cttz(bits, ir.IntType(1)(1))
    bits.add_incoming(builder.and_(bits, builder.sub(bits, _LONG(1))), body)
    step.add_incoming(builder.add(step, _LONG(1)), body)
    builder.branch(test)
    builder.position_at_end(after)


@intrinsic
def count_below(typing: Any, value: Any, limit: Any) -> Any:
    """The number of lanes in which value < limit."""
    return _emit(types.int64(value, limit), lambda builder, value, limit: _below(builder, value, limit)[1])


@intrinsic
def store_below(typing: Any, values: Any, tags: Any, at: Any, value: Any, tag: Any, limit: Any) -> Any:
    """Store the lanes of `value` that are below `limit` side by side from `values[at]` on, and those of
    `tag` likewise. Returns their number. All LANES places may be overwritten."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, tags, at, value, tag, limit = _values(context, builder, signature, arguments)
        mask, count = _below(builder, value, limit)
        if _has(context, "avx512f"):
            for data, lanes in ((values, value), (tags, tag)):
                packed = _call(builder, "llvm.x86.avx512.mask.compress.v16f32", _VECTOR, lanes, lanes, mask)
                builder.store(packed, _address(builder, data, at, _VECTOR), align=4)
            return count
        with _each_set_lane(builder, mask) as (step, lane):
            for data, lanes in ((values, value), (tags, tag)):
                address = _address(builder, data, builder.add(at, step), _FLOAT)
                builder.store(builder.extract_element(lanes, lane), address)
        return count

    return types.int64(values, tags, at, value, tag, limit), generate


@intrinsic
def clip(typing: Any, value: Any, low: Any, high: Any) -> Any:
    def build(builder: Any, value: Any, *limits: Any) -> Any:
        for comparison, limit in zip("><", (_splat(builder, limit) for limit in limits), strict=True):
            value = builder.select(builder.fcmp_ordered(comparison, value, limit), value, limit)
        return value

    return _emit(_lanes(value, low, high), build)


@intrinsic
def floor(typing: Any, value: Any) -> Any:
    return _emit(_lanes(value), lambda b, value: _call(b, f"llvm.floor.v{LANES}f32", _VECTOR, value))


@intrinsic
def to_bits(typing: Any, value: Any) -> Any:
    """The number that each lane's bits spell as an integer: roughly 2²³ (log₂ value + 127)."""
    integers = ir.VectorType(_INT, LANES)
    return _emit(_lanes(value), lambda b, value: b.sitofp(b.bitcast(value, integers), _VECTOR))


@intrinsic
def from_bits(typing: Any, value: Any) -> Any:
    """The inverse of `to_bits`."""
    integers = ir.VectorType(_INT, LANES)
    return _emit(_lanes(value), lambda b, value: b.bitcast(b.fptosi(value, integers), _VECTOR))


@kernel(forceinline=True, no_cpython_wrapper=True)
def exp(x: Any) -> Any:
    """For |x| < 87: a power of two, times Taylor's series for the rest."""
    power = floor(x * 1.44269504 + 0.5)
    r = x - power * 0.693359375 + power * 2.12194440e-4  # log 2 in two parts, of which the first is exact
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * from_bits((power + 127) * 2.0**23)


@kernel(forceinline=True, no_cpython_wrapper=True)
def log(x: Any) -> Any:
    """Likewise, by the series of 2 artanh. It is finite at zero."""
    power = floor(to_bits(x) * 2.0**-23 - 126.5)
    rest = x * from_bits((127 - power) * 2.0**23)
    s = (rest - 1) / (rest + 1)
    return power * 0.69314718 + s * (2 + s * s * (2 / 3 + s * s * (2 / 5 + s * s * (2 / 7))))


@intrinsic
def add_byte_products(typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Per lane, add the products of its four unsigned bytes with the four signed bytes of one float32.

    The sums are integers in the bits of the lanes, which `to_bits` reads. They are the same on any processor.
    """
    integers = ir.VectorType(_INT, LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, left, right = (builder.bitcast(_splat(builder, value), integers) for value in arguments)
        if _has(context, "avx512vnni"):
            return builder.bitcast(
                _call(builder, "llvm.x86.avx512.vpdpbusd.512", integers, total, left, right), _VECTOR
            )
        shorts, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
        left, right, eight = (
            builder.bitcast(left, shorts),
            builder.bitcast(right, shorts),
            shorts([8] * 2 * LANES),
        )
        for a, b in ((builder.shl(left, eight), builder.shl(right, eight)), (left, right)):
            high_bytes = builder.lshr(a, eight), builder.ashr(b, eight)
            products = builder.mul(*(builder.sext(part, wide) for part in high_bytes))
            pairs = (_pick(builder, products, products, range(at, 2 * LANES, 2)) for at in (0, 1))
            total = builder.add(total, builder.add(*pairs))
        return builder.bitcast(total, _VECTOR)

    return _lanes(sums, unsigned, types.float32), generate
