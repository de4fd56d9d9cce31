"""Where a stage runs: in this process, or on the machines of a Ray cluster."""

from comboqa.workers.mapping import GROUP, HERE, Workers, groups

__all__ = ["GROUP", "HERE", "Workers", "groups"]
