"""One case for each pandas fault kind."""

from tests.faults.pandas.cases import aggregating, cleaning, combining, selecting

CASES = [*cleaning.CASES, *combining.CASES, *selecting.CASES, *aggregating.CASES]
