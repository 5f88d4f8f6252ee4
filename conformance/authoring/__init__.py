"""Tools for port authors and spec authors: init, export, explain and lint."""
