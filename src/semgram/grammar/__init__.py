"""Grammars as data: categories, lexicons, tree grammars, and their files."""
