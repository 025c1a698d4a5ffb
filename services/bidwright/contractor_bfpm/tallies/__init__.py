"""Awards by points, prices and times.

points      the sheets, checked
formulas    points from a price or a time
methods     what each award method ranks by
count       the steps put together, exactly for the award or in floats for thousands of variants
"""
