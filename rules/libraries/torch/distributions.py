"""`torch.distributions`, on the batch and event shapes that all libraries of distributions share."""

from __future__ import annotations

from ...modeling import (
    Array,
    Axes,
    Class,
    Function,
    Instance,
    Invocation,
    Op,
    Unsure,
    Value,
    alias,
    attributes,
    call_method,
    constant,
    distributions,
    model,
    to_axes,
    within,
)
from ...modeling.distributions import Shapes, shapes_of, store
from ...modeling.networks import declare

NAMESPACE = "torch.distributions"
DISTRIBUTION, TRANSFORM = Class(f"{NAMESPACE}.Distribution"), Class(f"{NAMESPACE}.Transform")
constant(DISTRIBUTION, DISTRIBUTION.name)
constant(TRANSFORM, TRANSFORM.name)
_INVERSE = declare(TRANSFORM, f"{NAMESPACE}._InverseTransform")
for _part in [
    "distribution",
    "normal",
    "categorical",
    "bernoulli",
    "beta",
    "uniform",
    "multivariate_normal",
    "kl",
    "transforms",
    "utils",
]:
    alias(f"{NAMESPACE}.{_part}", NAMESPACE)

_FAMILIES = {
    "Normal LogNormal Laplace Cauchy Gumbel": "loc scale",
    "Uniform": "low high",
    "Beta Kumaraswamy": "concentration1 concentration0",
    "Gamma InverseGamma": "concentration rate",
    "Exponential Poisson": "rate",
    "HalfNormal HalfCauchy": "scale",
    "Chi2": "df",
    "StudentT": "df loc scale",
    "Weibull": "scale concentration",
    "VonMises": "loc concentration",
    "Bernoulli Geometric ContinuousBernoulli": "probs logits",
    "Binomial NegativeBinomial": "total_count probs logits",
    "RelaxedBernoulli": "-temperature probs logits",
    "Dirichlet": "concentration:n -> n",
    "OneHotCategorical OneHotCategoricalStraightThrough": "probs:n logits:n -> n",
    "RelaxedOneHotCategorical": "-temperature probs:n logits:n -> n",
    "Multinomial": "-total_count probs:n logits:n -> n",
    "MultivariateNormal": "loc:n covariance_matrix:nn precision_matrix:nn scale_tril:nn -> n",
    "LowRankMultivariateNormal": "loc:n cov_factor:nr cov_diag:n -> n",
}
_WITHOUT_RSAMPLE = (
    "Distribution Poisson Bernoulli Geometric Binomial NegativeBinomial Categorical OneHotCategorical Multinomial"
    " VonMises MixtureSameFamily"
)
distributions.declare_families(DISTRIBUTION, NAMESPACE, _FAMILIES)
distributions.declare_families(DISTRIBUTION, NAMESPACE, {"Categorical": "probs:n logits:n"}, "int")
for _name in ("Independent", "MixtureSameFamily"):
    declare(DISTRIBUTION, f"{NAMESPACE}.{_name}")


def of_any(names: str) -> list[str]:
    return within(DISTRIBUTION.name, names)


@model(of_any("__init__"))
def make(op: Op, self: Instance, batch_shape: Axes = (), event_shape: Axes = (), validate_args: Value = None) -> None:
    op.checked = True
    store(op, self, Shapes(batch_shape, event_shape))


@model(f"{NAMESPACE}.Independent.__init__", ignoring="validate_args")
def make_independent(op: Op, self: Instance, base_distribution: Value, reinterpreted_batch_ndims: int) -> None:
    shapes = distributions.independent(op, shapes_of(op, base_distribution), reinterpreted_batch_ndims)
    store(op, self, shapes, base_dist=base_distribution)


