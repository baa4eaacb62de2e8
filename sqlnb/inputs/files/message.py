"""One mail message as a row. The standard library parses it, and nothing that a sender wrote can stop that."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.parser import BytesHeaderParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, cast

from sqlnb.core.limits import MAX_MAIL_DEPTH, MAX_MAIL_HEADER

_FIELDS = {"from", "to", "subject", "date", "received", "return-path", "message-id", "mime-version"}


class Mail(NamedTuple):
    subject: str | None
    sender: str | None
    to: str | None
    #: In UTC.
    date: datetime | None
    text: str | None


class _Part(Message):
    """The parser asks a part for its type to know whether to go into it."""

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        super().attach(payload)

    def get_content_type(self) -> str:
        return super().get_content_type() if self.depth <= MAX_MAIL_DEPTH else "application/octet-stream"


class _Policy(Compat32):
    """The newer policies take several times as long. Decoding a header takes quadratic time, so it is cut."""

    message_factory = _Part

    def header_fetch_parse(self, name: str, value: str) -> str:
        return " ".join(value[:MAX_MAIL_HEADER].split())


_POLICY = _Policy()


def has_mail_header(start: bytes) -> bool:
    """Whether these bytes open with a header that has two of mail's usual fields."""
    return len(_FIELDS.intersection(map(str.lower, _parsed(start).keys()))) > 1


def read_message(raw: bytes, encoding: str) -> Mail:
    """`encoding` is that of whatever states none, or one that Python does not know."""
    message = _parsed(raw)
    if _FIELDS.isdisjoint(map(str.lower, message.keys())) and "content-type" not in message:
        return Mail(None, None, None, None, _decoded(raw, None, encoding).strip() or None)
    subject, sender, to = (
        ", ".join(_header(value, encoding) for value in message.get_all(name, ())) or None
        for name in ("subject", "from", "to")
    )
    text = "\n".join(_texts(message, encoding)).strip()
    return Mail(subject, sender, to, _date(message["date"]), text or None)


def _parsed(raw: bytes) -> Message:
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        return message_from_bytes(raw, policy=_POLICY)
    except (ValueError, TypeError):  # A parameter that cannot be decoded hides the parts.
        return BytesHeaderParser(policy=_POLICY).parsebytes(raw)


def _texts(part: Message, encoding: str) -> Iterator[str]:
    """What a mail program shows: the text parts, the last of any alternatives, and the attachments' names."""
    name = _parameter(part, "filename", "content-disposition", encoding)
    name = name or _parameter(part, "name", "content-type", encoding)
    if part.depth and (name or part.get_content_disposition() == "attachment"):  # type: ignore[attr-defined]
        yield name
    elif part.is_multipart():
        inner = ["\n".join(_texts(each, encoding)) for each in cast(list[Message], part.get_payload())]
        filled = [text for text in inner if text.strip()]
        yield from filled[-1:] if part.get_content_subtype() == "alternative" else filled
    elif part.get_content_maintype() in ("text", "multipart"):  # The latter has lost its boundary.
        body = cast(bytes, part.get_payload(decode=True))
        yield _decoded(body, _parameter(part, "charset", "content-type", encoding), encoding)
    else:
        yield name


def _parameter(part: Message, name: str, header: str, encoding: str) -> str:
    try:
        value = part.get_param(name, "", header)
    except (ValueError, TypeError):
        return ""
    if isinstance(value, tuple):  # as RFC 2231 has it
        return _decoded(value[2].encode("latin-1", "surrogateescape"), value[0], encoding)
    return _header(value, encoding)


def _header(value: str, encoding: str) -> str:
    raw = value.encode("ascii", "surrogateescape")
    if "=?" in value:
        with suppress(MessageError, ValueError):
            # As Latin-1, the bytes outside the encoded words come back as they are.
            return "".join(
                _decoded(x if isinstance(x, bytes) else x.encode("latin-1"), charset, encoding)
                for x, charset in decode_header(raw.decode("latin-1"))
            )
    return _decoded(raw, None, encoding)


def _decoded(data: bytes, charset: str | None, encoding: str) -> str:
    """A byte that does not fit the charset becomes U+FFFD. Mail that is said to be ASCII often is not."""
    try:
        text = data.decode(charset if charset and charset.lower() != "us-ascii" else encoding, "replace")
    except (LookupError, ValueError):
        text = data.decode(encoding, "replace")
    text = text.replace("\0", "").replace("\r\n", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()


def _date(value: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(value or "")
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None
