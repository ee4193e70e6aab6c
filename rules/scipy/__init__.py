"""SciPy, and the parts of `jax.scipy` that mirror it."""
