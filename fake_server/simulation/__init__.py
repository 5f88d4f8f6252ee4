"""Simulated providers: a JSON file says how one speaks, and this gives it jobs, files, faults and a ledger."""
