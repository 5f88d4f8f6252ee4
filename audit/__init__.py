"""Judges any client by what it does to a simulated provider. It needs no adapter."""
