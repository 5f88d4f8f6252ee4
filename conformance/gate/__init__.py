"""What makes a run a CI gate: settings, the baseline, shards, and the memory of the last failures."""
