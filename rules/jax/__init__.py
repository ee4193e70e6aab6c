"""What JAX has beyond the models that it shares with NumPy."""
