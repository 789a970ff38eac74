"""Running a grammar backwards: from a meaning to its sentences, and from nothing to new pairs."""
