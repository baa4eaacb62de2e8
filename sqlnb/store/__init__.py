"""Writes and reads one whole revision of a model."""
