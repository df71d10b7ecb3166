import numpy as np


def in_order(n, x):
    return np.sort(x)


def running_sum(n, x):
    return np.cumsum(x), [n]
