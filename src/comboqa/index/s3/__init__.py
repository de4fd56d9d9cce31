"""An index in a bucket of S3, or of any server that speaks it."""
