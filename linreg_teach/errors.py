"""The errors that the library raises."""


class LinregError(ValueError):
    """Base of every refusal. The message says what is wrong, where, and what to do."""
