"""NumPy, and all that `jax.numpy` and the array methods share with it."""

from ...modeling.packages import Package

PACKAGE = Package(
    has_scalars=True,
    arrays="numpy",
    over_source=True,
    lookalikes=("numpy.nditer", "numpy.nested_iters"),
)
