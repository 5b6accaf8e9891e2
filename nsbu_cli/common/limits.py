"""Limits on the values, sizes and counts that nsbu accepts."""

from typing import NamedTuple


class IntRange(NamedTuple):
    low: int
    high: int


DC = IntRange(-100, 200)
BONUS = IntRange(-100, 100)
DIFFICULTY = IntRange(-100, 100)
TOKENS = IntRange(0, 1000)
MASTERY = IntRange(0, 100)
STRESS = IntRange(0, 100)
PRICE = IntRange(1, 100)
TOKENS_PER_FAILURE = IntRange(0, 100)
SESSIONS = IntRange(0, 1_000_000)
LOG_ENTRIES = IntRange(0, 1_000_000_000)
SCORE = IntRange(1, 30)
LEVEL = IntRange(1, 20)
EXTRA_DIE_SIDES = IntRange(2, 100)
USES = IntRange(1, 100)
COUNTER = IntRange(0, 100_000)
VILLAINS_AT_ONCE = IntRange(1, 50)

DCS_IN_RANGE = 100
ODDS_TOTAL = 2000
OFFER_STEPS = 150_000  # The budget for evaluating offers. A step is about a microsecond.
STEPS_PER_EFFECT = 1000
EFFECTS = 100
TERMS = 20
COUNTERS = 50
ATTACKS = 50
DAMAGE_DICE = 100
JOINED_HEROES = 12  # Guests may join until the table has this many heroes.
SECRET_ROLLS = 20
HP_EVENTS = 100  # A roll's damage is final after this many later events on its target.
EXTRA_DICE = 10
EXPRESSION_DICE = 1000
MULTIATTACK = 12
ROUNDS = IntRange(1, 14_400)  # A day.
EXPRESSION_LENGTH = 200
NAME_LENGTH = 100
TEXT_LENGTH = 1000
LINE_LENGTH = 5000
NESTING = 50
UNDO_DEPTH = 200

MEGABYTE = 1024 * 1024
SHEET_BYTES = MEGABYTE
IMPORT_BYTES = 20 * MEGABYTE
IMPORT_BRACKETS = 250_000  # These two bound the memory that a file of tiny parts can take.
IMPORT_COMMAS = 1_500_000
IMPORTED_CHECKS = 50
