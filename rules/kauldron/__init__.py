"""The annotations of kauldron."""
