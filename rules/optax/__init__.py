"""Optax: losses and optimizers."""
