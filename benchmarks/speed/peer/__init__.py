"""The alternatives. These modules run in an environment of their own, made from requirements.txt."""

import os

# Here, so that it is set before any of the modules can import Haystack.
os.environ |= {"HAYSTACK_TELEMETRY_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
