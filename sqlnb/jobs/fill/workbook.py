"""From a workbook to the same workbook with its labels filled in."""

from collections.abc import Collection
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.inputs.file_source import FileSource
from sqlnb.inputs.files.file import Sheet
from sqlnb.inputs.files.outputs import replacing
from sqlnb.inputs.source import Source
from sqlnb.jobs.fill.blanks import NO_LABELS, Blanks
from sqlnb.method.python_values import label_value

if TYPE_CHECKING:
    from sqlnb.inputs.files.editing import Cells

#: More rows than this are data.
_MOST_FOOTNOTES = 5


def sheet_to_fill(source: Source, output: Path) -> Sheet | None:
    """The sheet that has the rows, if they are to go from one workbook to another."""
    sheet = source.file.stack.sheet if isinstance(source, FileSource) else None
    if sheet is None or output.suffix.lower() not in (".xlsx", ".xlsm"):
        return None
    with ZipFile(sheet.path) as archive:
        has_macros = b"macroEnabled.main" in archive.read("[Content_Types].xml")
    if output.suffix.lower() != (suffix := ".xlsm" if has_macros else ".xlsx"):
        raise SqlnbError(
            f"Excel would not open a workbook {'with' if has_macros else 'without'} macros as {output.name}.",
            f"End the name in {suffix}.",
        )
    return sheet


def fill_workbook(blanks: Blanks, sheet: Sheet, output: Path, replace: bool) -> tuple[int, int]:
    """Returns how many rows were blank, and how many of those are filled."""
    from sqlnb.inputs.files.editing import edited

    source, spec, target = blanks.job.source, blanks.job.revision.spec, blanks.rows.label.name
    column, is_new = sheet.columns[target], blanks.probability not in sheet.columns
    free = next(other for other in count(column) if other not in sheet.columns.values())
    beside, lines = sheet.columns.get(blanks.probability, free), sheet.lines
    found = source.db.fetch(
        blanks.guesses([Sql(f"src.{x}") for x in ("ordinal", "prediction", "probability")])
    )
    guesses = {lines[index]: guess for index, *guess in found}
    context = {"source": source.relation, "label": blanks.rows.label.text, "cell": source.kept(target)}
    examples = {
        label: lines[i] for label, i in source.db.query("fill/examples", position=source.position, **context)
    }
    with replacing(output, replace, source.paths) as draft, edited(sheet, draft) as cells:
        notes = _footnotes(cells, sheet, guesses) if len(spec.inputs) > 1 else []
        if passed := sorted({*notes, *(line for line in guesses if cells.is_summary(line, column))}):
            warn(f"These rows hold totals or notes, and get no label: {', '.join(map(str, passed[:10]))}.")
        guesses = {line: guesses[line] for line in guesses.keys() - passed}
        labelled = [line for line, (label, _) in guesses.items() if label is not None]
        if split := cells.unmerge(column, labelled):
            warn(
                f"Each row gets its own label, so these cells are no longer merged: {', '.join(split[:10])}."
            )
        cells.outdate_formulas(column, target)
        if is_new:
            cells.add_column(beside, blanks.probability)
        for line, (label, probability) in sorted(guesses.items()):
            if label is not None:
                value = label or NO_LABELS if spec.multi_label else label_value(label, spec.label)
                cells.write_tinted(line, column, value, examples.get(label))
                cells.write(line, beside, probability)
            elif not is_new:
                cells.write(line, beside, None)
    return len(guesses), len(labelled)


def _footnotes(cells: "Cells", sheet: Sheet, blank: Collection[int]) -> list[int]:
    """The last rows, if they come after an empty one and have one cell each."""
    lines = sheet.lines[-_MOST_FOOTNOTES:]
    last = list(takewhile(lambda line: line in blank and cells.count_values(line) == 1, reversed(lines)))
    while last and last[-1] - 1 in sheet.lines:
        last.pop()
    return last
