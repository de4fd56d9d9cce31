import os
import subprocess
import sys


def test_onnx_runtime_keeps_no_device_id_or_queue_of_events(tmp_path):
    """It writes both under the home folder as it is imported, unless its telemetry is off by then."""
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
    script = "import comboqa.models.runtime"
    subprocess.run([sys.executable, "-c", script], env=kept | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
