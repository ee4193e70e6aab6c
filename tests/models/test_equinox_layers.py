"""Equinox's layers and filtered transforms against the library."""

from differential import Case, against_the_library

KEY = "key=jax.random.key(0)"
LINEAR = f"equinox.nn.Linear({{n}}, {{m}}, {KEY})"
PAIR = "<1|2|(1, 2)>"
PADDING = "<0|1|(1, 0)|((0, 1), (2, 1))|'SAME'|'VALID'>"


def layer(name, options, inputs, draws=10, **expected):
    return Case([f"equinox.nn.{name}.__call__"], f"equinox.nn.{name}({options})({inputs})", draws=draws, **expected)


def function(names, template, draws=4, **expected):
    return Case([f"equinox.{name}" for name in names.split()], template, draws=draws, **expected)


def ranked(family, options):
    return [
        layer(f"{family}{rank}d", options, f"f[c {'6 5 7'[: 2 * rank - 1]}]", draws=4, catches=rank == 1)
        for rank in (1, 2, 3)
    ]


CASES = [
    layer("Linear", f"{{n}}, <{{m}}|'scalar'>, <True|False>, {KEY}", "f[n]", draws=25),
    layer("Linear", f"'scalar', {{m}}, {KEY}", "f[]"),
    layer("MLP", f"{{n}}, <{{m}}|'scalar'>, {{w}}, <0|1|2>, {KEY}", "f[n]"),
    layer("Embedding", f"<{{n}}, {{m}}|weight=f[n m]>, {KEY}", "i[]"),
    layer("LayerNorm", "({n}, {m})", "f[n m]"),
    layer("RMSNorm", "{n}", "f[n]"),
    layer("GroupNorm", "<1|2>, {c}", "f[c *b]", catches=False),
    layer("Dropout", "0.1", f"f[*b], {KEY}", draws=3),
    layer("RotaryPositionalEmbedding", "4", "f[n 4]"),
    layer("Identity", "", "f[*b]", draws=3),
    layer("Lambda", "xp.ravel", "f[*b]", draws=3),
    layer("Sequential", f"[{LINEAR}, equinox.nn.Lambda(jax.nn.relu)]", "f[n]"),
    layer(
        "MultiheadAttention",
        f"2, 4, {{k}}, <|output_size={{o}},> {KEY}",
        "f[q 4], f[s k], f[s 4], <None|b[q s]|b[2 q s]>",
        draws=16,
    ),
    layer("GRUCell", f"{{n}}, {{h}}, {KEY}", "f[n], f[h]", exact=False, catches=False),
    layer("LSTMCell", f"{{n}}, {{h}}, {KEY}", "f[n], (f[h], f[h])", exact=False, catches=False),
    layer("Conv", f"2, {{c}}, {{o}}, <1|3|(2, 3)>, {PAIR}, {PADDING}, {PAIR}, {KEY}", "f[c h 7]", draws=25),
    layer("Conv", f"1, 4, {{o}}, 2, groups=2, padding='SAME', padding_mode='CIRCULAR', {KEY}", "f[4 6]"),
    layer("ConvTranspose", f"2, {{c}}, {{o}}, <1|3|(2, 3)>, 2, {PADDING}, <0|1>, {PAIR}, {KEY}", "f[c 4 7]", draws=25),
    *ranked("Conv", f"{{c}}, {{o}}, 3, <1|2>, <0|1>, {KEY}"),
    *ranked("ConvTranspose", f"{{c}}, {{o}}, 3, 2, <0|1>, <0|1>, {KEY}"),
    *ranked("MaxPool", "<2|3>, <1|2|3>, <0|1>, <True|False>"),
    *ranked("AvgPool", "2, <1|2>"),
    *ranked("AdaptiveMaxPool", "<1|2>"),
    *ranked("AdaptiveAvgPool", "1"),
    Case(
        ["equinox.nn.BatchNorm.__call__", "equinox.nn.make_with_state"],
        "(lambda layer, state: layer(f[c *b], state, inference=True)[0])"
        "(*equinox.nn.make_with_state(equinox.nn.BatchNorm)({c}, 'batch', mode='batch'))",
        draws=4,
        catches=False,
    ),
    function("nn.Sequential.__getitem__", f"equinox.nn.Sequential([{LINEAR}] * 2)<[0]|[1:]>(f[n])"),
    function("nn.Sequential.__iter__", f"[each.weight for each in equinox.nn.Sequential([{LINEAR}])]"),
    function("nn.inference_mode tree_inference", f"F({LINEAR})(f[n])"),
    function("filter_jit filter_checkpoint", f"F(lambda net, x, k: net(x) + xp.ones((k, 1)))({LINEAR}, f[n], 3)"),
    function("filter_vmap if_array", f"equinox.filter_vmap({LINEAR}, in_axes=equinox.if_array(1))(f[n b])"),
    function(
        "filter_vmap", "F(lambda k: equinox.nn.Linear(2, {m}, key=k))(jax.random.split(jax.random.key(0))).weight"
    ),
    function("filter_pmap", "F(lambda x, k: x + xp.ones((k, 1)))(f[1 n], 3)", catches=False),
    function("filter_jacrev filter_jacfwd filter_hessian", f"F({LINEAR})(f[n])", draws=2),
    function("error_if", "F(f[*b], False, 'message')", draws=2),
    function("filter_grad", f"F(lambda net, x: net(x)<.sum()|.sum()|>)({LINEAR}, f[n]).weight", draws=8),
    function("filter_value_and_grad", f"F(lambda net, x: (net(x).sum(), x), has_aux=True)({LINEAR}, f[n])[0]"),
    function(
        "is_array is_inexact_array is_array_like is_inexact_array_like",
        "jax.tree.leaves(equinox.filter([f[n], i[m], 'text'], F))",
        draws=1,
    ),
    function("filter", "jax.tree.leaves(F([f[n], f[m]], [True, False], <True|False>))"),
    function("partition combine", f"equinox.combine(*equinox.partition({LINEAR}, equinox.is_array))(f[n])"),
    function("apply_updates", "F([f[n m], f[n]], [f[n m], None])", draws=10),
    function("tree_at", f"F(lambda net: net.weight, {LINEAR}, <f[m k]|replace_fn=lambda w: w[:, :1]>).weight"),
    function("tree_at", f"F(lambda net: (net.weight, net.bias), {LINEAR}, (f[j k], f[j]))(f[k])", catches=False),
]
# Each layer above is made as well as called.
COVERS = [name.replace("__call__", "__init__") for case in CASES for name in case.names]

test_agrees_with_equinox = against_the_library(CASES)
