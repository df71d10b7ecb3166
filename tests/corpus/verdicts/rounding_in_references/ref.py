import math

import numpy as np

erfc = np.vectorize(math.erfc)
def expit(x): return np.exp(-np.logaddexp(0, -x))
def elu(n, x): return np.where(x > 0, x, np.expm1(np.minimum(x, 0)))
def softplus(n, x): return np.logaddexp(0, x)
def gelu_erf(n, x): return 0.5 * x * erfc(-x / np.sqrt(2))
def silu(n, x): return x * expit(x)
def hann(n, x): return x * (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(n) / n))
def fakeq(n, x): return (x / 0.03).round() * 0.03
def mean(n, x, m): return m + x.mean()
def sumsq(n, x, m): return m + (x * x).sum()
def total(n, x, m): return m + x.sum()
def avg(n, p): return np.floor((p[:, 0] * 0.5 + p[:, 1] * 0.5) + 0.5).astype(np.uint8)
W = np.array([0.299, 0.587, 0.114])
def luma(n, p): return (p @ W + 0.5).astype(np.uint8)
def flat(n, r, t): return np.stack([r + 100, t / 2], 1).ravel()
def pose(n, r, t): return np.array([r[0] + 100, 2 * r[0], t[0] / 2])
def wino(n, x, g): return np.correlate(x, g, "valid")
def lerp(n, s): return np.interp((np.arange(n) + .5) * 1000 / n - .5, np.arange(1000), s)
def lerp8(n, s): return np.round(lerp(n, s)).astype(np.uint8)
def rope(n, x):
    i = np.arange(n)
    return x * np.cos(i // 32 * 10000 ** (-(i % 32) / 32))
def widen(n, x): return expit(x)
def euler(n, v, p): return p + 1e-4 * v
def var(n, x): return x.var(1)
def even(n, p): return np.rint((p[:, 0] * 0.5 + p[:, 1] * 0.5)).astype(np.uint8)
