"""Tapes: recorded from a Python function or a script, or loaded from a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from ._check import Check
from ._data import datum_from_c
from ._declare import declare_input, declare_outputs, note_const
from ._kernel import Kernel
from ._labelled import with_labels
from ._labels import labels_of
from ._layout import Inputs, LabelsByName, Layout, Shapes, arrays_of
from ._library import (
    Arena,
    FilePath,
    Pointer,
    call,
    call_for_bytes,
    each,
    encode,
    ffi,
    lib,
    own,
    text,
    whole,
)
from ._market import DATE_ORDER, DateOrder, Tables, new_market, read_tables, set_values
from ._numpy.refusals import refusal_by_scipy
from ._ops import Op
from ._options import (
    CompileAndRunOptions,
    CompileOptions,
    Names,
    Progress,
    check_keywords,
    compile_and_run_options,
    compile_options,
    listed,
    watched,
)
from ._result import tape_hash
from ._values import recording_on

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Tape:
    """A recorded valuation. It pickles as a saved tape, and needs no Python code to run."""

    def __init__(
        self,
        tape: Pointer,
        shapes: tuple[Shapes, Shapes] = ({}, {}),
        labels: LabelsByName | None = None,
        output_labels: LabelsByName | None = None,
        gave_dict: bool = False,
    ) -> None:
        self._c = tape
        self._forms = shapes, labels, output_labels, gave_dict
        self._gave_dict = gave_dict  # the recorded function, even if of one output
        self._inputs = Layout(tape, lib.AJ_INPUT_ARRAYS, shapes[0], labels or {})
        self._outputs = Layout(tape, lib.AJ_OUTPUT_ARRAYS, shapes[1], output_labels or {})
        self._values = [lib.aj_tape_input_value(tape, i) for i in range(len(self._inputs.names))]

    def _bound(self, inputs: Inputs | None) -> dict[str, float]:
        return {} if inputs is None else self._inputs.flatten(inputs, self._values)

    def _values_with(self, inputs: Inputs | None) -> list[float]:
        return list(map(self._bound(inputs).get, self._inputs.names, self._values))

    @property
    def inputs(self) -> dict[str, Any]:
        """The values that a run takes unless it is given others."""
        return self._inputs.gather(np.array(self._values))

    @property
    def outputs(self) -> list[str]:
        return list(self._outputs.groups)

    def _const(self, index: int, about: Pointer) -> Any:
        elements = np.array(ffi.unpack(about.values, about.count), float)
        if data := lib.aj_tape_const_data(self._c, index):
            elements = np.array([datum_from_c(datum) for datum in data[0 : about.count]], object)
            if all(isinstance(element, float) for element in elements):
                elements = elements.astype(float)
        return elements if about.is_array else elements.item()

    @property
    def consts(self) -> dict[str, Any]:
        """A missing cell of a table is NaN."""
        every = enumerate(each(lib.aj_tape_const, self._c))
        consts = {text(about.name): self._const(index, about) for index, about in every}
        for array, shape, labels in arrays_of(self._c, lib.AJ_CONST_ARRAYS):
            if labels:
                name = text(array.name)
                consts[name] = with_labels(consts[name].reshape(shape), labels)
        return consts

    @property
    def nodes(self) -> int:
        return int(lib.aj_tape_nodes(self._c))

    @property
    def hash(self) -> str:
        """Identifies the calculation, whatever its input values and source lines."""
        return tape_hash(self._c)

    def __repr__(self) -> str:
        return f"<adjoin.Tape {self.hash}, {self.nodes} nodes>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (call_for_bytes(lib.aj_tape_save_bytes, self._c), *self._forms)

    def save(self, path: FilePath) -> None:
        """Write a file for `load` or the `adjoin` command. Unlabelled arrays come back flat."""
        call(lib.aj_tape_save, self._c, encode(path))

    def compile(self, *, paths: float = 100_000, **options: Unpack[CompileOptions]) -> Kernel:
        """`paths` is how many the kernel will run in all, which guides the backend "auto"."""
        check_keywords("Tape.compile", options, CompileOptions)
        return Kernel(self, paths, options)._announced()

    def emit(self, stage: str | None = None, **options: Unpack[CompileOptions]) -> str:
        """The listing of a compiler stage, or else the code for the backend."""
        check_keywords("Tape.emit", options, CompileOptions)
        arena = Arena()
        wanted = compile_options(arena, self, 100_000, **options)
        listing = encode(stage) if stage else ffi.NULL
        return text(call(lib.aj_emit, self._c, wanted, listing, free=lib.aj_string_free))

    def check(
        self,
        paths: float = 0,
        *,
        gammas: Names = (),
        progress: Progress = False,
        **options: Unpack[CompileAndRunOptions],
    ) -> Check:
        """Every backend against the oracle, and every Greek against bumps on `paths` paths.

        `gammas` names inputs as for a run, and holds those gammas to second differences too.
        """
        check_keywords("Tape.check", options, CompileAndRunOptions)
        arena, by = Arena(), listed(gammas, self._inputs)
        compiling, run = compile_and_run_options(arena, self, 100_000, options)
        request = arena.options("aj_check_options", compile=compiling, run=run)
        request.paths = whole("paths", paths)
        request.gammas, request.gamma_count = arena.strings(by), len(by)
        with watched(run, progress):
            check = call(lib.aj_check_run, self._c, request, free=lib.aj_check_free)
        return Check(check, self._inputs, self._outputs)


def _unpickle(saved: bytes, *forms: Any) -> Tape:
    source = (b"a pickle", saved, len(saved), ffi.NULL)
    return Tape(call(lib.aj_tape_load_bytes, *source, free=lib.aj_tape_free), *forms)


def record(function: Callable[..., Any], inputs: Inputs, consts: Inputs | None = None) -> Tape:
    """Call the function once, with the inputs and consts as keywords, and record what it does.

    Inputs get Greeks and can change between runs. Each is a number, a date, an array, or a dict or
    pandas object, whose labels name its elements. Consts arrive as they are, and are noted on the
    tape. The function returns a dict of outputs, or one that is then named "price".
    """
    tape = own(lib.aj_tape_new(ffi.NULL), lib.aj_tape_free)
    with recording_on(tape) as recording:
        for name, value in (consts or {}).items():
            note_const(recording, name, value)
        arguments = {name: declare_input(recording, name, x) for name, x in inputs.items()}
        given = _forms(arguments)
        outputs = _outputs_of(function, arguments, consts or {})
        returned = _forms(declare_outputs(recording, outputs))
    return Tape(tape, (given[0], returned[0]), given[1], returned[1], isinstance(outputs, Mapping))


def _outputs_of(function: Callable[..., Any], arguments: Inputs, consts: Inputs) -> Any:
    try:
        return function(**arguments, **consts)
    except Exception as error:
        if refused := refusal_by_scipy(error):
            raise refused from error
        raise


def _forms(arrays: Mapping[str, Any]) -> tuple[Shapes, LabelsByName]:
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    return shapes, {name: labels_of(array) for name, array in arrays.items()}


def _registry(ops: Iterable[Op], arena: Arena) -> Pointer:
    registry = arena.keep(own(lib.aj_ops_new(), lib.aj_ops_free))
    for op in ops:
        call(lib.aj_ops_import, registry, arena.keep(op)._c)
    return registry


def load(
    path: FilePath,
    values: Inputs | None = None,
    *,
    ops: Iterable[Op] = (),
    market: FilePath | Iterable[FilePath] = (),
    tables: Tables | None = None,
    dates: DateOrder | None = None,
    allow_defaults: bool = False,
    ignore_unknown: bool = False,
) -> Tape:
    """Open a script or a saved tape. `values` wins over files, and the script may call `ops`.

    A key of `values` such as "spot*" or "vol+" is a shift. `tables` gives names a CSV file each, or
    a file and one of its columns. `dates` says how the files write a date such as 03/04/2027.
    """
    if isinstance(market, Mapping):
        raise TypeError("`market` takes files; give a dict as `values`")
    keywords = {
        lib.AJ_MARKET_VALUES: "values= or market=",
        lib.AJ_MARKET_ALLOW_DEFAULTS: "allow_defaults=True",
        lib.AJ_MARKET_IGNORE_UNKNOWN: "ignore_unknown=True",
        lib.AJ_MARKET_DATE_ORDER: DATE_ORDER,
    }
    arena, given = Arena(), new_market(keywords, dates)
    set_values(given, values)
    lib.aj_market_allow_defaults(given, allow_defaults)
    lib.aj_market_ignore_unknown(given, ignore_unknown)
    for file in [market] if isinstance(market, str | os.PathLike) else market:
        call(lib.aj_market_read, given, encode(file))
    read_tables(given, tables)
    source = (encode(path), _registry(ops, arena), given)
    return Tape(call(lib.aj_tape_open, *source, free=lib.aj_tape_free))


def script(
    source: str,
    values: Inputs | None = None,
    *,
    ops: Iterable[Op] = (),
    name: str = "<script>",
    tables: Tables | None = None,
    dates: DateOrder | None = None,
) -> Tape:
    """Record a script from its text. `name` stands for its path, in messages and for `use`."""
    arena, code = Arena(), source.encode()
    market = new_market(
        {lib.AJ_MARKET_VALUES: "values=", lib.AJ_MARKET_DATE_ORDER: DATE_ORDER}, dates
    )
    set_values(market, values)
    read_tables(market, tables)
    given = (encode(name), code, len(code), _registry(ops, arena), market)
    return Tape(call(lib.aj_script_record_text, *given, free=lib.aj_tape_free))


def load_ops(path: FilePath) -> SimpleNamespace:
    """The ops that a script defines or uses, for a Python function to call."""
    source = (encode(path), ffi.NULL, new_market({}))
    loaded = call(lib.aj_script_load, *source, free=lib.aj_script_free)
    listed = each(lib.aj_ops_at, lib.aj_script_ops(loaded))
    ops = [Op(op, loaded) for op in listed if not lib.aj_op_is_standard(op)]
    return SimpleNamespace(**{op.__name__: op for op in ops})
