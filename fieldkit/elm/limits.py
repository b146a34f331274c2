"""The limits of the options, which the commands and the Python functions share."""

MOST_NEURONS = 2000
MOST_REPEATS = 50