@model(f"{NAMESPACE}.MixtureSameFamily.__init__", ignoring="validate_args")
def make_mixture(op: Op, self: Instance, mixture_distribution: Value, component_distribution: Value) -> None:
    weights, components = shapes_of(op, mixture_distribution), shapes_of(op, component_distribution)
    # Unlike other libraries', its batch is that of the components alone.
    distributions.mixed(op, weights, components)
    store(op, self, components._replace(batch=op.core(Array(components.batch), 1)[0]))


@model(of_any("sample rsample"))
def sample(op: Op, self: Instance, sample_shape: Value = ()) -> Value:
    if op.function == "sample" and isinstance(attributes.find(op.m, self.cls.mro, "rsample"), Function):
        op.delegates = True
        return op.call(attributes.get(op.m, self, "rsample", op.node), sample_shape)
    return distributions.sample(op, shapes_of(op, self), to_axes(op, sample_shape))


@model(of_any("log_prob cdf icdf"))
def log_prob(op: Op, self: Instance, value: Array) -> Array:
    return distributions.log_prob(op, shapes_of(op, self), value)


@model(of_any("entropy"))
def entropy(op: Op, self: Instance) -> Array:
    return Array(shapes_of(op, self).batch, "float")


@model(of_any("mean mode stddev variance"), is_property=True)
def moment(op: Op, self: Instance) -> Array:
    shapes = shapes_of(op, self)
    return Array(shapes.axes, shapes.kind if op.function == "mode" else "float")


@model(of_any("has_rsample"), is_property=True)
def has_rsample(call: Invocation, distribution: Instance) -> Value:
    """The families that have none are the discrete ones, and two more."""
    family = next(cls for cls in distribution.cls.mro if not cls.node).name.rpartition(".")[2]
    if family == "Independent":
        base = attributes.get(call.m, distribution, "base_dist", call.node)
        return attributes.get(call.m, base, "has_rsample", call.node)
    return family not in _WITHOUT_RSAMPLE.split()


@model(of_any("expand"))
def expand(op: Op, self: Instance, batch_shape: Axes) -> Value:
    if self.cls.node or self.cls is DISTRIBUTION:
        raise Unsure
    return store(op, Instance(self.cls), distributions.expanded(op, shapes_of(op, self), batch_shape))


@model(f"{NAMESPACE}.kl_divergence")
def divergence(op: Op, p: Value, q: Value) -> Array:
    return distributions.divergence(op, shapes_of(op, p), shapes_of(op, q))


@model(f"{NAMESPACE}.broadcast_all")
def broadcast_all(op: Op, *values: Array) -> Value:
    return (Array(op.broadcast(*values)),) * len(values)


# A project's own transforms define `_call`, `_inverse` and `log_abs_det_jacobian`.


@model(f"{TRANSFORM.name}.__init__", takes_spread=True)
def make_transform(*_: Value, **__: Value) -> None:
    return None


@model(f"{TRANSFORM.name}.__call__")
def forward(call: Invocation, transform: Instance, x: Value) -> Value:
    if transform.cls is _INVERSE:
        return call_method(call, inverse(call, transform), "_inverse", x)
    return call_method(call, transform, "_call", x)


@model(f"{TRANSFORM.name}.inv", is_property=True)
def inverse(call: Invocation, transform: Instance) -> Value:
    if transform.cls is _INVERSE:
        return attributes.get(call.m, transform, "_inv", call.node)
    return Instance(_INVERSE, {"_inv": transform})


@model(f"{_INVERSE.name}.log_abs_det_jacobian")
def inverse_jacobian(call: Invocation, transform: Instance, x: Value, y: Value) -> Value:
    return call_method(call, inverse(call, transform), "log_abs_det_jacobian", y, x)


_POINTWISE = within(NAMESPACE, "ExpTransform SigmoidTransform TanhTransform SoftplusTransform")
for _name in _POINTWISE:
    declare(TRANSFORM, _name)


@model(within(" ".join(_POINTWISE), "_call _inverse log_abs_det_jacobian"))
def pointwise(op: Op, self: Instance, x: Array, y: Value = None) -> Array:
    return Array(x.axes, "float")
