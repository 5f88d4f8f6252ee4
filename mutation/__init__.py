"""Measures how many faults in the reference the cases catch. See docs/mutation.md."""
