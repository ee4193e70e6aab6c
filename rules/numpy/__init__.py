"""NumPy, and all that `jax.numpy` and the array methods share with it."""
