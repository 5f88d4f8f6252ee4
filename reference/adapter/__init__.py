"""The reference's adapter: `python -m mediaconform.reference.adapter`. With `--real-time` it has no `clock`."""
