"""Reports: the JSON that a run writes, and the ways of showing it."""
