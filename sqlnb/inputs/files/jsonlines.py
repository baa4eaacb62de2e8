"""JSON Lines, and a JSON array of objects."""

import json
import shutil
from itertools import islice

from sqlnb.core.errors import SqlnbError
from sqlnb.inputs.files.file import File, FileOptions, Part, empty
from sqlnb.inputs.files.header import clean
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, literal_path

#: Strings are never taken for dates or numbers here, and any mixed or nested value is kept as JSON text.
_TYPES = {"BOOLEAN": "BOOLEAN", "DOUBLE": "DOUBLE"} | dict.fromkeys(
    ["BIGINT", "UBIGINT", "HUGEINT"], "BIGINT"
)


def read_json(scratch: Scratch, file: File, options: FileOptions) -> Part:
    path = file.path
    with file.text(options.encoding) as stream:
        opening = stream.read(4096).strip()
        if options.encoding or file.gzipped:
            path = scratch.new_path()
            stream.seek(0)
            with path.open("w", encoding="utf-8") as copy:
                shutil.copyfileobj(stream, copy)
    if not opening:
        raise empty(file.name)
    array = opening.startswith("[")
    source = {"path": literal_path(path), "layout": "array" if array else "newline_delimited"}
    parquet = scratch.new_path()
    try:
        [(described,)] = scratch.run("describe_json", **source)
        structure = json.loads(described or "null")
        if not isinstance(structure, dict):
            raise UnreadableError("it holds values other than objects with keys.")
        types = {
            key: "JSON" if inferred == "JSON" else _type_of(inferred)
            for key, inferred in structure.items()
            if key
        }
        options.check_width(types)
        try:
            scratch.run("parse_json", **source, types=types, parquet=str(parquet))
        except UnreadableError:
            # A whole number may be too large for BIGINT. As text it keeps its digits.
            types = {key: type.replace("BIGINT", "VARCHAR") for key, type in types.items()}
            scratch.run("parse_json", **source, types=types, parquet=str(parquet))
    except UnreadableError as error:
        # DuckDB's line numbers are not exact.
        line = None if array else _first_bad_line(file, options.encoding)
        raise SqlnbError(
            f"Line {line} of {file.name} is not one whole JSON object."
            if line
            else f"{file.name} cannot be read as JSON Lines: {error}",
            'Write one object on each line, such as {"age": 31, "label": "yes"}.',
        ) from None

    def locate(index: int) -> str:
        if array:
            return f"record {index + 1}"
        with file.text(options.encoding) as stream:
            numbers = (number for number, line in enumerate(stream, 1) if line.strip())
            return f"line {next(islice(numbers, index, None))}"

    real, mixed = (
        [i for i, type in enumerate(types.values()) if type == wanted] for wanted in ("DOUBLE", "JSON")
    )
    return Part(file, parquet, [*map(clean, types)], locate, real=real, mixed=mixed)


def _first_bad_line(file: File, encoding: str | None) -> int | None:
    with file.text(encoding) as stream:
        for number, line in enumerate(stream, 1):
            try:
                if line.strip() and not isinstance(json.loads(line), dict):
                    return number
            except ValueError:
                return number
    return None


def _type_of(inferred: object) -> str:
    if isinstance(inferred, list) and inferred[0] in ("VARCHAR", "NULL", *_TYPES):
        return _type_of(inferred[0]) + "[]"
    return _TYPES.get(inferred, "VARCHAR") if isinstance(inferred, str) else "VARCHAR"
