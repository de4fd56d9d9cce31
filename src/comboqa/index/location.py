"""Which home the text of `--index` names."""

import re

from comboqa.errors import UsageError
from comboqa.index.folder import Folder
from comboqa.index.home import Home

# One slash is enough, since that is what `Path` leaves of two.
_URI = re.compile(r"\s*([A-Za-z][A-Za-z0-9+.-]+):/+(.*)", re.DOTALL)
_BUCKET_AND_PREFIX = re.compile(r"([\w.-]+)((?:/+(?!\.\.?(?:/|$))[\w.=-]+)*)/*", re.ASCII)
_EXPECTED = "Give --index the path of a folder, or s3://BUCKET/PREFIX."


def home_at(location: str) -> Home:
    if not location.strip():
        raise UsageError(f"The index location is empty. {_EXPECTED}")
    if not (uri := _URI.match(location)):
        return Folder(location)
    # The rest is not repeated in these messages, as it may hold a password.
    scheme, rest = uri[1].lower(), uri[2].strip()
    if scheme != "s3":
        raise UsageError(
            f"The index location is a URI that starts with {scheme}://, which is not supported. {_EXPECTED} "
            "The address of a server that speaks S3 goes in AWS_ENDPOINT_URL."
        )
    if not (parts := _BUCKET_AND_PREFIX.fullmatch(rest)):
        raise UsageError(
            "The index location is not of the form s3://BUCKET/PREFIX, with names made of A-Z, a-z, 0-9 and "
            ". _ - =. Keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and the server's address in "
            "AWS_ENDPOINT_URL."
        )
    from comboqa.index.s3.bucket import Bucket

    return Bucket(parts[1], "/".join(filter(None, parts[2].split("/"))))
