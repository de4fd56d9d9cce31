"""The store, and keeping it in step with files."""

import os

# LanceDB reads this when it is imported. Its warnings are about its own upkeep, which a user cannot act on.
os.environ.setdefault("LANCEDB_LOG", "error")
