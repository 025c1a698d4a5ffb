"""Which factors a survey keeps."""

from bidwright.presentation.blocks import Decision, Section, Table, View, findings
from bidwright.presentation.figures import number
from bidwright.schemas.screening import ScreenedFactor, ScreeningResult
from bidwright.tables.writer import OutputSheet


def screening(result: ScreeningResult) -> View:
    headline = f"{len(result.kept)} of {len(result.factors)} factors are kept, with a mean rating of at least 3"
    population = f"a population of {result.population:,}" if result.population else "a large population"
    sample = f"{result.respondents:,} people answered; {population} needs {result.respondents_needed:,}."
    rows = [
        [each.factor, number(each.answers), number(each.mean, 2), number(each.p_value, 3), "yes" if each.kept else "no"]
        for each in result.factors
    ]
    fields = list(ScreenedFactor.model_fields)
    return View(
        "Screening of factors",
        [
            Decision("Which factors affect the duration?", headline, [sample]),
            Section("Ratings", [Table(["Factor", "Answers", "Mean", "p (mean < 3)", "Kept"], rows)]),
            findings(result.findings),
        ],
        data=[OutputSheet("Factors", fields, [[getattr(each, name) for name in fields] for each in result.factors])],
    )
