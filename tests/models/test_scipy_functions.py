"""SciPy and `jax.scipy` beyond linear algebra, and masked arrays."""

import jax.scipy.optimize  # noqa: F401
from differential import Case, against_the_library
from shapelint.rules.libraries.numpy import fft, masked
from shapelint.rules.libraries.numpy.masked import in_ma
from shapelint.rules.libraries.scipy import distance, ndimage, signal, special, stats
from shapelint.rules.libraries.scipy.common import in_both
from shapelint.rules.libraries.scipy.jax_only import DISTRIBUTIONS
from shapelint.rules.libraries.scipy.ndimage import in_ndimage
from shapelint.rules.modeling import within

AXIS = "<0|1|-1|-3>"
BOOL = "<True|False>"
MODE = "<'full'|'same'|'valid'>"
OPERANDS = ["f[*b n]", "f[#n]", "f[#n]", "f[#m 1]"]
SEGMENTS = "<|, nperseg=16|, nperseg=15, noverlap=4|, nperseg=8, nfft=20|, nperseg=9, return_onesided=False>"
KDE = "jax.scipy.stats.gaussian_kde"
INTERPOLATOR = "jax.scipy.interpolate.RegularGridInterpolator"
FROZEN = "scipy.stats.distributions.rv_frozen"


def operands(count):
    return ", ".join(OPERANDS[:count])


def scipy_distributions(table, density):
    for name, count in table.items():
        valid = {"binom": "3, f[#n]", "nbinom": "3, f[#n]", "betabinom": "3, 1, f[#n]", "truncnorm": "0, f[#n]"}
        shapes = valid.get(name, ", ".join(["f[#n]"] * count))
        parameters = f"{shapes}{', ' * bool(count)}loc=i[#n]"
        functions = within(f"scipy.stats.{name}", f"{density} log{density} {stats.TAILS}")
        yield Case(functions, f"F(f[*b n], {parameters})", draws=1)
        yield Case([f"scipy.stats.{name}.rvs"], f"F({parameters}, size=({{m}}, {{n}}))", exact=False, draws=3)
        yield Case([f"scipy.stats.{name}"], f"F({parameters}).cdf(f[*b n])", draws=3)


def jax_distributions():
    counts = stats.CONTINUOUS | stats.DISCRETE | {"wrapcauchy": 1}
    for names, functions in DISTRIBUTIONS.items():
        for name in names.split():
            arguments = operands(1 + max(1, counts[name]))
            yield Case(within(f"jax.scipy.stats.{name}", functions), f"F({arguments})", catches=False, draws=2)


