"""From a question to a plan, without a model.

The question is cut into mentions, and each rule uses up those that it accounts for. A plan stands only if
none that matters is left.
"""
