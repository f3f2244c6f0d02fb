"""Student's t distribution.

scipy has it, but importing scipy.special takes longer than reading and analysing the 60
DLRMv4 logs. The tests hold these two functions to scipy's values.
"""

import math
from functools import lru_cache
from statistics import NormalDist


def t_tail(t: float, degrees: float) -> float:
    """P(T > t)."""
    x, y = degrees / (degrees + t * t), t * t / (degrees + t * t)
    half = degrees / 2
    both = _beta(half, 0.5, x, y) if x < (half + 1) / (half + 2.5) else 1 - _beta(0.5, half, y, x)
    return both / 2 if t > 0 else 1 - both / 2


@lru_cache(maxsize=4096)
def t_quantile(probability: float, degrees: float) -> float:
    """For probabilities over a half, where Newton's steps rise steadily from the normal quantile."""
    log_peak = math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2) - math.log(degrees * math.pi) / 2
    t = NormalDist().inv_cdf(probability)
    for _ in range(100):
        density = math.exp(log_peak - (degrees + 1) / 2 * math.log1p(t * t / degrees))
        step = (t_tail(t, degrees) - (1 - probability)) / density
        t += step
        if abs(step) < 1e-10 * t:
            break
    return t


def _beta(a: float, b: float, x: float, rest: float) -> float:
    """The regularised incomplete beta function by its continued fraction; `rest` is 1 - x."""
    if x <= 0:
        return 0.0
    log_front = a * math.log(x) + b * math.log(rest) + math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for index in range(1, 1000):
        m, odd = divmod(index, 2)
        term = (-(a + m) * (a + b + m) if odd else m * (b - m)) * x / ((a + index - 1) * (a + index))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return math.exp(log_front) / a / fraction
