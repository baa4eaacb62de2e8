"""Writes a label into the rows that lack one."""
