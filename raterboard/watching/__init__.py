"""Watching the marking day by day, and raising an alert when a rater goes out of line.

`watch.py` walks through the days. Nothing here may read a mark later than the day in hand, so it
takes the sitting as assembled, and uses no doubt, step or fit that was drawn from all the marks.
"""
