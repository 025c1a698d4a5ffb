"""Which bidder should win?"""
