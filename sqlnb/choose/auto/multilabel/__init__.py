"""What the search does otherwise when a row has any number of labels. Start at search.py."""
