"""The award methods: BFPM and its relatives in `bfpm`, those by points, prices and times in `tallies`.

Both implement `interface`. They give figures, and codes for what they find. The catalogue has the words.
"""
