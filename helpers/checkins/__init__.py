"""Daily check-ins in bitmaps: one bit per user per day."""

from helpers.checkins._checkins import CheckIns
from helpers.checkins._cohorts import Cohort
from helpers.checkins._dense import DenseIds

__all__ = ["CheckIns", "Cohort", "DenseIds"]
