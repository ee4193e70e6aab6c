"""The layers of linen and NNX against the library."""

import flax.nnx  # noqa: F401 - the templates reach it through `flax`
from differential import Case, against_the_library

RNGS = "rngs=flax.nnx.Rngs(0)"
PAIR = "<1|2|(1, 2)>"
PADDING = "<1|(1, 0)|((0, 1), (2, 1))|'SAME'|'VALID'|'CIRCULAR'>"
CELLS = {"GRUCell": "f[b h]", "SimpleCell": "f[b h]"} | dict.fromkeys(
    ("LSTMCell", "OptimizedLSTMCell"), "(f[b h], f[b h])"
)


def linen(name, options, inputs, draws=8, method="__call__", **expected):
    template = f"flax.linen.{name}({options}).init_with_output(jax.random.key(0), {inputs}, method='{method}')[0]"
    return Case([f"flax.linen.{name}.{method}"], template, draws=draws, **expected)


def nnx(name, options, inputs, draws=5, method="__call__", **expected):
    template = f"flax.nnx.{name}({options}, {RNGS}).{method}({inputs})"
    return Case([f"flax.nnx.{name}.{method}"], template, draws=draws, **expected)


def both(names, template, draws=6, **expected):
    names = [f"flax.{library}.{name}" for library in ("linen", "nnx") for name in names.split()]
    return Case(names, template, draws=draws, **expected)


CASES = [
    linen("Dense", "{m}", "f[*b n]"),
    linen("DenseGeneral", "<{m}|({m}, 2)>, axis=<-1|(1, 0)|(-2, -1)>", "f[a b n]"),
    linen("Conv", f"{{o}}, (3, 2), {PAIR}, {PADDING}, kernel_dilation={PAIR}", "f[*b 6 7 c]", draws=20),
    linen("Conv", "4, <3|(2,)>, padding=<'CAUSAL'|2>, feature_group_count=2", "f[b n 4]"),
    linen("ConvTranspose", f"{{o}}, (3, 2), <None|(2, 3)>, {PADDING}, <None|(2, 1)>", "f[*b h 4 c]", draws=20),
    linen("Embed", "{n}, {m}", "i[*b]", draws=4),
    linen("Embed", "{n}, {m}", "f[*b m]", method="attend"),
    *(linen(name, "", "f[b n]", draws=3) for name in ("LayerNorm", "RMSNorm", "InstanceNorm")),
    linen("BatchNorm", "False, axis=<-1|2>", "f[b n]", draws=4, catches=False),
    linen("GroupNorm", "<2|None, 3>", "f[b n c]"),
    linen("Dropout", "0.1, deterministic=True", "f[*b]", draws=3),
    linen("Sequential", "[flax.linen.Dense({m}), flax.linen.relu, flax.linen.Dense(2)]", "f[b n]", draws=3),
    linen("MultiHeadDotProductAttention", "2", "f[b q n], f[b s m], <None|mask=b[b 1 q s]|mask=b[q s]>", draws=14),
    linen("MultiHeadAttention", "2, qkv_features=4, out_features=<None|3>", "f[*b q n]", draws=4),
    linen("SelfAttention", "1", "f[b q n], b[b 1 q q]", draws=4),
    *(linen(name, "{h}", f"{carry}, f[b n]", draws=4) for name, carry in CELLS.items()),
    *(linen(name, "{h}", "jax.random.key(0), ({b}, 3)", draws=1, method="initialize_carry") for name in CELLS),
    linen("RNN", "flax.linen.GRUCell({h}), <False|True>, <False|True>", "f[b t n]", draws=4),
    linen("Bidirectional", ", ".join(["flax.linen.RNN(flax.linen.GRUCell({h}))"] * 2), "f[b t n]", draws=2),
    linen("PReLU", "", "f[*b]", draws=2),
    nnx("Linear", "{n}, {m}", "f[*b n]", draws=10),
    nnx("LinearGeneral", "({a}, {n}), <{m}|({m}, 2)>, axis=<(1, 2)|(-2, -1)>", "f[b a n]"),
    nnx("Conv", f"{{c}}, {{o}}, (3, 2), {PAIR}, padding={PADDING}", "f[*b 6 7 c]", draws=10),
    nnx("ConvTranspose", "{c}, {o}, (3,), (2,), transpose_kernel=<True|False>", "f[b n c]"),
    nnx("Embed", "{n}, {m}", "i[*b]", draws=3),
    nnx("Embed", "{n}, {m}", "f[*b m]", method="attend"),
    *(nnx(name, "{n}", "f[b n]") for name in ("LayerNorm", "RMSNorm", "InstanceNorm", "BatchNorm")),
    nnx("GroupNorm", "{c}, 2", "f[b n c]"),
    nnx("Dropout", "0.1", "f[*b]", draws=2),
    nnx("MultiHeadAttention", "2, {n}, 4, <None|3>, decode=False", "f[b q n], f[b s n], mask=<None|b[b 1 q s]>"),
    *(nnx(name, "{n}, {h}", f"{carry}, f[b n]", draws=3) for name, carry in CELLS.items()),
    *(nnx(name, "{n}, {h}", f"({{b}}, 3), {RNGS}", draws=1, method="initialize_carry") for name in CELLS),
    nnx("RNN", f"flax.nnx.GRUCell({{n}}, {{h}}, {RNGS}), return_carry=<False|True>", "f[b t n]", draws=3),
    Case(
        ["flax.nnx.Sequential.__call__"],
        f"flax.nnx.Sequential(flax.nnx.Linear({{n}}, 2, {RNGS}), flax.nnx.relu)(f[b n])",
        draws=4,
    ),
    both("max_pool avg_pool", "F(f[*b h w c], <(2, 2)|(3,)>, <None|(2, 1)>, <'SAME'|'VALID'>)"),
    Case(["flax.nnx.min_pool"], "F(f[b n c], (2,), (2,), ((1, 0),))", draws=4),
    both("dot_product_attention", "F(f[*b q h d], f[*b s h d], f[*b s h d], mask=<None|b[#q s]>)", draws=12),
    both("make_attention_mask", "F(f[*b q], f[*b s], extra_batch_dims=<0|1>)", catches=False),
    both("make_causal_mask", "F(f[*b q])"),
    both("combine_masks", "F(f[b #q s], None, f[#b q s])"),
]
COVERS = [name.replace("__call__", "__init__") for case in CASES for name in case.names]

test_agrees_with_flax = against_the_library(CASES)
