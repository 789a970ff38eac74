"""Users' files and sentences: pairs, names and tokens."""
