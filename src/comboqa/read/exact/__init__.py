"""Exact answers from whole tables: a question becomes a typed plan, which runs over every row."""

from comboqa.read.exact.calculator import TableCalculator

__all__ = ["TableCalculator"]
