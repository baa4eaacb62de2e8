"""Carries out each verb, such as train or predict."""
