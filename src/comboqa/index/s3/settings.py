"""How to reach the bucket, read once from the AWS variables so that obstore and LanceDB cannot disagree."""

import os
import re
from datetime import timedelta
from typing import TYPE_CHECKING, cast

from obstore.store import S3Store

from comboqa.errors import UsageError

if TYPE_CHECKING:
    from obstore.store import ClientConfig, S3Config

_VARIABLES = {
    "endpoint": ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"),
    "region": ("AWS_REGION", "AWS_DEFAULT_REGION"),
    "access_key_id": ("AWS_ACCESS_KEY_ID",),
    "secret_access_key": ("AWS_SECRET_ACCESS_KEY",),
    "session_token": ("AWS_SESSION_TOKEN",),
}
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:(?P<port>\d{1,5}))?(/[\w./-]*)?", re.ASCII)
_RETRIES = 3
_RETRY_SECONDS = 4
_CONNECT_SECONDS = 3
_SILENT_SECONDS = 8
_UPLOAD_SECONDS = 600

# Left alone, either library tries again for minutes.
LANCE_PATIENCE = {
    "client_max_retries": str(2 * _RETRIES),
    "client_retry_timeout": str(3 * _RETRY_SECONDS),
    "connect_timeout": f"{_CONNECT_SECONDS}s",
}


def read_settings() -> dict[str, str]:
    """With no keys among them, both libraries use the role of the machine or container."""
    settings = {"region": "us-east-1"}
    for setting, variables in _VARIABLES.items():
        if variable := next((name for name in variables if name in os.environ), None):
            settings[setting] = _checked(variable)
    if ("access_key_id" in settings) != ("secret_access_key" in settings):
        raise UsageError("Only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set. Set both.")
    return settings


def open_objects(bucket: str, prefix: str, settings: dict[str, str], *, uploads: bool = False) -> S3Store:
    """A server says nothing while it takes an upload, so only other requests can give up on silence."""
    client: ClientConfig = {
        "allow_http": _allows_http(),
        "connect_timeout": timedelta(seconds=_CONNECT_SECONDS),
        "read_timeout": timedelta(seconds=_UPLOAD_SECONDS if uploads else _SILENT_SECONDS),
        "timeout": timedelta(seconds=_UPLOAD_SECONDS),
    }
    return S3Store(
        bucket,
        prefix=prefix or None,
        config=cast("S3Config", settings),
        client_options=client,
        retry_config={"max_retries": _RETRIES, "retry_timeout": timedelta(seconds=_RETRY_SECONDS)},
    )


def _checked(variable: str) -> str:
    """The libraries panic at a value that cannot go into a request. No message repeats one."""
    value = os.environ[variable]
    if not re.fullmatch(r"[!-~]+", value):
        raise UsageError(
            f"{variable} is empty, or holds a space, a line break or a letter outside ASCII. "
            "Set it again, or unset it."
        )
    if variable in _VARIABLES["region"] and not re.fullmatch(r"[\w-]+", value):
        raise UsageError(f"{variable} is not the name of a region. Give one like us-east-1.")
    if variable in _VARIABLES["endpoint"]:
        if not (parts := _ENDPOINT.fullmatch(value)) or int(parts["port"] or 0) >= 2**16:
            raise UsageError(
                f"{variable} is not of the form https://HOST or https://HOST:PORT. Set it again."
            )
        if value.startswith("http:") and not _allows_http():
            raise UsageError(
                f"{variable} is {value}, and plain HTTP would send your files' text unencrypted. "
                "Use https, or set AWS_ALLOW_HTTP=true on a network that you trust."
            )
    return value


def _allows_http() -> bool:
    return os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true", "on", "yes", "y")
