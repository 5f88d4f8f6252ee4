"""Whole programs for `audit`. Each makes one generation, and saves it in MEDIACONFORM_OUT."""
