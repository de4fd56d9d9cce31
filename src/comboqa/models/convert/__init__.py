"""Float checkpoints to int8 ONNX graphs. Runs in a process of its own."""
