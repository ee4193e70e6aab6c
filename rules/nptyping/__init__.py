"""The annotations of nptyping."""
