"""A short stand-in for a long text."""

import hashlib
import json


def fingerprint(text: str) -> str:
    return hashlib.sha256(json.dumps(text).encode()).hexdigest()[:16]
