"""Errors, types, options, limits, quoting and rendering: what every other package uses."""
