"""Draws cases that lack their expectations. Nothing drawn here may be on a spec's list of what is left open."""
