"""Prints tails.csv: densities and tails from mpmath, as logarithms, down to about 1e-300.

Usage: python tails.py > tails.csv
"""
from collections.abc import Callable, Iterator

import mpmath as mp
from mpmath import mpf

mp.mp.dps = 60
Values = tuple[mpf, mpf, mpf]  # density or mass, P(X <= x), P(X > x)


def series(term: mpf, ratio: Callable[[int], mpf]) -> mpf:
    """Sums positive terms, each the one before times ratio(i)."""
    total, i = term, 0
    while term > total * mpf("1e-45"):
        term *= ratio(i)
        total += term
        i += 1
    return total


def with_lower(density: mpf, lower: mpf) -> Values:
    return density, lower, 1 - lower


def with_upper(density: mpf, upper: mpf) -> Values:
    return density, 1 - upper, upper


def normal(x: mpf, mean: mpf, sigma: mpf) -> Values:
    return mp.npdf(x, mean, sigma), mp.ncdf((x - mean) / sigma), mp.ncdf((mean - x) / sigma)


def lognormal(x: mpf, mu: mpf, sigma: mpf) -> Values:
    density, lower, upper = normal(mp.log(x), mu, sigma)
    return density / x, lower, upper


def uniform(x: mpf, low: mpf, high: mpf) -> Values:
    return 1 / (high - low), (x - low) / (high - low), (high - x) / (high - low)


def discrete_uniform(k: mpf, low: mpf, high: mpf) -> Values:
    return uniform(k + 1, low, high + 1)


def gamma(x: mpf, shape: mpf, rate: mpf) -> Values:
    y = rate * x
    density = rate * mp.exp((shape - 1) * mp.log(y) - y - mp.loggamma(shape))
    if y < shape:
        return with_lower(density, series(density * x / shape, lambda i: y / (shape + 1 + i)))
    if shape > 1000:  # a whole number here: the Poisson sum ends
        return with_upper(density, series(density / rate, lambda i: (shape - 1 - i) / y))
    return with_upper(density, mp.gammainc(shape, y, mp.inf, regularized=True))


def chi2(x: mpf, dof: mpf) -> Values:
    return gamma(x, dof / 2, mpf(0.5))


def exponential(x: mpf, rate: mpf) -> Values:
    return rate * mp.exp(-rate * x), -mp.expm1(-rate * x), mp.exp(-rate * x)


def poisson(k: mpf, mean: mpf) -> Values:
    mass, upper, lower = gamma(mean, k + 1, mpf(1))
    return mass, lower, upper


def beta(x: mpf, a: mpf, b: mpf) -> Values:
    density = x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)
    if x < a / (a + b):
        return with_lower(density, series(density * x * (1 - x) / a, lambda i: x * (a + b + i) / (a + 1 + i)))
    return with_upper(density, series(density * x * (1 - x) / b, lambda i: (1 - x) * (a + b + i) / (b + 1 + i)))


def binomial(k: mpf, n: mpf, p: mpf) -> Values:
    mass = mp.binomial(n, k) * p**k * (1 - p) ** (n - k)
    if k < n * p:
        return with_lower(mass, series(mass, lambda i: (k - i) / (n - k + 1 + i) * (1 - p) / p))
    return with_upper(mass, series(mass * (n - k) / (k + 1) * p / (1 - p), lambda i: (n - k - 1 - i) / (k + 2 + i) * p / (1 - p)))


def pascal(n: mpf, k: mpf, p: mpf) -> Values:
    _, upper, lower = binomial(k - 1, n, p)
    return mp.binomial(n - 1, k - 1) * p**k * (1 - p) ** (n - k), lower, upper


def geometric(n: mpf, p: mpf) -> Values:
    return with_upper(p * (1 - p) ** (n - 1), (1 - p) ** n)


def student(t: mpf, dof: mpf) -> Values:
    density = (1 + t * t / dof) ** (-(dof + 1) / 2) / mp.sqrt(dof) / mp.beta(dof / 2, 0.5)
    far = mp.betainc(dof / 2, 0.5, 0, dof / (dof + t * t), regularized=True) / 2
    return with_lower(density, far) if t < 0 else with_upper(density, far)


def cauchy(x: mpf, location: mpf, scale: mpf) -> Values:
    z = (x - location) / scale
    return 1 / (mp.pi * scale * (1 + z * z)), mp.atan2(1, -z) / mp.pi, mp.atan2(1, z) / mp.pi


def pareto(x: mpf, scale: mpf, shape: mpf) -> Values:
    return with_upper(shape / x * (scale / x) ** shape, (scale / x) ** shape)


