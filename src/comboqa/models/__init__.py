"""Load, convert, quantise and run a model. Only this package knows the inference runtimes."""
