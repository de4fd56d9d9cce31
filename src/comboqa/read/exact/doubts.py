"""Results that are shown as a guess, and not given as the answer.

A title confirms what a table is about. Without one, a word that only resembles a header or a cell is too
often about something else.
"""

from comboqa.read.exact.attempt import Attempt


def doubt_about(attempt: Attempt) -> str:
    """Empty if there is none."""
    if attempt.table.is_titled or attempt.is_prompted or not attempt.result:
        return ""
    for mention in attempt.mentions:
        if mention.is_loose:
            column = mention.columns[0] if mention.columns else mention.cells[0].column
            return f"“{mention.text}” only resembles what the table has under {column.name}"
    is_figure = attempt.plan and attempt.plan.kind == "figure"
    if is_figure and not attempt.count("column"):
        return "the question names no column to compute with"
    if not len(attempt.result.rows):
        return "no row meets the conditions, which may be misread"
    return ""
