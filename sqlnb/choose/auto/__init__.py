"""--auto and --binned: choose terms, bins and weights on a bounded sample. The database does the counting."""
