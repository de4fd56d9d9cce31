"""Whole tables as typed Arrow columns."""
