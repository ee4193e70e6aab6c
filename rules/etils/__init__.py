"""The annotations of etils."""
