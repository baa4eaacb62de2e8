"""Builds the statements from the templates. Nothing here runs them."""
