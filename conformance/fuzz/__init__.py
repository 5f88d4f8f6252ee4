"""Compares a port with the reference on generated cases."""