CASES = [
    # Special functions. Some take only integers as their first operand.
    *(Case(in_both("special", names), f"F({operands(n)})", draws=2) for n, names in special.IN_BOTH.items()),
    *(Case(special.in_scipy(names), f"F({operands(n)})", draws=2) for n, names in special.IN_SCIPY.items()),
    Case(in_both("special", "polygamma expn jn kn yn"), "F(i[*b n], f[#n])", draws=2),
    Case(in_both("special", "fresnel sici") + special.in_scipy("shichi airy airye lambertw"), "F(f[*b])", draws=2),
    Case(in_both("special", "multigammaln"), "F(f[*b] + 3, 2)", draws=4),
    Case(in_both("special", "zeta comb") + special.in_scipy("perm"), "F(f[*b n], f[#n])", draws=4),
    Case(in_both("special", "factorial") + special.in_scipy("factorial2"), "F(i[*b])", draws=4),
    Case(special.in_scipy("sph_harm_y"), "F(i[#n], i[#n], f[n], f[#n])", draws=6),
    Case(["jax.scipy.special.sph_harm_y"], "F(i[n], i[n], f[n], f[n], n_max=1)", exact=False, catches=False, draws=4),
    Case(in_both("special", "bernoulli"), "F(<0|1|5>)", draws=4),
    Case(in_both("special", "softmax log_softmax"), f"F(f[*b n m], axis=<None|{AXIS}>)"),
    Case(in_both("special", "logsumexp"), f"F(f[*b n m], <None|{AXIS}|(0, 1)>, <None|f[#m]>, {BOOL}, {BOOL})"),
    # Transforms
    Case(within("scipy.fft", fft.ALONG_ONE), f"F(xp.ones(({{n}} + 1, 4)), <None|{{k}} + 1>, {AXIS})"),
    Case(
        within("scipy.fft", f"{fft.ALONG_TWO} {fft.ALONG_MANY} hfft2 ihfft2 hfftn ihfftn"),
        "F(xp.ones((2, 3, 5))<|, ({k}, 4), (0, 1)|, (3, 4)>)",
    ),
    Case(within("scipy.fft", "fftshift ifftshift"), "F(f[*b n])", draws=3),
    Case(within("scipy.fft", "fftfreq rfftfreq"), "F({n})", draws=3),
    Case(in_both("fft", "dct idct") + within("scipy.fft", "dst idst"), f"F(f[n m], 2, <None|{{k}}>, {AXIS})"),
    Case(
        in_both("fft", "dctn idctn") + within("scipy.fft", "dstn idstn"),
        "F(xp.ones((2, 3, 5))<|, s=(2, 4), axes=(0, 1)|, axes=(1,)|, s=(3, 4, 2)|, s=(4,)>)",
        draws=8,
    ),
    # Signals
    Case(in_both("signal", "convolve correlate fftconvolve"), f"F(f[n k], f[m j], {MODE})", catches=False),
    Case(
        in_both("signal", "convolve correlate fftconvolve"), "F(xp.ones((3, 4)), xp.ones(<2|(2, 2)|(2, 5)>), 'valid')"
    ),
    Case(in_both("signal", "convolve2d correlate2d"), f"F(f[n k], f[m j], {MODE})", catches=False),
    Case(in_both("signal", "fftconvolve") + signal.in_scipy("oaconvolve"), f"F(f[k n], f[#k m], {MODE}, axes=[1])"),
    Case(in_both("signal", "detrend"), f"F(f[n m], {AXIS})", draws=8),
    Case(signal.in_scipy("filtfilt lfilter"), f"F([1, 1], [1, 0.5], xp.ones((9, 8)), {AXIS})", draws=6),
    Case(signal.in_scipy("sosfilt sosfiltfilt"), f"F(xp.ones((1, 6)), xp.ones((19, 18)), {AXIS})", draws=6),
    Case(signal.in_scipy("medfilt medfilt2d wiener hilbert"), "F(xp.ones((5, 6)))", draws=1),
    Case(signal.in_scipy("savgol_filter"), "F(xp.ones((5, 6)), 3, 1)", draws=1),
    Case(signal.in_scipy("hilbert resample"), "F(f[n m], {k}, axis=<0|1|-1>)", catches=False),
    Case(signal.in_scipy("resample_poly"), f"F(f[n m], <1|2|7>, <3|5>, {AXIS})"),
    Case(signal.in_scipy("decimate"), "F(xp.ones((2, 40 + {n})), {k} + 1)", draws=6),
    Case(signal.in_scipy("find_peaks"), "F(f[n])[0]", exact=False, draws=12),
    Case(signal.in_scipy("butter"), "F({n}, <0.2|0.2, 'high'|[0.1, 0.3], 'band'>, output=<'ba'|'sos'>)", draws=12),
    Case(within("scipy.signal.windows", signal.WINDOWS), "F({n} + 1, <1|1.0>)", draws=2),
    Case(signal.in_scipy("firwin savgol_coeffs firwin2"), "F(5, <0.5|1|[0, 1], [1, 0]>)", draws=8),
    Case(signal.in_scipy("correlation_lags"), f"F({{n}}, {{m}}, {MODE})", draws=16),
    Case(signal.in_scipy("get_window"), "F('hann', {n})", draws=2),
    Case(in_both("signal", "welch stft") + signal.in_scipy("spectrogram"), f"F(xp.ones((2, 40 + {{n}})){SEGMENTS})"),
    Case(
        in_both("signal", "stft"), f"F(xp.ones((41, 2)), nperseg=<7|8>, axis=0, boundary=None, padded={BOOL})", draws=6
    ),
    Case(in_both("signal", "csd") + signal.in_scipy("coherence"), f"F(xp.ones(40), xp.ones(40){SEGMENTS})", draws=5),
    Case(signal.in_scipy("periodogram"), "F(<f|c>[2 n]<|, nfft=8>)", draws=8),
    Case(
        in_both("signal", "istft"),
        f"F(xp.ones((5, {{n}} + 3))<|, nperseg=6, nfft=8|, noverlap=6>, boundary={BOOL})",
        draws=6,
    ),
    Case(in_both("signal", "istft"), "F(xp.ones((5, 3)), noverlap=6)", exact=False, draws=1),
    # Images
    Case(in_ndimage(ndimage.FILTERS), "F(f[*b n], 2)", draws=2),
    Case(in_ndimage(f"{ndimage.MORPHOLOGY} laplace spline_filter distance_transform_edt"), "F(f[*b n m])", draws=2),
    Case(in_ndimage("rank_filter percentile_filter"), "F(f[n m], 1, 2)", draws=2),
    Case(in_ndimage("generic_filter"), "F(f[n m], sum, 2)", draws=2),
    Case(in_ndimage("sobel prewitt"), f"F(f[n m], {AXIS})"),
    Case(in_ndimage("gaussian_filter1d uniform_filter1d minimum_filter1d maximum_filter1d"), f"F(f[n m], 2, {AXIS})"),
    Case(in_ndimage("convolve1d correlate1d"), f"F(f[n m], [1, 2], {AXIS})", draws=6),
    Case(in_ndimage("convolve correlate"), "F(f[n m], f[2 2])"),
    Case(in_ndimage("label"), "F(b[n m])[0]", draws=4),
    Case(in_ndimage("generate_binary_structure"), "F(<1|3>, 1)", draws=3),
    Case(in_ndimage("rotate"), f"F(f[*b n m], 30, reshape={BOOL})", exact=False, catches=False, draws=8),
    Case(in_ndimage("zoom"), "F(f[n m], <2|1.5|(0.5, 3)>)", draws=16),
    Case(in_ndimage("affine_transform"), "F(xp.ones((3, 4)), xp.eye(2)<|, output_shape=(2, 5)>)", draws=4),
    Case(in_both("ndimage", "map_coordinates"), "F(f[n m], <f[2 k]|[f[k j], f[k j]]|f[3 k]>, order=1)"),
    Case(in_ndimage(ndimage.MEASUREMENTS), "xp.asarray(F(f[n m]<|, i[n m]|, i[n m], [0, 0, 0]>))", catches=False),
    # Distances
    Case(distance.in_distance("jensenshannon"), f"F(xp.ones((2, 3)), xp.ones((<2|4>, 3)), axis={AXIS})", draws=6),
    Case(distance.in_distance("cdist"), "F(f[n k], f[m k])"),
    Case(distance.in_distance("pdist"), "F(f[n k])", draws=12),
    Case(distance.in_distance("squareform"), "F(<f[n]|i[n n]|scipy.spatial.distance.pdist(f[4 2])>)"),
    Case(distance.in_distance(distance.METRICS), "F(xp.ones(3), xp.ones(<3|4>))", draws=3),
    Case(in_both("cluster.vq", "vq"), "F(f[n k], f[m k])", catches=False, draws=8),
    # Statistics
    *scipy_distributions(stats.CONTINUOUS, "pdf"),
    *scipy_distributions(stats.DISCRETE, "pmf"),
    *jax_distributions(),
    Case(["scipy.stats.norm.rvs"], "xp.asarray(F(<|0, 1, {n}|xp.ones((3, 2))|size={*b}>))", draws=12),
    Case(["scipy.stats.norm.rvs"], "F(f[#n m])", exact=False, draws=8),
    Case(["scipy.stats.norm"], "F(f[#n]).<pdf|logpdf|logcdf|sf|logsf|ppf|isf>(f[*b n])"),
    Case(["scipy.stats.poisson"], "F(xp.ones(3)).<pmf(f[3])|logpmf(f[3])|rvs()|rvs((2, 3))|rvs(4)>"),
    Case(within("scipy.stats.multivariate_normal", "pdf logpdf"), "F(f[*b <3|3|2>], xp.ones(3), xp.eye(<3|3|2>))"),
    Case(["scipy.stats.multivariate_normal.rvs"], "F(xp.ones(3), xp.eye(3), <1|{n}|({n}, 2)>)", draws=10),
    Case(within("jax.scipy.stats.multivariate_normal", "pdf logpdf"), "F(f[*b n], f[n], <p[n n]|p[*b n n]|1.0>)"),
    Case(within("jax.scipy.stats.dirichlet", "pdf logpdf"), "F(f[n *b], f[n])", catches=False, draws=8),
    Case(
        in_both("stats", "sem mode") + within("scipy.stats", "skew kurtosis gmean hmean variation"),
        f"F(f[*b n m], axis=<None|{AXIS}>, keepdims={BOOL})",
    ),
    Case([*in_both("stats", "rankdata"), "scipy.stats.zscore"], f"F(f[n m], axis=<None|{AXIS}>)", draws=6),
    Case(within("jax.scipy.stats.multinomial", "pmf logpmf"), "F(i[n], 0, f[n])", exact=False, draws=6),
    Case([KDE], "F(xp.arange(12.0).reshape(<(12,)|(2, 6)>) ** 2)<|.evaluate|.pdf|.logpdf>(f[<n|2|2 n|3 n>])", draws=16),
    Case(
        [INTERPOLATOR], "F((xp.arange(2.0), xp.arange(3.0)), xp.ones(<(2, 3)|(2, 3, 4)>))(xp.ones((5, <2|3>)))", draws=6
    ),
    # Solvers
    Case(in_both("integrate", "trapezoid"), f"F(f[n m], axis={AXIS})", draws=6),
    Case(within("jax.scipy.sparse.linalg", "cg bicgstab gmres"), "F(xp.eye(3), xp.ones(3))[0]", draws=1),
    Case(["jax.scipy.optimize.minimize"], "F(lambda x: x @ x, xp.ones(3), method='BFGS').x", draws=1),
    Case(["scipy.optimize.minimize"], "F(lambda x, y: <(x - y) @ x|x - y>, f[n], <(f[n],)|f[n]>, tol=1).x"),
    Case(["scipy.optimize.least_squares"], "F(lambda x, a: a @ x, f[n], args=(f[m n],), max_nfev=2).<x|fun>"),
    Case(["scipy.optimize.fsolve"], "F(lambda x, a: a @ x, xp.ones(3), (f[<3|3|n> 3],))", draws=16),
    Case(["scipy.optimize.root"], "F(lambda x: x - f[n], f[n], method=<'hybr'|'lm'>).x", exact=False, catches=False),
    Case(["scipy.optimize.curve_fit"], "F(lambda x, a, b: a * x + b, f[6], f[6]<|, [1, 2]>)", catches=False),
    Case(
        ["scipy.integrate.solve_ivp"],
        "F(lambda t, y, a: a @ y, (0, 1), f[3], t_eval=[0, 1], args=(xp.eye(<3|3|2>, 3),)).y",
    ),
    Case(["scipy.integrate.odeint"], "F(lambda y, t, a: a @ y, f[n], xp.arange({k} + 1), (f[n n],))"),
    # Masked arrays
    Case(in_ma(masked.UNARY), "F(f[*b n])", draws=2),
    Case(in_ma(masked.BINARY), "F(f[*b n], f[#n])", draws=3),
    Case(in_ma("zeros ones empty masked_all arange identity"), "F({n})", draws=2),
    Case(in_ma(f"{masked.REDUCTIONS} max min ptp median count"), f"F(f[*b n m], axis={AXIS})"),
    Case(in_ma(masked.JOINS), "F([f[n m], f[n m]])"),
    Case(in_ma("reshape"), "F(f[n m], (-1, 2))", draws=6),
    Case(in_ma("swapaxes"), f"F(f[n m], 0, {AXIS})", draws=6),
    Case(in_ma("expand_dims"), f"F(f[n m], {AXIS})", draws=6),
    Case(in_ma("outer append"), "F(f[n], f[m])", draws=6),
    Case(in_ma("where"), "F(b[*b n], f[#n], 0)", draws=8),
    Case(in_ma("diff diag"), "F(f[<n|n m>])", draws=6),
    Case(in_ma("array masked_array MaskedArray"), "F(<f[n]|[[1, 2]]><|, mask=True>)", draws=4),
    Case(in_ma("getdata filled asarray masked_invalid fix_invalid getmaskarray"), "F(f[*b n])", draws=2),
    Case(in_ma("masked_equal masked_not_equal masked_greater masked_greater_equal"), "F(f[*b n], 0.5)", draws=2),
    Case(in_ma("masked_less masked_less_equal masked_values"), "F(f[*b n], 0.5)", draws=2),
    Case(in_ma("masked_inside masked_outside"), "F(f[*b n], 0.2, 0.5)", draws=2),
    Case(in_ma("masked_where"), "F(b[n #m], f[n m])", draws=16),
    Case(within("scipy.signal", "lfilter_zi"), "F(xp.ones({n} + 1), xp.ones({m} + 1))", draws=6),
    Case(in_ma("compressed"), "F(f[*b])", exact=False, draws=3),
]

# Methods, which the cases reach through their constructors.
COVERS = [
    *within(FROZEN, f"pdf logpdf pmf logpmf rvs {stats.TAILS}"),
    *within(KDE, "__call__ evaluate pdf logpdf"),
    f"{INTERPOLATOR}.__call__",
]

test_agrees_with_the_library = against_the_library(CASES)
