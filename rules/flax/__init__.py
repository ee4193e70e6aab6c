"""Flax: linen, NNX, and the shapes of layers, which Equinox shares."""
