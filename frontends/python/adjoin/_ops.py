"""Ops of the registry as Python functions, and Python functions as ops."""

import inspect
import keyword
from collections.abc import Callable, Sequence
from functools import update_wrapper
from typing import Any, TypeVar

import numpy as np

from ._arrays import elementwise
from ._labelled import match, with_labels
from ._labels import labels_of
from ._library import Arena, Pointer, call, callback, each, ffi, lib, own, text
from ._operands import PLAIN, Operands, operand_from_c, operand_to_c
from ._values import FAILED, current, from_c, recording_on
from .errors import InvalidError

Rule = TypeVar("Rule", bound=Callable[..., Any])

_aj_apply = lib.aj_apply


class Op:
    """An op that records itself when called: a standard one, a script's, or one from `@op`."""

    def __init__(self, definition: Pointer, owner: object = None) -> None:
        self._c = definition
        self._owner = owner
        parameters = definition.parameters[0 : definition.parameter_count]
        self._count = len(parameters)
        self._numbers = [p for p, it in enumerate(parameters) if it.shape == lib.AJ_NUMBER]
        self.__name__ = text(definition.name)
        self.__doc__ = text(definition.description)
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        names = [_python_name(text(parameter.name)) for parameter in parameters]
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __repr__(self) -> str:
        return f"<adjoin.Op {self.__name__}{self.__signature__}>"

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """An array given for a parameter that is a number is taken element by element."""
        if named or len(arguments) != self._count:
            arguments = self._bind(arguments, named)
        for position in self._numbers:
            if type(arguments[position]) not in PLAIN:
                return self._broadcast(list(arguments))
        return self._apply(arguments)

    def _bind(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        try:
            bound = self.__signature__.bind(*arguments, **named)
        except TypeError as error:
            raise TypeError(f"{self.__name__}{self.__signature__}: {error}") from None
        bound.apply_defaults()
        return bound.args

    def _broadcast(self, given: list[Any]) -> Any:
        def apply_to(*numbers: Any) -> Any:
            for position, number in zip(self._numbers, numbers, strict=True):
                given[position] = number
            return self._apply(given)

        return elementwise(apply_to, *[given[position] for position in self._numbers])

    def _apply(self, arguments: Sequence[Any]) -> Any:
        if not (recording := current.get()):
            # A tape of its own lets the op work on plain numbers, and say why if it cannot.
            with recording_on(own(lib.aj_tape_new(ffi.NULL), lib.aj_tape_free)):
                return self._apply(arguments)
        if not (operands := recording.operands.get(self)):
            operands = recording.operands[self] = Operands(self._count)
        recording.locate(2)
        result = _aj_apply(recording.tape, self._c, operands.of(arguments, recording), self._count)
        if not result.is_array and (value := result.value).node != FAILED:
            return from_c(value, result)
        try:
            recording.check()
            return operand_from_c(result)
        finally:
            lib.aj_operand_free(result)

    def derivative(self, rule: Rule) -> Rule:
        """Give an op from `@op` its rule, in place of the derivative of its body.

        The rule takes the op's arguments, and also `result` if it names that. It returns the
        partial derivatives: for each element of the result, one by each element of each argument.
        """
        if not isinstance(self._owner, _Macro):
            raise InvalidError(f"the op '{self.__name__}' is defined elsewhere, as is its rule")
        call(lib.aj_ops_add_rule, self._owner.registry, self._c.name, _expand_rule, ffi.NULL)
        self._owner.rule = rule
        return rule

    def check(self, at: float | None = None, backend: str = "auto") -> None:
        """Raise InvalidError if the op fails the checks of `adjoin ops`, as a wrong rule does.

        It is tried at sampled points, or with its first argument `at`.
        """
        arena = Arena()
        registry = own(lib.aj_ops_new(), lib.aj_ops_free)
        call(lib.aj_ops_import, registry, self._c)
        options = arena.options("aj_op_check_options", op=self._c.name)
        options.backend = arena.string(backend)
        options.at = ffi.NULL if at is None else arena.array("double", [at])
        with call(lib.aj_check_ops, registry, options, free=lib.aj_op_report_free) as report:
            for finding in each(lib.aj_op_report_finding, report):
                if not finding.passed:
                    raise InvalidError(f"the op '{self.__name__}' fails: {text(finding.detail)}")


class Correlate(Op):
    """The standard op, whose result takes the labels of its matrix."""

    def _apply(self, arguments: Sequence[Any]) -> Any:
        matrix, draws = arguments
        if len(axes := labels_of(matrix)) != 2 or not axes[0]:
            return super()._apply(arguments)
        in_row_order = with_labels(np.zeros(len(axes[0])), axes[:1])
        (_, matrix, draws), _ = match([in_row_order, matrix, draws])
        return with_labels(super()._apply([matrix, draws]), axes[:1])


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


class _Macro:
    """What C calls back into. Each has a registry of its own, so a notebook can redefine an op."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body = self.rule = body
        self.registry = own(lib.aj_ops_new(), lib.aj_ops_free)
        self.handle = ffi.new_handle(self)


def _expand(op_call: Pointer, function: Callable[..., Any], takes_result: bool) -> None:
    # A recording of its own refuses values that the function captured, whose Greeks a rule would
    # silently drop.
    with recording_on(op_call.tape, op_call) as recording:
        count = op_call.op.parameter_count
        arguments = [operand_from_c(op_call.arguments[p]) for p in range(count)]
        named = {"result": operand_from_c(lib.aj_call_result(op_call))} if takes_result else {}
        recording.check()
        lib.aj_return(op_call, operand_to_c(function(*arguments, **named)))


@callback("aj_macro")
def _expand_body(op_call: Pointer) -> None:
    _expand(op_call, ffi.from_handle(op_call.data).body, takes_result=False)


@callback("aj_macro")
def _expand_rule(op_call: Pointer) -> None:
    rule = ffi.from_handle(op_call.data).rule
    beyond_the_op = list(inspect.signature(rule).parameters)[op_call.op.parameter_count :]
    _expand(op_call, rule, takes_result="result" in beyond_the_op)


def define_op(
    name: str,
    signature: inspect.Signature,
    shape: int,
    function: Callable[..., Any],
    native: dict[str, Any] | None = None,
) -> Op:
    """`function` is the op's body or, given the fields of a native op, its rule."""
    if any(p.kind > p.POSITIONAL_OR_KEYWORD for p in signature.parameters.values()):
        raise TypeError("an op takes neither *args, **kwargs nor keyword-only parameters")
    macro, arena = _Macro(function), Arena()
    parameters = [(arena.string(parameter), shape) for parameter in signature.parameters]
    as_macro = {"macro": _expand_body, "data": macro.handle}
    as_native = {"rule": _expand_rule, "rule_data": macro.handle, **(native or {})}
    definition = arena.options(
        "aj_op",
        name=arena.string(name),
        parameters=arena.array("aj_parameter", parameters),
        parameter_count=len(parameters),
        **(as_native if native else as_macro),
    )
    made = Op(call(lib.aj_ops_add, macro.registry, definition), macro)
    made.__signature__ = signature
    return made


def op(function: Callable[..., Any]) -> Op:
    """Make a function of numbers and arrays an op: named in errors, and able to take a rule."""
    made = define_op(
        function.__name__, inspect.signature(function), lib.AJ_NUMBER_OR_ARRAY, function
    )
    update_wrapper(made, function, updated=())
    return made
