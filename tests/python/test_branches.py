"""Random scripts with if, break and return on path values, against the same programs in Python.

Every number is a small whole one, so ties are common and the two must agree exactly.
"""

import random
import re

import pytest

import adjoin as aj

NUMBERS, ARRAYS, LENGTH, INPUTS = ["p", "q", "r"], ["u", "v"], 3, 4
STATE = [*NUMBERS, "n", *(f"{array}[{i}]" for array in ARRAYS for i in range(LENGTH))]


class Writer:
    """Writes script statements, in a subset that `to_python` translates line by line."""

    def __init__(self, seed, may_require):
        self.random, self.may_require = random.Random(seed), may_require
        self.counters, self.ops, self.in_op, self.requirements = [], [], False, 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def element(self):
        return f"{self.pick(*ARRAYS)}[{self.pick(*range(LENGTH), *self.counters)}]"

    def atom(self):
        source = f"x[{self.random.randrange(INPUTS)}]"
        known = str(self.pick(-1, 0, 1, 2, *self.counters))
        return self.pick(source, source, known, self.pick(*NUMBERS), self.element())

    def value(self):
        if self.ops and self.random.random() < 0.1:
            call = f"{self.pick(*self.ops)}(x, {self.atom()}, {self.pick(*ARRAYS)})"
            return f"{call}[{self.pick(0, 1)}]"
        return self.pick(self.atom(), f"{self.atom()} {self.pick('+', '-')} {self.atom()}")

    def condition(self, depth=2):
        roll = self.random.random()
        if depth and roll < 0.25:
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return f"({left} {self.pick('and', 'or')} {right})"
        if depth and roll < 0.35:
            return f"not {self.condition(depth - 1)}"
        if roll < 0.5:
            return f"{self.pick('n', *self.counters)} {self.pick('==', '!=')} {self.pick(0, 1, 2)}"
        return f"{self.value()} {self.pick('<', '<=', '>', '>=')} {self.atom()}"

    def assignment(self):
        target = self.pick(self.pick(*NUMBERS), self.element())
        return self.pick(
            f"{target} = {self.value()}",
            f"{target} {self.pick('+=', '-=')} {self.value()}",
            f"{self.element()} {self.pick('=', '+=')} {self.value()}",
            self.pick("n += 1", f"{target} *= -1"),
            self.pick("u = v", "v = u", f"u = [{self.atom()}, {self.atom()}, {self.atom()}]"),
        )

    def choice(self, depth):
        lines = [f"if {self.condition()} {{", *self.block(depth, may_exit=True)]
        while self.random.random() < 0.25:
            lines += [f"}} else if {self.condition()} {{", *self.block(depth, may_exit=True)]
        if self.random.random() < 0.4:
            lines += ["} else {", *self.block(depth, may_exit=True)]
        return [*lines, "}"]

    def loop(self, depth):
        self.counters.append(f"i{len(self.counters)}")
        body = self.block(depth, may_exit=self.random.random() < 0.2)
        counter = self.counters.pop()
        return [f"for {counter} in 0..{self.pick(1, 2, 3, 3)} {{", *body, "}", f"n += {counter}"]

    def result(self):
        return f"return [{self.atom()}, {' + '.join(STATE)}]"

    def statement(self, depth):
        roll = self.random.random()
        if depth and roll < 0.4:
            return self.choice(depth - 1)
        if depth and roll < 0.6:
            return self.loop(depth - 1)
        if self.may_require and roll > 0.95:
            self.requirements += 1
            on_input = f"x[{self.random.randrange(INPUTS)}] >= 0"  # or recording might refuse it
            return [f'require {self.condition()} or {on_input}, "#{self.requirements}"']
        return [self.assignment()]

    def block(self, depth, may_exit=False):
        lines = [line for _ in range(self.pick(1, 2, 3)) for line in self.statement(depth)]
        exits = ["break"] * 2 * bool(self.counters) + [self.result()] * self.in_op
        if may_exit and exits and self.random.random() < 0.45:
            lines.append(self.pick(*exits))
        return lines

    def program(self):
        lines, start = [], ["q = 1", "r = x[0]", "n = 0", "v = [0, x[1], 2]"]
        self.in_op = True
        for name in ("f", "g"):
            lines += [f"op {name}(x, p, u) {{", *start, *self.block(3 - len(self.ops))]
            lines += [self.result(), "}"]
            self.ops.append(name)
        self.in_op = False
        lines += [*start, "p = 0", "u = [0, 0, 0]", "p = f(x, 1, v)[1]"]
        return [*lines, *self.block(3), *self.loop(2)]


class UnmetError(Exception):
    pass


def require(holds, message):
    if not holds:
        raise UnmetError(message)


def to_python(lines):
    rewrites = [
        (r"^op (.*) \{", r"def \1: \n@ u = list(u)"),
        (r"^\} else if", "elif"),
        (r"^\} else", "else"),
        (r"in 0\.\.(\d)", r"in range(\1)"),
        (r" \{$", ":"),
        (r"^([uv]) = ([uv])$", r"\1 = list(\2)"),
        (r"^require (.*)", r"require(\1)"),
    ]
    source, depth = [], 0
    for line in lines:
        depth -= line.startswith("}")
        python = line
        for pattern, replacement in rewrites:
            python = re.sub(pattern, replacement, python)
        if line != "}":
            source.append(" " * depth + python.replace("@", ""))
        depth += line.endswith("{")
    return compile("\n".join(source), "program", "exec")


def plain_state(code, x):
    names = {"x": x, "require": require}
    exec(code, names)
    return [eval(name, names) for name in STATE]


def compiled(declaration, lines):
    text = "\n".join([declaration, *lines, f"output state = [{', '.join(STATE)}]", "output xs = x"])
    return aj.script(text).compile(backend="scalar", greeks=[]), text


@pytest.mark.filterwarnings("ignore::adjoin.AdjoinWarning")
@pytest.mark.parametrize("seed", range(200))
def test_conditions_on_inputs_and_their_requirements(seed):
    lines = Writer(seed, may_require=True).program()
    code, points = to_python(lines), random.Random(seed)
    kernel, text = compiled(f"input x = fill({INPUTS}, 0)", lines)
    for _ in range(12):
        x = [points.randint(-2, 2) for _ in range(INPUTS)]
        try:
            expected = plain_state(code, x)
        except UnmetError as unmet:
            with pytest.raises(aj.InvalidError, match=f"{unmet}$"):
                kernel.run(paths=1, inputs={"x": x})
        else:
            assert kernel.run(paths=1, inputs={"x": x})["state"].value.tolist() == expected, text


@pytest.mark.filterwarnings("ignore::adjoin.AdjoinWarning")
@pytest.mark.parametrize("seed", range(1000, 1100))
def test_conditions_on_draws(seed):
    lines = Writer(seed, may_require=False).program()
    dice = ["where(normal() > 0, 1, -1) + where(uniform() > 0.5, 1, 0)"] * INPUTS
    kernel, text = compiled(f"x = [{', '.join(dice)}]", lines)
    for path in range(12):
        result = kernel.run(paths=1, seed=path)
        expected = plain_state(to_python(lines), result["xs"].value.tolist())
        assert result["state"].value.tolist() == expected, text
