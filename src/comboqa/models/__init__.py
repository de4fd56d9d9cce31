"""Load, convert, quantise and run a model. Only this package knows the inference runtimes."""

import os

# ONNX Runtime reads this as it is imported, and otherwise reports to its maker before any call can stop it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
