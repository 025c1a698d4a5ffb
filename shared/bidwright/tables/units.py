"""Currencies and other units, as headers and cells name them. Nothing is converted, so a clash must be seen."""

import re
from functools import cache

from bidwright.tables.cells import key

# Any currency is known by its code and its English sign. These are known by their sign at home too, as in Unicode's
# list. Babel has them, but takes a twentieth of a second to open so many locales.
_AT_HOME = {"$": "ARS AUD CAD CLP COP MXN NZD SGD TWD USD", "kr": "DKK ISK NOK SEK", "R$": "BRL", "HK$": "HKD"}
_AT_HOME |= {"¥": "CNY", "£": "GBP", "₹": "INR", "₦": "NGN", "₽": "RUB", "฿": "THB", "₺": "TRY", "₴": "UAH"}
_AT_HOME |= {"Kč": "CZK", "Ft": "HUF", "Rp": "IDR", "Ksh": "KES", "RM": "MYR", "S/": "PEN", "Rs": "PKR", "zł": "PLN"}
_AT_HOME |= {"د.إ": "AED", "ج.م": "EGP", "د.أ": "JOD", "ر.ق": "QAR", "ر.س": "SAR"}
# Signs in common use that Unicode's list, which Babel carries, does not give.
_ALSO = {"TWD": "NT NTD 元 台幣 臺幣 新台幣 新臺幣", "CNY": "RMB 元", "HKD": "$ 元", "JPY": "円", "CHF": "Fr"}
_ALSO |= {"CAD": "C$", "SGD": "S$", "EGP": "£ E£", "INR": "Rs", "LKR": "Rs", "NPR": "Rs", "JOD": "JD"}
_MEASURE = re.compile(
    r"%|pct|percent|(sq|cu)?\.?(mm|cm|km|m|ft|yd)[23]?|mi|miles?|met(er|re)s?|feet|sf|ha|acres?|kg|ton(ne)?s?|pcs"
    r"|(day|week|month|year)s?|k|mn|bn|(thousand|million|billion)s?|'?000s?|[千萬万億亿]元?|(平方)?(公尺|米)|[天日月]"
)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


@cache
def _currencies() -> dict[str, frozenset[str]]:
    """Each sign or code, with the codes of the currencies that it may stand for."""
    from babel import Locale

    signs = {code: [code, sign, *_ALSO.get(code, "").split()] for code, sign in Locale("en").currency_symbols.items()}
    for at_home, users in _AT_HOME.items():
        for code in users.split():
            signs.setdefault(code, [code]).extend([at_home, code[:2] + at_home])
    codes: dict[str, frozenset[str]] = {}
    for code, spellings in signs.items():
        for sign in map(key, spellings):
            codes[sign] = codes.get(sign, frozenset()) | {code}
    return codes


def currencies(sign: str) -> frozenset[str]:
    """What a sign or a word may stand for: one currency for `NT$`, many for `$`, none for `m2`."""
    if not sign or len(sign) > 8 or _MEASURE.fullmatch(sign):  # ft is feet, and Ft is the forint
        return frozenset()
    return _currencies().get(key(sign), frozenset())


def words(header: str) -> list[str]:
    """The key of each word of a header."""
    return [key(word) for word in re.findall(r"[^\s_()\[\],]+", header)]


def is_unit(word: str) -> bool:
    """Whether a word of a header is a measure or a currency. ALL and TOP are currencies, but more often words."""
    return bool(_MEASURE.fullmatch(word)) or (word not in ("all", "top") and bool(currencies(word)))


def are_alike(one: str, other: str) -> bool:
    """Whether two units are the same, or may stand for the same currency."""
    return key(one) == key(other) or bool(currencies(one) & currencies(other))


def split_unit(header: str) -> tuple[str, str]:
    """A header's subject, as a key, and its unit: `Cost (TWD million)` and `cost_twd_million` are both of cost."""
    subject, unit = words(_BRACKETS.sub(" ", header)), _BRACKETS.findall(header)
    while len(subject) > 1 and (is_unit(subject[-1]) or subject[-1] == "in"):
        unit.insert(0, subject.pop())
    return "".join(subject), " ".join(unit).removeprefix("in ")
