"""A failed request as a message. Of the server's reply only the code is shown: the rest may hold secrets."""

import re
from collections.abc import Mapping

from comboqa.errors import ComboQAError
from comboqa.index.home import ReadOnlyError, brief

_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_REGION = "the bucket is not in the region {region}. Set AWS_REGION to its own"
_TOKEN = "the session token is wrong or has expired. Renew AWS_SESSION_TOKEN and its keys"
NO_CONDITIONAL_WRITES = (
    "{server} lacks conditional writes (If-Match and If-None-Match), without which writers would "
    "overwrite each other. Use a server that has them, or index into a folder and upload that"
)
# The first pattern that is found in the error tells its cause.
_CAUSES = {
    r"/latest/(api/token|meta-data)": (
        f"no credentials were found. Set {_KEYS}, or give this machine a role; "
        'for a profile in ~/.aws, run `eval "$(aws configure export-credentials --format env)"`'
    ),
    r"<Code>NoSuchBucket<": "{server} has no such bucket. Check the name and AWS_ENDPOINT_URL, or make it",
    r"<Code>InvalidBucketName<": "no bucket can have that name. Check its spelling",
    r"<Code>(InvalidAccessKeyId|SignatureDoesNotMatch)<": f"{{server}} rejects the keys. Check {_KEYS}",
    r"<Code>(ExpiredToken|InvalidToken|TokenRefreshRequired)<": _TOKEN,
    r"<Code>RequestTimeTooSkewed<": "this machine's clock is far from the server's. Set it right",
    r"<Code>(PermanentRedirect|AuthorizationHeaderMalformed)<|redirect without LOCATION": _REGION,
    r"501 Not Implemented": NO_CONDITIONAL_WRITES,
    r"403 Forbidden": "access is denied. Use credentials that may list the bucket and read under this prefix",
    r"HTTP error": (
        "{server} does not answer. Check that it is up, that AWS_ENDPOINT_URL and AWS_REGION name it, "
        "and that its certificate is trusted"
    ),
}
_REFUSED_WRITE = re.compile(r"performing (PUT|POST|DELETE).*403 Forbidden.*<Code>AccessDenied<", re.DOTALL)


def explain(error: Exception, location: str, settings: Mapping[str, str]) -> ComboQAError:
    if _REFUSED_WRITE.search(str(error)):
        return ReadOnlyError(
            f"The index at {location} cannot be changed with these credentials. "
            "Use ones that may put and delete objects under this prefix."
        )
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, str(error)):
            return unusable(cause, location, settings)
    status = re.search(r"status code: (\d+[ A-Za-z]*)", str(error))
    return ComboQAError(
        f"A request for the index at {location} failed ({status[1] if status else brief(error)}). "
        "It holds what was committed before. "
        "Check the server and AWS_ENDPOINT_URL, then run this again."
    )


def is_outage(error: Exception) -> bool:
    """An object that is missing was pruned, or lost."""
    return "Generic S3 error" in str(error) or "403 Forbidden" in str(error)


def unusable(cause: str, location: str, settings: Mapping[str, str]) -> ComboQAError:
    cause = cause.format(server=settings.get("endpoint", "Amazon S3"), region=settings["region"])
    return ComboQAError(f"The index at {location} cannot be used: {cause}.")
