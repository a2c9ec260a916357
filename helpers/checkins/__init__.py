"""Daily check-ins in bitmaps: one bit per user per day. Start with ``plain.py``."""

from helpers.checkins._checkins import CheckIns, Cohort
from helpers.checkins._dense import DenseIds

__all__ = ["CheckIns", "Cohort", "DenseIds"]
