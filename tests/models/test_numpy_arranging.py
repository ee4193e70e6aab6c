"""Rearranging, resizing, diagonals and grids."""

from differential import Case, against_the_library
from shapelint.rules.modeling import in_jnp, in_numpy, methods, shared

AXIS = "<0|1|-1|2|-3>"
BOOL = "<True|False>"
OFFSET = "<0|1|-1|3|-7>"
WIDTHS = "<1|(1,)|(1, 2)|((1, 2),)|((0, 0), (1, {k}))|[(0, 1)] * 3|(1, 2, 3)|-1|numpy.array([[1, 0], [2, 2]])>"

CASES = [
    # Rearranging
    Case(shared("flip"), f"F(f[*b n], <None|(0, 1)|{AXIS}>)", draws=10),
    Case(shared("flipud fliplr sort_complex"), "F(f[*b])", draws=6),
    Case(shared("roll"), f"F(f[*b n], <1|(1, 2)>, <None|(0, 0)|{AXIS}>)", draws=10),
    Case(shared("rot90"), "F(f[*b n m], <0|1|2|-1>, <(0, 1)|(1, 2)|(-1, 0)|(0, 0)>)", draws=12),
    Case(shared("rollaxis"), f"F(f[*b n m], {AXIS}, <0|1|2|-1>)"),
    Case(shared("sort argsort"), f"F(f[*b n], axis=<None|{AXIS}>)"),
    Case(shared("partition argpartition"), f"F(f[*b n], 0, {AXIS})"),
    Case(in_numpy("partition"), "F(f[n], <2|-4|[0, 3]>)", draws=10),
    Case(methods("argsort sort"), f"f[*b n].F(axis={AXIS})", draws=6),
    Case(methods("argpartition partition"), f"f[*b n].F(0, {AXIS})", draws=6),
    Case(shared("lexsort"), "F(<(f[n], f[n])|f[k n]|f[k n m]>)", draws=10),
    Case(shared("top_k"), f"F(f[*b n], 2, axis={AXIS})", draws=10),
    Case(in_numpy("require"), "F(f[*b], requirements='C')", draws=4),
    Case(methods("byteswap"), "f[*b].F()", draws=4),
    Case(methods("to_device"), "f[*b].F(xp.ones(1).device)", draws=4),
    # Resizing
    Case(shared("tile"), "F(f[*b], <2|{k}|(2, 1)|[1, {k}, 2]>)"),
    Case(shared("kron"), "F(f[*a], f[*b])", draws=10),
    Case(shared("repeat"), f"F(f[*b <n|3>], <2|{{k}}|numpy.array([1, 0, 2])|numpy.array([2])>, <None|{AXIS}>)"),
    Case(in_jnp("repeat"), "F(f[n m], i[n], 0, total_repeat_length={k})", draws=6),
    Case(methods("repeat"), f"f[*b n].F(2, axis=<None|{AXIS}>)", draws=6),
    Case(shared("resize"), "F(f[*b n], {*c})", draws=4),
    Case(shared("pad"), f"F(f[<n|n m|n m|n m j>], {WIDTHS}<|, 'edge'>)", draws=40),
    Case(in_numpy("pad"), "F(f[n m], <((1,), (2,))|{0: 2}|{-1: (1, 2)}>)", draws=8),
    Case(shared("insert"), "F(f[n m], <0|xp.array([1])|xp.array([0, 1])>, <0|f[#m]|f[#n]>, <None|0|1>)", draws=25),
    Case(in_numpy("insert"), "F(f[n], <slice(1, 3)|3|[4]>, 0)", draws=10),
    Case(shared("delete"), "F(f[n m], <0|2|slice(1, None, 2)|numpy.array([0, 1, 0])>, <None|0|1>)", draws=20),
    Case(in_numpy("delete"), "F(f[n m], b[n], 0)", exact=False, draws=6),
    Case(shared("trim_zeros"), "F(f[n])", exact=False, draws=3),
    Case(shared("packbits"), f"F(b[*b n], <None|{AXIS}>)", draws=8),
    Case(shared("unpackbits"), "F(i[*b n].astype('uint8'), <None|0|-1>, <None|3|-3>)", draws=8),
    # Diagonals
    Case(shared("diag diagflat tril triu"), f"F(f[*b n], {OFFSET})", draws=12),
    Case(shared("diagonal trace"), f"F(f[*b n m], {OFFSET}, {AXIS}, {AXIS})", draws=15),
    Case(methods("diagonal trace"), f"f[*b n].F({OFFSET})"),
    Case(shared("tri"), "F({n}, <None|{m}>)", draws=4),
    Case(shared("vander"), "F(f[n], <None|{m}>)", draws=8),
    Case(in_numpy("fill_diagonal"), "F(f[n <m|n n>], 0)", draws=10),
    Case(in_jnp("fill_diagonal"), "F(f[n m], 0, inplace=False)", draws=4),
    Case(shared("diag_indices"), "F({n}, <2|3>)", draws=3),
    Case(shared("diag_indices_from"), "F(f[n n])", draws=8),
    Case(in_numpy("tril_indices triu_indices"), f"F({{n}}, {OFFSET}, <None|{{m}}>)", draws=40),
    Case(in_jnp("tril_indices triu_indices"), f"F({{n}}, {OFFSET}, <None|{{m}}>)", draws=4),
    Case(shared("tril_indices_from triu_indices_from"), f"F(f[n m], {OFFSET})"),
    Case(shared("mask_indices"), "F(3, xp.triu)", exact=False, draws=1),
    # Grids
    Case(shared("meshgrid"), f"F(f[n]<|, f[m]|, f[m], f[k]>, sparse={BOOL}, indexing=<'xy'|'ij'>)"),
    Case(shared("ix_"), "F(i[n], i[m])", draws=8),
    Case(shared("indices"), f"F({{*b}}, sparse={BOOL})", draws=6),
    Case(shared("mgrid.__getitem__ ogrid.__getitem__"), "xp.<mgrid|ogrid>[<:{n}|0:1:5j><|, 1:7:2|, -1:1:0.5>]"),
    Case(shared("r_.__getitem__"), "xp.r_[<|'0,2', |'-1', |'1,2,0', |'0,3', ><f[n]|f[n m]|0|0:{n}>, f[<n|n m>]]"),
    Case(in_numpy("r_.__getitem__"), "xp.r_['0,3,<0|1|-2>', f[n m], f[n m]]", draws=6),
    Case(shared("c_.__getitem__"), "xp.c_[<f[n]|f[n m]|0:{n}|0:1:3j>, f[<n|n k>]]"),
    Case(shared("s_.__getitem__ index_exp.__getitem__"), "f[n m][xp.<s_|index_exp>[<1:|0|:, ::2>]]", draws=4),
    Case(in_numpy("ndindex"), "xp.array(list(F(<{n}, {m}|({n}, 2, 2)>)))", draws=4),
    Case(in_numpy("ndenumerate"), "xp.array([index for index, _ in F(f[n m])])", exact=False, draws=4),
    Case(shared("unravel_index"), "F(<i[*b]|7>, ({n}, {m}))", draws=10),
    Case(shared("ravel_multi_index"), "F((i[#n], i[n]), <(2, 3)|(2, 3, 4)>, mode='clip')", draws=10),
    Case(shared("fromfunction"), "F(lambda i, j: <i + j|i|xp.ones(2)>, ({n}, {m}))", draws=6),
]

test_numpy_arranging = against_the_library(CASES)
