def check_limits(text: str) -> None:
    """Refuse text that the native parser cannot take."""
