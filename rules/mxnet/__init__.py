"""The NumPy interface of MXNet."""
