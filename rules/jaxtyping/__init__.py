"""The annotations of jaxtyping."""
