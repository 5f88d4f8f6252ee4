"""Faults in what the user asked for. They end a command with status 2."""


class UsageError(Exception):
    """Its message says what is wrong, and what to do next."""
