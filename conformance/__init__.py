"""The harness: loads cases, runs them on ports, judges what happened, and reports it."""
