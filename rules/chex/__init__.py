"""chex: its shape assertions, types and dataclass."""