def noncentral_chi2(x: mpf, dof: mpf, shift: mpf) -> Values:
    last = int(shift + mp.sqrt(shift * x)) + 100
    terms = [[poisson(mpf(j), shift / 2)[0] * v for v in chi2(x, dof + 2 * j)] for j in range(last)]
    density, lower, upper = (mp.fsum(column) for column in zip(*terms))
    return density, lower, upper


def landau(x: mpf, location: mpf, scale: mpf) -> Values:
    """Inverts the Laplace transform s^s: through the saddle point on the left, along the cut on the right."""
    z = (x - location) / scale
    if z < 1:
        c = mp.exp(-z - 1)
        knots = [mp.sqrt(1 + c) * i for i in range(40)]

        def line(power: int) -> mpf:
            def integrand(y: mpf) -> mpf:
                s = mp.mpc(c, y)
                return mp.re(mp.exp(s * mp.log(s) + z * s + c) / s**power)

            return mp.quad(integrand, knots) * mp.exp(-c) / mp.pi

        return with_lower(line(0) / scale, line(1))

    def cut(power: int) -> mpf:
        return mp.quad(lambda u: mp.exp(-u / z * mp.log(u / z) - u) * mp.sincpi(u / z) * u**power, [0, 1, 4, 16, 64, 200])

    return with_upper(cut(1) / z**2 / scale, cut(0) / z)


CASES: list[tuple[Callable[..., Values], str, str]] = [
    (normal, "1,2", "-73 -30 -1 1.5 9 40 62 75"),
    (lognormal, "0.5,2", "1e-31 1e-5 1 30 1e12 1e32"),
    (uniform, "0,3", "1e-300 1 2.999999999"),
    (discrete_uniform, "-2,1000000000000", "-2 5 999999999999"),
    (exponential, "2", "1e-300 1e-9 0.3 20 345"),
    (gamma, "0.001,1", "1e-300 0.01 0.9 1.1 670"),
    (gamma, "2.5,0.1", "1e-118 1 34 36 7000"),
    (gamma, "100000000,1", "99631000 99990000 100000001 100030000 100370000"),
    (chi2, "1", "1e-300 0.5 2.9 25 1370"),
    (chi2, "301", "1.2 200 300 305 2280"),
    (poisson, "1e-8", "0 1 32"),
    (poisson, "3", "0 2 3 40 205"),
    (poisson, "680", "0 100 680 1850"),
    (poisson, "100000", "88600 98100 99999 100001 101900 102100 111900"),
    (poisson, "1000000", "963300 990000 1000000 1003000 1037200"),
    (beta, "0.5,0.3", "1e-300 0.2 0.7 0.9999999999999"),
    (beta, "3,40", "1e-101 0.01 0.08 0.5 0.99999996"),
    (beta, "20000,10000", "0.563 0.66 0.667 0.76"),
    (binomial, "100,0.3", "0 29 30 90 99"),
    (binomial, "1000000,0.5", "481500 499999 500400 518400"),
    (binomial, "1000000000000,1e-11", "0 9 10 30 280"),
    (geometric, "0.2", "1 4 3090"),
    (geometric, "1e-12", "1 1000000000000 600000000000000"),
    (pascal, "200,0.04", "200 1000 5000 30000"),
    (student, "0.5", "-1e300 -1 0.001 1e150"),
    (student, "1", "-1e299 -1e99 2 1e101"),
    (student, "4", "-1e75 -3 1e-9 0.5 1e30"),
    (student, "1000", "-54 -1 1.8 20"),
    (student, "100000000", "-5 0.3 1.7 1.8"),
    (cauchy, "91.19,1.25", "-1e299 0 91 95 1e20 1e299"),
    (pareto, "2,3", "2.000000001 3 1e100"),
    (noncentral_chi2, "1,4", "1e-300 0.1 4.9 5.1 100 1500"),
    (noncentral_chi2, "7.5,300", "1e-60 10 300 310 2900"),
    (landau, "0,1", "-7.5 -5 -3.3 -1 -0.01 0 0.7 1.4 10 300 1e6 1e12 1e17 1e18 1e299"),
    (landau, "10,2", "1 11 50"),
]


def rows() -> Iterator[str]:
    for function, parameters, points in CASES:
        for x in points.split():
            values = function(*(mpf(float(v)) for v in [x, *parameters.split(",")]))
            logs = (repr(float(mp.log(v))) for v in values)
            yield ",".join([f'"{function.__name__.replace("_", "-")}:{parameters}"', x, *logs])


print("distribution,x,log_pdf,log_cdf,log_sf", *rows(), sep="\n")
