"""A dataset's report as the object that `tokui dataset --json` prints."""

from typing import Any

from tokui.analysis.datasets.lengths import PERCENTILES
from tokui.analysis.datasets.report import DatasetReport

_BINS = 20


def dataset_data(report: DatasetReport) -> dict[str, Any]:
    """The report's fields. The lists that can be very long are iterators."""

    def place(index: int) -> dict[str, Any]:
        summary, number = report.place(index)
        return {"file": summary.file.name, "row": number}

    lengths = report.lengths
    shapes = {summary.shape.name.value for summary in report.files}
    return {
        "encoding": report.encoding,
        **report.totals_trust.as_json(),
        "shape": shapes.pop() if len(shapes) == 1 else "mixed",
        "files": [
            {
                "file": summary.file.name,
                "format": summary.kind.value,
                "shape": summary.shape.name.value,
                "fields": summary.shape.read_fields,
            }
            for summary in report.files
        ],
        "rows": report.rows,
        "tokens": report.tokens,
        "trained_tokens": report.trained_tokens,
        "method": report.method.value if report.method else None,
        "mask": report.mask.value if report.mask else None,
        "min": lengths.min,
        "percentiles": {str(percent): lengths.percentile(percent) for percent in PERCENTILES},
        "max": lengths.max,
        "histogram": [
            {"from": each.low, "to": each.high, "rows": each.rows}
            for each in lengths.histogram(_BINS)
        ],
        "max_length": report.max_length,
        "over": report.over,
        "cut_tokens": report.cut_tokens,
        "cut_trained_tokens": report.cut_trained_tokens,
        "longest": [{**place(row.row_index), "tokens": row.tokens} for row in report.longest],
        "notes": report.notes,
        "problems": (
            {**place(index), "rule": rule.value, "detail": report.detail(index, rule) or None}
            for index, rule in report.problems_by_row()
        ),
        "errors": (
            {**place(index), "message": message}
            for index, message in zip(report.errors.indexes, report.errors.details, strict=True)
        ),
    }
