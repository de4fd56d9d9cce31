"""COMBO: score generated against retrieved passages, and pair them."""
