import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


def test_a_timeout_of_years_still_reaches_the_hub(tmp_path):
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_ETAG_TIMEOUT": str(10**9),
        }
        script = "from kgzsl.encoders.timm_models import *; pretrained_model('resnet18.a1_in1k')"
        done = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | settings, capture_output=True
        )
        hub.shutdown()
    assert asked[0].startswith("/timm/resnet18.a1_in1k/")
    assert b"Could not download resnet18.a1_in1k" in done.stderr
