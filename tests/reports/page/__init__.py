"""The page, in a real browser. This is a package so that its tests can share one browser."""
