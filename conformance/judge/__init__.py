"""The judge: compares what a port did with what a case expects. It does no I/O."""
