"""Awards by points, prices and times.

arithmetic   the point sheets as numbers: exact for the award, or floats for thousands of variants
count        bars, formulas, values and places
method       the count behind the common interface, with `findings`
trade_offs   what the rules trade for what
"""
