"""A simulated provider and its verdict, for the tests that people write themselves."""
