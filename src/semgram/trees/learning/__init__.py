"""Yoshinaka's distributional learners of IO context-free tree grammars. docs/trees.md explains the method."""
