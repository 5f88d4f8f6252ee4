"""What `call` and `doctor` do: one real call through the reference, and its recording as a case."""
