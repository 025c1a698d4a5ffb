"""The API's and the reader's messages, in the words of the pages. Those speak to programs and to terminals."""

import re

from bidwright.presentation.figures import sentence
from bidwright.schemas.contractors.terms import METHOD_NAMES

NEEDED = "This is needed."
NOT_A_NUMBER = "Write a number, with a point before any decimals: 1,250,000.5"

READING_OPTIONS = {
    "date-order": "Order of dates",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "sheet": "Name of the sheet",
    "as-of": "The file is true as of",
}
_OPTION = rf"--({'|'.join(READING_OPTIONS)})(?: (?:dmy|mdy|point|comma|[A-Z-]{{3,}}))?(?: or --\1 \w+)?"

_WHOLE_MESSAGES = {
    r"Field required": NEEDED,
    r"The rule between needs it.": NEEDED,
    r"Give the weights of the criteria, or name .*": "Give the three weights, or start from another rule.",
    r"There is no such route.": "There is no page at this address.",
    r"Input should be a valid number.*|.*without quotes.*|Give a finite number.*": NOT_A_NUMBER,
    r"Input should be a valid integer.*": "Write a whole number.",
    r"Input should be a valid date.*": "Choose a date.",
    r"Input should be a valid string": "Write this in words.",
    r"Input should be greater than or equal to (.*)": r"The least that this can be is \1.",
    r"Input should be less than or equal to (.*)": r"The most that this can be is \1.",
    r"Input should be greater than (.*)": r"This must be more than \1.",
    r"Input should be less than (.*)": r"This must be less than \1.",
    r"Input should be '.*|Input should be a valid boolean": "Choose one from the list.",
    r"(?:List|Dictionary) should have at least 1 item.*": "At least one is needed.",
    r"String should have at most (\d+) characters": r"Shorten this to \1 characters.",
    r"String should match pattern.*": "This holds a character that cannot be printed. Type it again.",
}
# The pages have a button for each of these.
_COMMAND = re.compile(r"(?:\. (?:To promote by hand|Then run|Run))?: bidwright [a-z].*$")
_OTHER_WAY = re.compile(r", or name it with --target|: write the map with .* as --columns")
_PATH = re.compile(r"\b(bids|members|projects)\[\d+\](\.[a-z_]+)*")
# Unless a name is in quotation marks, as a column's header is.
_FIELD_NAMES = {method: name for method, name in METHOD_NAMES.items() if "_" in method} | {
    "award_method": "award method",
    "tie_evaluated_again": "“This is the second try at a tie”",
    "first_places": "“The most first places”",
    "heaviest_item": "“The heaviest item decides”",
    "fuzzy_weights": "fuzzy comparisons",
    "factor_weights": "the factors' weights",
    "planned_months": "the planned time in months",
    "planned_days": "the planned time in days",
    "max_months": "the maximum time in months",
    "max_days": "the maximum time in days",
    "full_at": "the limit for all points",
    "start_date": "the start date",
    "end_date": "“Finished on”",
    "duration_days": "“Took, in days”",
    "running_on": "“Still running on”",
    "percent_complete": "the percent complete",
    "expected_finish": "the expected finish",
}


def for_people(message: str) -> str:
    for pattern, plain in _WHOLE_MESSAGES.items():
        if match := re.fullmatch(pattern, message):
            return match.expand(plain)
    message = _OTHER_WAY.sub("", _COMMAND.sub(".", message))
    message = _PATH.sub(lambda path: f"“{label_of(path[0])}”", message)
    message = re.sub(rf"(?<![\w'“])({'|'.join(_FIELD_NAMES)})(?![\w'”])", _field_name, message)
    message = message.replace("Give --", "Set --").replace("give --", "set --")
    return re.sub(_OPTION, lambda option: f"“{READING_OPTIONS[option[1]]}”", message)


def _field_name(found: re.Match[str]) -> str:
    return _FIELD_NAMES[found[0]] if found.start() else sentence(_FIELD_NAMES[found[0]])


def label_of(field: str) -> str:
    """For a field that has no control: `bids[2].max_price` is "Bid 3, max price". A cell's place stays as it is."""
    if not re.fullmatch(r"[a-z_]+(\[\d+\]|\.\w+)*", field) or re.search(r"\.(csv|tsv|txt|xlsx?|ods|json|pdf)$", field):
        return for_people(field)
    field = re.sub(r"^(selector|duration|contractors)\.|(?<=\.)(inputs|answers)\.", "", field)
    field = re.sub(r"s?\[(\d+)\]", lambda row: f" {int(row[1]) + 1}", field).replace(".", ", ").replace("_", " ")
    return "" if field == "body" else sentence(field)
