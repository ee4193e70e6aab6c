"""Selection, sets, statistics, sampled functions and vector products."""

from differential import Case, against_the_library
from shapelint.rules.modeling import in_jnp, in_numpy, methods, shared

AXES = "<0|1|-1|2|None|(0,1)>"
AXIS = "<0|1|-1|2|-3>"
BOOL = "<True|False>"
EDGES = "xp.arange({k} + 1.0)"

CASES = [
    # Selection
    Case(shared("take"), f"F(f[*b n], <i[*c]|0>, <None|{AXIS}>)"),
    Case(in_numpy("take"), "F(f[n m], <3|[0, -4]|xp.arange(4)>, <None|0><|, mode='clip'>)", draws=20),
    Case(methods("take"), f"f[*b n].F(i[k], axis=<None|{AXIS}>)", draws=6),
    Case(shared("take_along_axis"), "F(f[#n m], i[#n k], <1|-1|0|None>)", draws=20),
    Case(in_numpy("put_along_axis"), "F(f[n m], i[#n k], <0|f[#k]>, 1)", draws=15),
    Case(in_jnp("put_along_axis"), "F(f[n m], i[#n k], <0|f[#k]>, 1, inplace=False)", draws=10),
    Case(in_numpy("put"), "F(f[n], <[0, 3]|2>, 1)", draws=8),
    Case(methods("put"), "f[n].F([0, 3], 1)", draws=8),
    Case(in_jnp("put"), "F(f[*b n], i[k], 1, inplace=False)", draws=3),
    Case(in_numpy("place putmask"), "F(f[n m], b[n m], 1)", draws=8),
    Case(in_jnp("place"), "F(f[n m], b[n m], 1, inplace=False)", draws=6),
    Case(in_numpy("copyto"), "F(f[n m], f[#m]<|, where=b[#n 1]>)", draws=15),
    Case(methods("fill"), "f[*b].F(0)", draws=2),
    Case(shared("choose"), "F(i[#n #m], <[f[#m], 1]|f[k #m]>, mode='clip')", draws=10),
    Case(methods("choose"), "i[#n #m].F([f[#m], 1], mode='wrap')", draws=6),
    Case(shared("select"), "F([b[#n], b[#m #n]], [f[n], 1]<|, f[#n]>)", draws=10),
    Case(shared("piecewise"), "F(xp.ones({n}), [xp.ones({n}, bool)], [abs, 0])", draws=2),
    Case(in_numpy("compress"), "F([True], f[*b n], <None|0|-1|2>)", exact=False, draws=8),
    Case(in_jnp("compress"), "F(b[n], f[n m], <None|0>, size=1)", catches=False, draws=6),
    Case(methods("compress"), "f[n m].F(xp.array([True]), axis=0)", exact=False, draws=2),
    Case(in_numpy("extract"), "F(b[n], f[n])", exact=False, catches=False, draws=4),
    Case(in_jnp("extract"), "F(b[n], f[n], size=1)", catches=False, draws=4),
    Case(in_numpy("nonzero flatnonzero argwhere where unique_values"), "F(f[*b])", exact=False),
    Case(in_jnp("nonzero flatnonzero argwhere where unique_values"), "F(f[*b n], size={k})", draws=4),
    Case(methods("nonzero"), "f[n].F()", exact=False, draws=2),
    Case(shared("searchsorted"), "F(f[n], f[*b])", draws=10),
    Case(methods("searchsorted"), "f[n].F(f[*b])", draws=4),
    Case(shared("digitize"), f"F(f[*b], {EDGES})", draws=4),
    # Sets
    Case(in_numpy("unique"), f"F(f[*b n], {BOOL}, {BOOL}, {BOOL}, <None|{AXIS}>)", exact=False, draws=20),
    Case(in_jnp("unique"), f"F(f[*b n], {BOOL}, True, {BOOL}, <None|0|-1>, size={{k}})", draws=8),
    Case(in_numpy("unique_all unique_counts unique_inverse"), "F(f[*b n])", exact=False, draws=3),
    Case(in_jnp("unique_all unique_counts unique_inverse"), "F(f[*b n], size={k})", draws=3),
    Case(shared("isin") + in_numpy("in1d"), "F(f[*b], f[*c], invert=True)", draws=4),
    Case(in_numpy("union1d setdiff1d setxor1d intersect1d"), "F(f[*b], f[*c])", exact=False, draws=3),
    Case(in_jnp("union1d setdiff1d setxor1d intersect1d"), "F(f[n], f[m], size={k})", draws=2),
    Case(in_jnp("intersect1d"), "F(f[n], f[m], return_indices=True, size=2)", draws=2),
    # Statistics
    Case(shared("percentile quantile"), f"F(f[*b n m], <0.5|f[k]>, {AXES}, keepdims={BOOL})"),
    Case(shared("nanpercentile nanquantile"), f"F(f[n m], <0.5|f[k]>, <None|0|-1>, keepdims={BOOL})", catches=False),
    Case(shared("average"), f"F(f[n m], {AXES}, <None|f[n]|f[m]>, {BOOL}, keepdims={BOOL})", draws=25),
    Case(shared("average"), "F(f[n m], <None|0>, f[n m])", draws=8),
    Case(shared("cov corrcoef"), "F(f[<|k> n]<|, f[<|j> n]>)", draws=10),
    Case(shared("cov"), "F(f[<4|5> <|k>]<|, f[4 <|j>]>, rowvar=False)", exact=False, catches=False, draws=10),
    Case(in_numpy("bincount"), "F(i[n], <None|f[n]>, 3)", exact=False, draws=12),
    Case(in_jnp("bincount"), "F(i[n], <None|f[n]>, length={k})", draws=8),
    Case(shared("histogram histogram_bin_edges"), f"F(f[*b n]<|, {{k}}|, {EDGES}>)"),
    Case(shared("histogram"), "F(f[n], weights=f[n])", draws=6),
    Case(shared("histogram2d"), f"F(xp.ones({{n}}), xp.ones({{n}})<|, 3|, [2, {{k}}]|, [{EDGES}, 2]>)", draws=5),
    Case(in_numpy("histogram2d"), "F([1, 2], [1, 2], <[0, 1, 2]|xp.arange(5)|xp.array([2, 3])>)", draws=6),
    Case(shared("histogramdd"), f"F(f[n 2], <3|[2, 3]|[{EDGES}, 2]>)", catches=False, draws=6),
    # Sampled functions
    Case(shared("diff"), f"F(f[*b n], <0|1|2>, {AXIS}<|, prepend=0|, append=f[*b k]>)", draws=25),
    Case(shared("ediff1d"), "F(f[*b]<|, f[k]|, f[], f[k]>)", draws=6),
    Case(shared("gradient"), f"F(f[*b n], <|2.0, >axis={AXES})", draws=12),
    Case(shared("gradient"), "F(f[4 n], f[n], axis=1)", draws=8),
    Case(shared("trapezoid") + in_numpy("trapz"), "F(f[*b n], <None|f[n]|f[*b n]>)", exact=False, catches=False),
    Case(shared("trapezoid"), f"F(f[*b n], dx=2, axis={AXIS})", draws=8),
    Case(shared("unwrap"), f"F(f[*b n], axis={AXIS})", draws=6),
    Case(shared("interp"), "F(f[*b], f[n], f[n])", draws=12),
    Case(shared("convolve correlate"), "F(f[n], f[m]<|, 'full'|, 'same'|, 'valid'>)", draws=10),
    Case(shared("bartlett blackman hamming hanning"), "F({n})", draws=2),
    Case(shared("kaiser"), "F({n}, 2.0)", draws=2),
    # Vector products
    Case(shared("cross"), "F(f[*b <3|3|4>], f[*b 3])"),
    Case(shared("cross"), "F(f[3 n], f[<3 n|n 3>], <axis=0|axisa=0|axisa=0, axisc=0>)", catches=False, draws=10),
    Case(shared("vecdot"), "F(f[*b #m n], f[#m n], axis=<-1|-2>)", draws=10),
    Case(shared("matvec"), "F(f[*b n m], f[*b m])", draws=10),
    Case(shared("vecmat"), "F(f[*b n], f[*b n m])", draws=10),
]

test_numpy_analysis = against_the_library(CASES)
