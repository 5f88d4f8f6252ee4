"""The share of the reference's mutants that the cases kill. See docs/mutation.md."""
