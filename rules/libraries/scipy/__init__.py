"""SciPy, and the parts of `jax.scipy` that mirror it."""

from ...modeling.packages import Package

PACKAGE = Package(
    arrays="numpy",
    over_source=True,
    has_odd_empties=True,
    lookalikes=("scipy.sparse",),
    reexports=(
        ("scipy._lib._array_api.xpx", "array_api_extra"),
        ("scipy._lib.array_api_extra", "array_api_extra"),
        ("scipy._external.array_api_extra", "array_api_extra"),
    ),
    elsewhere=(("scipy._lib._array_api", "array_api_compat"),),
)
