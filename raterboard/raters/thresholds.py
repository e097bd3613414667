"""What it takes to flag a rater. docs/raters.md and docs/groups.md explain the figures."""

LEAST_ESSAYS = 10  # compared with other marks, for a rater or team to be judged at all
FALSE_ALARM = 0.05  # for each habit, the chance that any sound rater of a sitting seems clearly off
LEAST_GROUP = 10  # examinees, for a group to be shown anywhere
LEAST_OF_GROUP = 5  # of a rater's shared scripts, in a group and out of it, to compare the two

# In standard deviations of the item's marks.
LENIENCY = 0.3
DRIFT = 0.6  # from the first day to the last
EXTRA_ERROR = 0.3  # the error on top of the typical rater's
UNEVEN = 0.25  # or the standard deviation of a mark's error, if that is less
EVEN = 0.5  # a rater is cleared of a difference between groups as large as this

# As multiples of the typical rater's.
ERRATIC = 1.5
NARROW = 0.8
HALO = 0.75
