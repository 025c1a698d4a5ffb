"""The signs and codes of money. They are listed in full, since a pattern would take the M of `1.2 M€` for a country."""

import re

from bidwright.tables.cells import key

# Each currency's code, and then the signs that may stand for it.
_SPELLINGS = [
    each.split()
    for each in re.split(
        r"[,\n]",
        """usd $ us$, twd $ nt$ nt ntd 元 台幣 臺幣 新台幣 新臺幣, hkd $ hk$ 元, cny ¥ cn¥ rmb 元, jpy ¥ jp¥ 円, krw ₩
        aud $ a$ au$, cad $ c$ ca$, nzd $ nz$, sgd $ s$ sg$, mxn $ mx$, brl r$, eur €, gbp £, chf fr, pln zł, czk kč
        dkk kr, isk kr, nok kr, sek kr, rub ₽, uah ₴, try ₺, ils ₪, egp £ e£, jod jd, aed, irr, qar, sar, zar
        inr ₹ rs, lkr rs, npr rs, pkr rs, idr rp, myr rm, php ₱, thb ฿, vnd ₫""",
    )
]
_MEANINGS = {sign: frozenset(each[0] for each in _SPELLINGS if sign in each) for signs in _SPELLINGS for sign in signs}
_LETTERS_AND_SIGN = re.compile(r"(?<![A-Za-z])([A-Z]{2,3}) ?([$£¥€])")

CURRENCY = re.compile("|".join(map(re.escape, _MEANINGS)), re.IGNORECASE)


def meanings(sign: str) -> frozenset[str]:
    """The code of each currency that a sign or a word may stand for."""
    return _MEANINGS.get(key(sign), frozenset())


def as_one_sign(written: str) -> str:
    """`US $5` becomes `US$5`, and `USD $5` becomes `USD5`."""

    def join(found: re.Match[str]) -> str:
        letters, sign = found.groups()
        return letters if meanings(letters) & meanings(sign) else letters + sign

    return _LETTERS_AND_SIGN.sub(join, written)


def currency_code(sign: str) -> str | None:
    """The currency that a sign or a word stands for, unless several use it, as with the dollar's."""
    codes = meanings(sign)
    return next(iter(codes)) if len(codes) == 1 else None
