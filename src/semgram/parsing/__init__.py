"""Sentence to meaning: the chart, its features, and derivations."""
