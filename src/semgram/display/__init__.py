"""Results and grammars as people see them: in the terminal, as SVG and in notebooks."""
