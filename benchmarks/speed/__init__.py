"""ComboQA's speed beside the alternatives. docs/results/speed.md has the method."""
