"""Case files: from JSON on disk to checked, self-contained cases."""
