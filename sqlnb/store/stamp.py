"""Tells whether a kept view or routine suits a revision. Its definition holds the stamp that it was written for."""

from sqlnb.core.fingerprint import fingerprint
from sqlnb.method.schema import FORMAT
from sqlnb.store.revision import Revision


def stamp(revision: Revision, *, classes: bool = False, counts: bool = False, also: object = None) -> str:
    """The settings' signature, then a fingerprint of whatever else a definition was written from.

    That may be the model's `classes`, or its `counts`, which every write changes, and `also` anything that has a repr.
    """
    rest = FORMAT, revision.has_evidence, classes and revision.labels, counts and revision.id, also
    return f"{revision.signature}-{fingerprint(repr(rest))}"
