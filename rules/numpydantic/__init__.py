"""The annotations of numpydantic."""
