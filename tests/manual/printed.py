"""Comparing what a page shows with what a command printed."""

import math
import re

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
ROUNDING = 1e-9  # a figure with no error has 15 digits, and its last ones vary with the CPU


def same_word(shown, printed):
    if NUMBER.fullmatch(shown) and NUMBER.fullmatch(printed):
        return math.isclose(float(shown), float(printed), rel_tol=ROUNDING)
    return shown == printed


def same_sequence(shown, printed, gap, same):
    """Whether the two agree item by item, where `gap` stands for any number of items."""
    reached = {0}
    for item in shown:
        if item == gap:
            reached = set(range(min(reached), len(printed) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(printed) and same(item, printed[at])}
        if not reached:
            return False
    return len(printed) in reached


def same_text(shown, printed):
    """Spacing is free. A "..." stands for any words, or on a line of its own for any lines."""

    def lines(text):
        return [line.split() for line in text.splitlines() if line.strip()]

    def same_line(ours, theirs):
        return same_sequence(ours, theirs, "...", same_word)

    return same_sequence(lines(shown), lines(printed), ["..."], same_line)


def has_shape(shown, printed):
    """Whether printed JSON has every key that is shown, with a value of the same type."""
    if isinstance(shown, dict):
        return isinstance(printed, dict) and all(
            key in printed and has_shape(value, printed[key]) for key, value in shown.items()
        )
    if isinstance(shown, list):
        return isinstance(printed, list) and all(
            any(has_shape(ours, theirs) for theirs in printed) for ours in shown
        )
    return type(shown) is type(printed) or {type(shown), type(printed)} == {int, float}
