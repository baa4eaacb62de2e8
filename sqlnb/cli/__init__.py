"""The command line. Each command parses, calls the public API and prints."""

from sqlnb.cli.app import app, main

__all__ = ["app", "main"]
