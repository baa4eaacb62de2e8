"""From a workbook to the same workbook with its labels filled in."""

from pathlib import Path

from sqlnb.core.dialect import Sql
from sqlnb.inputs.file_source import FileSource
from sqlnb.inputs.files.file import Sheet
from sqlnb.inputs.files.outputs import replacing
from sqlnb.inputs.source import Source
from sqlnb.jobs.fill.blanks import Blanks
from sqlnb.method.python_values import label_value


def sheet_to_fill(source: Source, output: Path) -> Sheet | None:
    """The sheet that has the rows, if they are to go from one workbook to another."""
    is_workbook = output.name.lower().endswith(".xlsx")
    return source.file.sheet if isinstance(source, FileSource) and is_workbook else None


def fill_workbook(blanks: Blanks, sheet: Sheet, output: Path, replace: bool) -> tuple[int, int]:
    """Returns how many rows were blank, and how many of those are filled."""
    from sqlnb.inputs.files.editing import edited

    source, spec, target = blanks.job.source, blanks.job.revision.spec, blanks.rows.label.name
    column, is_new = sheet.columns[target], blanks.probability not in sheet.columns
    beside = max(sheet.columns.values()) + 1 if is_new else sheet.columns[blanks.probability]
    guesses = source.db.fetch(
        blanks.guesses([Sql(f"src.{x}") for x in ("ordinal", "prediction", "probability")])
    )
    with replacing(output, replace, source.paths) as draft, edited(sheet, draft) as cells:
        cells.outdate_formulas(column, target)
        if is_new:
            cells.add_column(beside, blanks.probability)
        for index, label, probability in guesses:
            if label is not None:
                cells.write(sheet.lines[index], column, label_value(label, spec.label), tinted=True)
                cells.write(sheet.lines[index], beside, probability)
            elif not is_new:
                cells.write(sheet.lines[index], beside, None)
    return len(guesses), sum(label is not None for _, label, _ in guesses)
