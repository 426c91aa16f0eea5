"""The image's health check. It fails unless the hive in this container answers `/health` with 200."""

import os
import ssl
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

scheme = "https" if os.environ.get("BHIVED_SERVE_TLS_CERT") else "http"
port = os.environ.get("BHIVED_SERVE_PORT") or 8710
# The certificate is for the hive's public name, and nothing secret is sent.
any_certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
any_certificate.check_hostname, any_certificate.verify_mode = False, ssl.CERT_NONE
opener = build_opener(ProxyHandler({}), HTTPSHandler(context=any_certificate))
opener.open(f"{scheme}://127.0.0.1:{port}/health", timeout=5)
