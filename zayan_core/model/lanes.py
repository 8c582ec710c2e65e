"""Layers for a block of rows that fills the CPU's vector registers, compiled by numba.

An activation is (units, LANES): each unit's value for all the block's rows, side by side.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

# UNITS × LANES sums stay in the registers for a whole product, with room to spare for its inputs.
UNITS = 4
LANES = 64 if binding.get_host_cpu_features().get("avx512f") else 16

_REORDER = {"contract", "reassoc", "nsz", "arcp", "afn"}
compiled = njit(nogil=True, cache=True, error_model="numpy", fastmath=_REORDER)


def pack(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """(..., inputs, outputs) and (..., 1, outputs) for `dense`: (..., groups, 1 + inputs, UNITS)."""
    both = np.concatenate([bias, weight], axis=-2)
    both = np.pad(both, [(0, 0)] * (both.ndim - 1) + [(0, -both.shape[-1] % UNITS)])
    return np.ascontiguousarray(both.reshape(*both.shape[:-1], -1, UNITS).swapaxes(-3, -2), dtype=np.float32)


@intrinsic
def _product(_: Any, weights: Any, x: Any, inputs: Any, out: Any, add: Any, floor: Any) -> Any:
    """One group of `dense`, in LLVM's vector types: the compiler does not find this form by itself."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: list[Any]) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        table, source, target = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data for at in (0, 1, 3)
        )

        def line(array: Any, number: Any) -> Any:
            return cgutils.gep(builder, builder.bitcast(array, vector.as_pointer()), number)

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def weight(row: Any, unit: int) -> Any:
            return spread(builder.load(cgutils.gep(builder, row, unit)))

        sums = [cgutils.alloca_once_value(builder, weight(table, unit)) for unit in range(UNITS)]
        with cgutils.for_range(builder, arguments[2]) as loop:
            values, step = builder.load(line(source, loop.index), align=4), loop.index.type(UNITS)
            row = builder.gep(table, [builder.add(builder.mul(loop.index, step), step)])
            for unit, total in enumerate(sums):
                term = builder.fmul(values, weight(row, unit), flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        lowest = spread(arguments[5])
        for unit, total in enumerate(sums):
            value = builder.load(total)
            value = builder.select(builder.fcmp_ordered("<", value, lowest), lowest, value)  # keeps NaN
            added = builder.fadd(value, builder.load(line(target, unit), align=4))
            builder.store(builder.select(arguments[4], added, value), line(target, unit), align=4)

    return types.void(weights, x, types.intp, out, types.boolean, types.float32), generate


@compiled
def dense(weights: np.ndarray, x: np.ndarray, inputs: int, out: np.ndarray, add: bool, relu: bool) -> None:
    """A linear layer on the first `inputs` units of `x`, written to `out` or added to it."""
    floor = 0.0 if relu else -np.inf
    for group in range(len(weights)):
        _product(weights[group], x, inputs, out[group * UNITS :], add, floor)  # type: ignore[call-arg]


@compiled
def normalise(x: np.ndarray, units: int, out: np.ndarray, scale: np.ndarray) -> None:
    """Layer norm of units whose mean is zero already. `scale` is scratch."""
    scale[:] = 0
    for unit in range(units):
        for lane in range(LANES):
            scale[lane] += x[unit, lane] * x[unit, lane]
    for lane in range(LANES):
        scale[lane] = np.float32(1) / np.sqrt(scale[lane] / np.float32(units) + np.float32(1e-5))
    for unit in range(units):
        for lane in range(LANES):
            out[unit, lane] = x[unit, lane] * scale[lane]


@compiled
def accumulate(x: np.ndarray, out: np.ndarray) -> None:
    for unit in range(len(x)):
        for lane in range(LANES):
            out[unit, lane] += x[unit, lane]


@compiled
def shrink(x: np.ndarray, times: int) -> None:
    for unit in range(len(x)):
        for lane in range(LANES):
            x[unit, lane] *= np.float32(1 / times)


@compiled
def attend(qkv: np.ndarray, token: int, heads: int, width: int, out: np.ndarray, scores: np.ndarray) -> None:
    """One token's attention over `qkv` (T, 3 · width, LANES). `scores` (T + 1, LANES) is scratch."""
    tokens, size = len(qkv), width // heads
    for start in range(0, width, size):
        scores[:] = 0
        for other in range(tokens):
            for unit in range(start, start + size):
                _multiply_add(qkv[token, unit], qkv[other, width + unit], scores[other])
        _softmax(scores[:tokens], size**-0.5, scores[tokens])
        for unit in range(start, start + size):
            out[unit] = 0
            for other in range(tokens):
                _multiply_add(scores[other], qkv[other, 2 * width + unit], out[unit])


@compiled
def _multiply_add(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for lane in range(LANES):
        out[lane] += a[lane] * b[lane]


@compiled
def _softmax(scores: np.ndarray, gain: float, scratch: np.ndarray) -> None:
    scratch[:] = -np.inf
    for line in scores:
        for lane in range(LANES):
            scratch[lane] = max(scratch[lane], line[lane])
    for line in scores:
        for lane in range(LANES):
            line[lane] = np.exp((line[lane] - scratch[lane]) * np.float32(gain))
    scratch[:] = 0
    for line in scores:
        for lane in range(LANES):
            scratch[lane] += line[lane]
    for line in scores:
        for lane in range(LANES):
            line[lane] /= scratch[lane]
