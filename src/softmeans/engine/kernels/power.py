"""Powers as an inlined polynomial, because libm's do not vectorize."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from softmeans.engine.jit import EXACT_ORDER, kernel

LN_2 = math.log(2)


def largest_exponent(dtype: Any) -> int:
    """Weights stop at this power of two, which leaves room to sum their products."""
    return int(np.finfo(dtype).maxexp) * 2 // 5


def _bitcast(_: Any, value: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return target.instance_type(value, target), generate


_reinterpret: Any = intrinsic(_bitcast)


def power(base: float, exponent: float) -> float:
    """base^exponent for base ≥ 0. In kernels, tiny results become 0 and huge ones are capped."""
    return float(base**exponent)


@overload(power, jit_options=EXACT_ORDER)
def _vectorizable_power(base: Any, exponent: Any) -> Any:
    is_single = base == types.float32
    real: Any = np.float32 if is_single else np.float64
    whole: Any = np.int32 if is_single else np.int64
    digits, bias = np.finfo(real).nmant, np.finfo(real).maxexp - 1
    root_of_half = np.array(math.sqrt(0.5), real).view(whole).item()
    floor, ceiling = real(30 - bias), real(largest_exponent(real))
    # With z = (x−1)/(x+1), log₂ x = z · P(z²), and 2^x = 1 + x · Q(x).
    n_log, n_exp = (4, 6) if is_single else (6, 10)
    log_terms = _fitted(lambda s: 2 * np.arctanh(s**0.5) / (s**0.5 * LN_2), 0, 0.0295, n_log, real)
    exp_terms = _fitted(lambda x: np.expm1(x * LN_2) / x, -0.5, 0.5, n_exp, real)
    rounder = real(1.5 * 2**digits + bias)  # Adding it leaves a biased exponent in the last bits.

    def compute(base: Any, exponent: Any) -> Any:
        bits = _reinterpret(base, whole)
        octave = whole(whole(bits - root_of_half) >> digits)
        near_one = _reinterpret(whole(bits - (octave << digits)), real)
        z = (near_one - real(1)) / (near_one + real(1))
        logarithm = exponent * (real(np.int32(octave)) + z * _polynomial(log_terms, z * z))

        bounded = ceiling if logarithm > ceiling else logarithm
        rounded = bounded + rounder
        fraction = bounded - (rounded - rounder)
        result = real(1) + fraction * _polynomial(exp_terms, fraction)
        result *= _reinterpret(whole(_reinterpret(rounded, whole) << digits), real)
        return result if (base > real(0)) & (logarithm > floor) else real(0)

    return compute


@kernel
def raise_and_weigh(u: np.ndarray, m: float, w: np.ndarray, out: np.ndarray) -> None:
    """out = w·u^m, for a line of memberships for each cluster."""
    exponent = u.dtype.type(m)
    for j in range(len(u)):
        if m == 2:
            for i in range(len(w)):
                out[j, i] = u[j, i] * u[j, i] * w[i]
        else:
            for i in range(len(w)):
                out[j, i] = power(u[j, i], exponent) * w[i]


def _fitted(function: Any, low: float, high: float, n_terms: int, real: Any) -> tuple[Any, ...]:
    """Coefficients from the lowest up. A Chebyshev fit needs fewer than Taylor's series."""
    fit = np.polynomial.Chebyshev.interpolate(function, n_terms - 1, (low, high))
    return tuple(map(real, fit.convert(kind=np.polynomial.Polynomial).coef))


@register_jitable(**EXACT_ORDER)
def _polynomial(terms: Any, x: Any) -> Any:
    """Even and odd terms apart, so that the processor has two chains to work on."""
    even, odd = terms[-2], terms[-1]
    for i in range(len(terms) - 4, -1, -2):
        even, odd = even * (x * x) + terms[i], odd * (x * x) + terms[i + 1]
    return even + x * odd
