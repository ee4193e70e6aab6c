"""How the grammars fail."""

MAX_LENGTH = 2000


class SpecError(ValueError):
    """The text is not valid in its grammar."""


class SpecTooLarge(SpecError):
    """The text may be valid, but is beyond what is analysed. It is no fault of the code."""


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise SpecTooLarge(f"the spec is longer than {MAX_LENGTH} characters")
