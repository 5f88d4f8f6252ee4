"""The reference's adapters: `python -m mediaconform.reference.adapter`, and `….adapter.core` for the core alone."""
