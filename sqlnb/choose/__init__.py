"""Decides which terms a model has."""
