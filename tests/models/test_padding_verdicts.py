"""For each small function, shapelint's verdict is that of running it with and without padding."""

import pytest
from padded_runs import Case, really_leaks, reported

COVERS = ["numpy.__padded__"]

REDUCTIONS = "sum prod max min mean var median argmax argmin ptp nanmean nanstd nanmedian count_nonzero linalg.norm"
FILLS = ("x", *(f"np.where(mask, x, {fill})" for fill in ("0.0", "1.0", "-inf", "inf", "np.nan")))

RIGHT = """
np.tanh(x) * y + 1
np.cumsum(x)
np.cumprod(x)
x[0]
x * np.arange(n)
np.diff(x)
x[1:] - x[:-1]
x[::2]
np.repeat(x, 2, axis=0)
np.concatenate([np.zeros(1), x])
np.concatenate([x, np.zeros(1)])
np.concatenate([x * mask, np.zeros(1)])
np.concatenate([x[1:], w[:1]])
np.pad(x, (0, 2))[:n]
np.pad(x[1:], (0, 1))
np.pad(x[1:], (0, 1)) * np.pad(mask[1:], (0, 1))
np.where(np.arange(n) < length - 1, np.roll(x, -1), 0)
np.where(np.arange(n) > 0, np.roll(x, 1), 0)
np.convolve(x, w, "valid")
np.convolve(x, w, "same")
np.convolve(x * mask, w, "same")
np.convolve(x * mask + 1, w, "same")
np.convolve(x, w)[:n]
np.tril(np.ones((n, n))) @ x
np.triu(np.ones((n, n))) @ x
np.triu(np.ones((n, n))) @ (x * mask)
(x * mask).sum()
(x * mask).mean()
(x * mask).max()
np.abs(x * mask).max()
(x * mask).sum() / mask.sum()
(x * mask).sum() / n
(x * mask).sum() / len(x)
(X * mask[:, None]).sum() / X.size
(x * mask).mean() / mask.mean()
(x * mask).mean() * n / mask.sum()
(x * mask / mask.mean()).mean()
p = (X * mask[:, None]).mean(0); p / np.linalg.norm(p)
p = X.mean(0); p / np.linalg.norm(p)
p = X.max(0); p / np.linalg.norm(p)
(x * mask + 1).sum()
np.exp(x * mask).sum()
np.exp(np.where(mask, x, -inf)).sum()
((x * mask - w[0]) ** 2).sum()
((np.where(mask, y, x) - x) ** 2).sum()
((x * mask - y) ** 2).sum()
n - (~mask).sum()
x @ y
(x * mask) @ y
np.dot(mask, X)
X.T @ X
np.einsum("sd,se,s->de", X, X, mask)
np.tensordot(x, X, 1)
((X * mask[:, None]) @ W).sum(0)
((X * mask[:, None]) @ W + w).sum(0)
(X.reshape(-1, 3) * mask.reshape(-1, 1)).sum()
X.reshape(-1).sum()
(X * mask[:, None]).reshape(-1).sum()
softmax(x)
softmax(x * mask)
softmax(x) * mask
softmax(X, axis=-1)
p = softmax(x) * mask; p / p.sum()
p = softmax(x) * mask; p / (p.sum() + 1e-12)
p = softmax(x) * mask; (p @ X) / np.maximum(p.sum(), 1e-12)
softmax(np.where(mask, x, -inf))
softmax(np.where(mask, x, np.finfo(np.float32).min))
softmax(x + (1 - mask) * -1e9)
softmax(x - 1e9 * ~mask)
softmax(x + mask * -1e9 * 0 + mask)
softmax(x + np.log(mask))
softmax(np.where(~mask, x, -1e9))
softmax(np.where(mask, x, 1e-9))
softmax(np.where(mask, x, 1e9))
log_softmax(x)
log_softmax(np.where(mask, x, -inf))
logsumexp(x)
logsumexp(x, b=mask)
e = np.exp(x - x.max()) * mask; e / e.sum()
e = np.exp(x - x.max()); e / e.sum()
m = x.max(); np.log((np.exp(x - m) * mask).sum()) + m
np.where(mask, x, x.min()).max()
np.where(mask, x, x[0]).max()
softmax(np.where(mask, x - x.mean(), -inf))
m = x.mean(); (x - m) / np.sqrt((((x - m) * mask) ** 2).sum() / length)
x.mean(where=mask)
x.var(where=mask)
x.max(where=mask, initial=-inf)
x.sum(where=~mask)
np.average(x, weights=mask)
np.average(X, axis=0, weights=mask)
np.average(x, weights=np.abs(y))
x[mask].mean()
x[mask.sum() - 1]
x[length - 1]
x[-1]
x[n - 1]
(x * mask)[-1]
x[-2:].sum()
x[:2].sum()
np.cumsum(x)[-1]
np.cumsum(x * mask)[-1]
np.cumsum(x[::-1])[::-1]
np.cumsum((x * mask)[::-1])[::-1]
np.flip(np.cumsum(np.flip(x * mask)))
np.flip(x)
x + x[::-1]
x[::-1][0]
np.roll(x, 1)
np.roll(x, -1)
np.linspace(0, 1, n)
x * np.arange(n) / n
x * np.arange(n) / length
np.quantile(x, 0.25)
np.gradient(x)
np.trapezoid(x)
np.sort(x)
np.sort(np.where(mask, x, inf))
np.sort(np.where(mask, x, np.nan))
np.sort(np.where(mask, x, -inf))
np.sort(np.where(mask, x, -inf))[::-1]
np.sort(np.where(mask, x, -inf))[-1]
np.sort(x * mask)
np.argsort(np.argsort(x))
y[np.argsort(x)]
y[np.argsort(np.where(mask, x, inf))]
o = np.argsort(x); (y[o] * mask[o]).sum()
(x * (np.arange(n) < length)).sum()
(x * (np.arange(n) <= length)).sum()
(x * (length > np.arange(n))).sum()
(x * np.clip(length - np.arange(n), 0, 1)).sum()
np.where(np.arange(n) >= length, 0, x).sum()
(np.diff(x) * mask[1:]).sum()
(np.diff(x) * mask[:-1]).sum()
(np.diff(x * mask) ** 2).sum()
(x[:-1] * y[1:] * mask[1:]).sum()
(x[:-1] * y[1:] * mask[:-1]).sum()
W[ids].sum(0)
(W[ids] * mask[:, None]).sum(0)
X[np.arange(n), ids].sum()
np.take_along_axis(X, ids[:, None], axis=1).sum()
(X.argmax(-1) == ids).sum() / length
((X.argmax(-1) == ids) & mask).sum() / length
((X.argmax(-1) == ids) | ~mask).all()
(x - y < 3).all()
softmax(X @ X.T, axis=-1) @ X
softmax(np.where(mask[None, :], X @ X.T, -inf), axis=-1) @ X
softmax(np.where(mask[:, None], X @ X.T, -inf), axis=-1) @ X
softmax(np.where(mask[:, None], X @ X.T, -inf).T, axis=-1) @ X
softmax(np.where(np.outer(mask, mask), X @ X.T, -1e9), axis=-1) @ X
(softmax(np.where(np.outer(mask, mask), X @ X.T, -1e9), axis=-1) @ X).sum(0)
softmax(np.where(np.tri(n, dtype=bool), X @ X.T, -inf), axis=-1) @ X
i = np.arange(n); softmax(np.where(i[:, None] >= i, X @ X.T, -inf), axis=-1) @ X
i = np.arange(n); softmax(np.where(i[:, None] <= i, X @ X.T, -inf), axis=-1) @ X
((x[:, None] - x) ** 2 * mask).sum()
((x[:, None] - x) ** 2 * mask * mask[:, None]).sum()
x.sum() / np.maximum(mask.sum(), 1)
(X * mask[:, None] + 1).sum() / np.maximum((np.ones_like(X) * mask[:, None]).sum(), 1)
np.where(length > 0, x.sum() / length, 0.0)
np.where(length > 0, (x * mask).sum() / length, 0.0)
x[np.minimum(length - 1, n - 1)]
x[np.clip(length, 0, n - 1)]
np.sort(x)[length // 2]
np.sort(np.where(mask, x, inf))[length // 2]
np.roll(x, 1)[1:]
z = np.roll(x, 1); z[0] = 0; z
z = np.roll(x, -1); z[-1] = 0; z
z = np.roll(x * mask, -1); z[-1] = 0; z
z = np.array(x); z[-1] += 1; z[0]
np.flip(x) * mask
np.cumsum(np.flip(x * mask) * np.ones_like(x))[::-1]
np.convolve(x, w, "same") * mask
np.bincount(ids, minlength=3)
np.bincount(ids, weights=mask, minlength=3)
np.bincount(np.where(mask, ids, 3), minlength=4)[:3]
np.cov(X.T)
x * np.hanning(n)
(x * mask + 1).sum() - (n - mask.sum())
np.diag(log_softmax(X @ X.T, axis=1))
np.diag(log_softmax(np.where(mask, X @ X.T, -1e9), axis=1))
np.tanh(X.T.reshape(-1)).reshape(3, n).mean(1)
(np.tanh((X.T * mask).reshape(-1)).reshape(3, n)).sum(1)
x.sum() - (x * ~mask).sum()
np.pad(x[1:], (0, 1)).mean(where=mask)
(np.append((x * mask)[1:], 1.0) * mask).sum()
np.tile(x, 2)
(np.tile(x, 2) * np.tile(mask, 2)).sum()
p = np.pad(x, 1); p[:-2] + p[1:-1] + p[2:]
p = np.pad(x * mask, 1); p[:-2] + p[1:-1] + p[2:]
p = np.pad(x, (2, 0)); sum(w[i] * p[i : i + n] for i in range(3))
np.append(x * mask, 1.0).sum()
np.append(x, 1.0).sum()
(np.append(x, 1.0) * np.append(mask, True)).sum()
logsumexp(np.append(np.where(mask, x, -1e9), 0.0))
i = np.arange(n); softmax(np.where(np.abs(i[:, None] - i) <= 2, X @ X.T, -1e9), axis=-1) @ X
i = np.arange(n); d = i[:, None] - i; softmax(np.where((d >= 0) & (d < 3), X @ X.T, -1e9), axis=-1) @ X
softmax(np.where(mask[:, None] | mask, X @ X.T, -1e9), axis=-1) @ X
(x * mask * 0.9 ** np.arange(n)[::-1]).sum()
k = 0.9 ** (n - 1 - np.arange(n)) * mask; (x * k).sum() / k.sum()
x[n - 1 - np.argmax(mask[::-1])]
x[np.where(mask, np.arange(n), -1).max()]
X[np.argmax(x)]
X[np.argmax(np.where(mask, x, -inf))]
s = log_softmax(np.where(mask, x, -1e9)); (np.exp(s) * s).sum()
np.prod(1 - x * mask)
np.prod((1 - x) * mask)
np.tanh(np.cumsum(x * mask))[-1]
np.cumsum(x * mask).max()
np.cumsum(x * mask).mean()
np.nan_to_num(np.where(mask, x, np.nan)).sum()
(np.abs(x[:, None] - x) + 1e9 * np.eye(n)).min(1)
z = np.array(x); z[~mask] = 0; z.sum()
z = np.array(x); z[~mask] = 0; z.max()
z = np.array(X); v = z[:, 0]; v[~mask] = 0; z[:, 0].sum()
z = np.array(x); np.copyto(z, 0, where=~mask); z.sum()
z = np.array(x); v = z; v *= mask; z.sum()
z = np.array(x); np.multiply(z, mask, out=z); z.sum()
"""
IN_JAX = """
lax.cummax(x)
lax.cumsum(x, reverse=True)
lax.cumsum(x * mask, reverse=True)
lax.associative_scan(jnp.add, x)
lax.top_k(x, 2)[0]
lax.top_k(jnp.where(mask, x, -inf), 2)[0]
jnp.sort(jnp.where(mask, x, -inf), descending=True)
jax.nn.softmax(x, where=mask)
jax.nn.logsumexp(x, where=mask)
jax.nn.logsumexp(x * mask)
jax.nn.standardize(x * mask)
jax.nn.relu(x * mask).max()
jax.nn.sigmoid(x * mask).sum()
jax.ops.segment_sum(x, ids, 3)
jax.ops.segment_sum(x * mask, ids, 3)
jnp.zeros(3).at[ids].add(x)
jnp.zeros(3).at[ids].add(x * mask)
lax.dynamic_slice_in_dim(x, length - 1, 1)
(x * (lax.iota(int, n) < length)).max()
jnp.asarray(x)[length]
lax.conv(x[None, None], w[None, None], (2,), "SAME")[0, 0]
lax.conv((x * mask)[None, None], w[None, None], (2,), "SAME")[0, 0]
lax.conv((x * mask)[None, None], w[None, None], (1,), "SAME")[0, 0]
lax.conv_general_dilated(x[None, None], w[None, None], (1,), [(2, 0)])[0, 0]
lax.scan(lambda c, v: (0.5 * c + v, c), 0.0, x)[1]
lax.scan(lambda c, v: (0.5 * c + v, c), 0.0, x * mask)[0]
lax.scan(lambda c, v: (c + v, c), 0.0, x * mask)[0]
lax.scan(lambda c, v: (0.5 * c + v, c), 0.0, x * mask, reverse=True)[1]
lax.scan(lambda c, v: (0.5 * c + v + 1, c), 0.0, x * mask, reverse=True)[1]
lax.scan(lambda c, v: (0.5 * c + v, c), w[0], x * mask, reverse=True)[1]
lax.scan(lambda c, v: (c + v[1] * (jnp.tanh(c + v[0]) - c), c), 0.0, (x, mask))[0]
lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], 0.0), c), 0.0, (x, mask))[0]
lax.scan(lambda c, v: (lax.cond(v[1], lambda: c + v[0], lambda: c), c), 0.0, (x, mask))[0]
lax.scan(lambda c, i: (jnp.where(mask[i], c + x[i], c), c), 0.0, jnp.arange(n))[0]
lax.scan(lambda c, i: (c + x[i], c), 0.0, jnp.arange(n))[0]
lax.scan(lambda c, v: ((c[0] + 1, jnp.where(c[0] < length, c[1] + v, c[1])), v), (0, 0.0), x)[0][1]
lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], c),) * 2, 0.0, (x, mask))[1][-1]
lax.scan(lambda c, v: (c + v,) * 2, 0.0, x)[1][-1]
jnp.tanh(lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], c),) * 2, 0.0, (x, mask))[1])[-1]
lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], c), c + v[0]), 0.0, (x, mask))[1][-1]
lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], c), c), x[0], (x[1:], mask[:-1]))[0]
lax.scan(lambda c, v: (((v[0] + c[0] + c[1]) * v[1], v[0]), c[0] * v[1]), (0.0, 0.0), (x, mask), reverse=True)[0][0]
lax.scan(lambda c, v: (jnp.where(v[1], c + v[0], c),) * 2, 0.0, (x[::-1], mask))[1]
lax.reduce_window(x * mask, -inf, lax.max, (3,), (1,), "SAME")
lax.reduce_window(jnp.where(mask, x, -inf), -inf, lax.max, (3,), (1,), "SAME")
lax.fori_loop(0, n, lambda i, c: c + x[i], 0.0)
lax.fori_loop(0, n, lambda i, c: c + x[i] * mask[i], 0.0)
lax.scan(lambda b, e: (jax.nn.softmax(W) @ (e * b), b), jnp.ones(3), jnp.where(mask, x, 1.0), reverse=True)[1]
lax.scan(lambda c, v: (c * jnp.exp(c - jnp.maximum(c, v)), v), 1.0, jnp.where(mask, x, -inf))[0]
lax.fori_loop(0, length, lambda i, c: c + x[i], 0.0)
jax.vmap(lambda row: W @ row + w)(X).sum(0)
jax.vmap(lambda row, keep: (W @ row + w) * keep)(X, mask).sum(0)
jax.vmap(lambda column: column.mean(), in_axes=1)(X)
jax.vmap(lambda q: jax.nn.softmax(X @ q) @ X)(X)
jax.vmap(lambda q: jax.nn.softmax(X @ q, where=mask) @ X)(X)
H = X[:, None]; jax.nn.dot_product_attention(H, H, H)
H = X[:, None]; jax.nn.dot_product_attention(H, H, H, mask=mask[None, None])
H = X[:, None]; jax.nn.dot_product_attention(H, H, H, is_causal=True)
"""
WITH_OPTIONS = {
    "left": """
x[-1]
x[0]
x[length - 1]
x[n - length]
np.cumsum(x)
np.cumsum(x * mask)
np.cumsum(x[::-1])[::-1]
x * np.arange(n)
x * (np.cumsum(mask) - 1)
(x * (np.arange(n) < length)).sum()
(x * (np.arange(n) >= n - length)).sum()
i = np.arange(n); softmax(np.where(mask, x + 0.5 * i, -inf))
i = np.arange(n); np.where(mask, x * (i[:, None] - i), 0).sum(1)
np.pad(x[:-1], (1, 0))
np.pad((x * mask)[:-1], (1, 0))
(np.diff(x) * mask[1:]).sum()
(np.diff(x) * mask[:-1]).sum()
softmax(np.where(np.tri(n, dtype=bool), X @ X.T, -inf), axis=-1) @ X
softmax(np.where(np.tri(n, dtype=bool) & mask, X @ X.T, -1e9), axis=-1) @ X
lax.scan(lambda c, v: (0.5 * c + v, c), 0.0, x)[0]
lax.scan(lambda c, v: (0.5 * c + v, c), 0.0, x * mask)[0]
""",
    "fill=0": """
x.sum()
x.mean()
x.max()
(x**2).max()
np.cos(x).sum()
np.tanh(X @ W).sum(0)
np.tanh(X @ W + w).sum(0)
(x * (x != 0)).sum() / (x != 0).sum()
((x - x.sum() / length) ** 2).sum()
softmax(x)
""",
    "mask=~mask": """
(x * mask).sum() + x[0]
(x * ~mask).sum()
np.where(mask, 0, x).sum()
softmax(x + mask * -1e9)
softmax(x * ~mask)
""",
}

FUNCTIONS = [Case(f"np.{name}({filled})") for name in REDUCTIONS.split() for filled in FILLS]
FUNCTIONS += [Case(code) for code in (RIGHT + IN_JAX).splitlines() if code]
FUNCTIONS += [Case(code, options) for options, codes in WITH_OPTIONS.items() for code in codes.splitlines() if code]


@pytest.fixture(scope="module")
def leaky():
    return reported(FUNCTIONS)


@pytest.mark.parametrize("case", FUNCTIONS, ids=lambda case: " ".join(case).strip())
def test_a_leak_is_reported_if_and_only_if_padding_changes_the_result(case, leaky):
    assert (case in leaky) == really_leaks(case)
