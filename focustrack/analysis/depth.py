"""Whether a shot is deep or shallow, from all of its looks so far.

Evidence is a look's log odds times the seconds for which it stands. A sequential test (Wald 1945) decides how the
shot opens, and a cumulative sum (Page 1954) notices a later change.
"""

import math

MOST_ODDS = 4.0
SURE, LONGEST_OPENING = 1.0, 1.4  # evidence, and seconds
CHANGED = 1.2  # evidence
# Log odds that count for nothing against the state: where the shot as a whole is against it too, and where not.
SLIGHT, PASSING = 0.5, 1.2


class DepthJudge:
    def __init__(self) -> None:
        self.deep = False
        self.provisional = True
        self._age = self._evidence = self._contrary = 0.0

    def weigh(self, chance: float, elapsed: float) -> None:
        """Take the latest look's chance that all is sharp."""
        odds = min(max(math.log((chance + 1e-6) / (1 - chance + 1e-6)), -MOST_ODDS), MOST_ODDS)
        self.provisional &= abs(self._evidence) < SURE and self._age < LONGEST_OPENING
        self._age += elapsed
        self._evidence += odds * elapsed
        if self.provisional:
            self.deep = self._evidence > 0
            return
        allowance = PASSING if (self._evidence > 0) == self.deep else SLIGHT
        self._contrary = max(0.0, self._contrary + ((-odds if self.deep else odds) - allowance) * elapsed)
        if self._contrary > CHANGED:
            self.deep = not self.deep
            self._evidence, self._contrary = SURE if self.deep else -SURE, 0.0
