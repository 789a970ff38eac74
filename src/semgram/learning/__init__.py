"""The learners, and their evaluation."""
