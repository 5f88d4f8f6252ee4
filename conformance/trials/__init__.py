"""A subject meets a simulated provider under a disturbance, and its harms are read from the provider's notes."""
