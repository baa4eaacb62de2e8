"""One mail message as a row. The standard library parses it, and nothing that a sender wrote can stop that."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, cast

from sqlnb.core.limits import MAX_MAIL_DEPTH, MAX_MAIL_HEADER

_OWN_FIELDS = {"received", "return-path", "message-id", "mime-version"}
_FIELDS = {"from", "to", "subject", "date", *_OWN_FIELDS}
#: As the WHATWG Encoding Standard has it, these names stand for a larger charset, or for one that Python names otherwise.
_CHARSETS = {
    "iso-8859-1": "cp1252",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
    "gb2312": "gb18030",
    **dict.fromkeys(["euc-kr", "ks_c_5601-1987"], "cp949"),
    **dict.fromkeys(["shift_jis", "windows-31j"], "cp932"),
}
_BODIES = ("text/plain", "text/html")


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

    def header_fetch_parse(self, name: str, value: str) -> str:
        return " ".join(value[:MAX_MAIL_HEADER].split())


_POLICY = _Policy()


def has_mail_header(start: bytes, *, likely: bool) -> bool:
    """Whether these bytes open with a header. The title of a report may have From and To too, but no address."""
    header = _parsed(start)
    fields = _FIELDS.intersection(map(str.lower, header.keys()))
    is_mails = fields & _OWN_FIELDS or "@" in f"{header['from']}{header['to']}"
    return bool(fields if likely else len(fields) > 1 and is_mails)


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


def _parsed(raw: bytes) -> Any:
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip()
    parser: BytesParser[Any] = BytesParser(_Part, policy=_POLICY)
    try:
        return parser.parsebytes(raw)
    except (ValueError, TypeError):  # A parameter that cannot be decoded hides the parts.
        return parser.parsebytes(raw, headersonly=True)


def _texts(part: _Part, encoding: str) -> Iterator[str]:
    """What a mail program shows: the text parts, the last of any alternatives, and the attachments' names."""
    name = _parameter(part, "filename", "content-disposition", encoding)
    name = name or _parameter(part, "name", "content-type", encoding)
    disposition = part.get_content_disposition()
    is_shown = disposition == "inline" and part.get_content_type() in _BODIES
    if part.depth and (name or disposition == "attachment") and not is_shown:
        yield name
    elif part.is_multipart():
        inner = [(each, "\n".join(_texts(each, encoding))) for each in cast(list[_Part], part.get_payload())]
        if part.get_content_subtype() == "alternative":  # A calendar may come last.
            bodies = [
                (x, text)
                for x, text in inner
                if text.strip() and (x.is_multipart() or x.get_content_type() in _BODIES)
            ]
            inner = bodies[-1:] or inner
        yield from (text for _, text in inner if text.strip())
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
    charset = (charset or "us-ascii").lower()
    try:
        text = data.decode(encoding if charset == "us-ascii" else _CHARSETS.get(charset, charset), "replace")
    except (LookupError, ValueError):
        text = data.decode(encoding, "replace")
    text = text.replace("\0", "").replace("\r\n", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()


def _date(value: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(value or "")
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None
