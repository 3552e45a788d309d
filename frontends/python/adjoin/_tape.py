"""Tapes: recorded from a Python function or a script, or loaded from a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import as_array
from ._check import Check
from ._kernel import Kernel
from ._layout import Inputs, Labels, Layout, Shapes, arrays_of, labels_of, numbers, plain
from ._library import (
    Arena,
    FilePath,
    Pointer,
    call,
    call_for_bytes,
    each,
    empty_market,
    encode,
    ffi,
    lib,
    own,
    text,
    whole,
)
from ._ops import Op
from ._options import (
    CompileOptions,
    Names,
    Progress,
    RunOptions,
    compile_options,
    listed,
    run_options,
    watched,
)
from ._result import tape_hash
from ._values import Recording, Value, recording_on, to_c

if TYPE_CHECKING:
    from typing_extensions import Unpack

    class CheckOptions(CompileOptions, RunOptions): ...


class Tape:
    """A recorded valuation. It pickles as a saved tape, and needs no Python code to run."""

    def __init__(
        self, tape: Pointer, shapes: tuple[Shapes, Shapes] = ({}, {}), labels: Labels | None = None
    ) -> None:
        self._c = tape
        labels = labels or {}
        self._forms = shapes, labels
        inputs = [text(n) for n in each(lib.aj_tape_input_name, tape)]
        outputs = [text(n) for n in each(lib.aj_tape_output_name, tape)]
        self._inputs = Layout(inputs, arrays_of(tape, lib.AJ_INPUT_ARRAYS), shapes[0], labels)
        self._outputs = Layout(outputs, arrays_of(tape, lib.AJ_OUTPUT_ARRAYS), shapes[1], {})

    @property
    def inputs(self) -> dict[str, Any]:
        """The values that a run takes unless it is given others."""
        every = range(len(self._inputs.names))
        return self._inputs.gather(np.array([lib.aj_tape_input_value(self._c, i) for i in every]))

    @property
    def outputs(self) -> list[str]:
        return list(self._outputs.groups)

    @property
    def consts(self) -> dict[str, Any]:
        return {
            text(it.name): np.array([it.values[k] for k in range(it.count)])
            if it.is_array
            else it.values[0]
            for it in each(lib.aj_tape_const, self._c)
        }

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
        """Write a file that `load` and the `adjoin` command take. Arrays come back flat."""
        call(lib.aj_tape_save, self._c, encode(path))

    def compile(self, *, paths: float = 100_000, **options: Unpack[CompileOptions]) -> Kernel:
        """`paths` is how many the kernel will run in all, which guides the backend "auto"."""
        return Kernel(self, paths, options)._announced()

    def emit(self, stage: str | None = None, **options: Unpack[CompileOptions]) -> str:
        """The listing of a compiler stage, or else the code for the backend."""
        arena = Arena()
        wanted = compile_options(arena, 100_000, **options)
        listing = encode(stage) if stage else ffi.NULL
        return text(call(lib.aj_emit, self._c, wanted, listing, free=lib.aj_string_free))

    def check(
        self,
        paths: float = 0,
        *,
        gammas: Names = (),
        progress: Progress = False,
        **options: Unpack[CheckOptions],
    ) -> Check:
        """Every backend against the oracle, and every Greek against bumps on `paths` paths.

        `gammas` names inputs as for a run, and holds those gammas to second differences too.
        """
        arena, by = Arena(), listed(gammas)
        running: Any = {k: v for k, v in options.items() if k in RunOptions.__annotations__}
        compiling: Any = {k: v for k, v in options.items() if k not in running}
        run = run_options(arena, self._inputs, 1, **running)
        request = arena.options("aj_check_options", run=run, paths=whole("paths", paths))
        request.gammas, request.gamma_count = arena.strings(by), len(by)
        request.compile = compile_options(arena, 100_000, **compiling)
        with watched(run, progress):
            check = call(lib.aj_check_run, self._c, request, free=lib.aj_check_free)
        return Check(check, self._inputs, self._outputs)


def _unpickle(saved: bytes, shapes: tuple[Shapes, Shapes], labels: Labels) -> Tape:
    source = (b"a pickle", saved, len(saved), ffi.NULL)
    return Tape(call(lib.aj_tape_load_bytes, *source, free=lib.aj_tape_free), shapes, labels)


def _name_and_axes(name: str, shape: tuple[int, ...]) -> tuple[bytes, list[Any], int]:
    return encode(f"{name}"), [{"length": length} for length in shape], len(shape)


def _note_const(recording: Recording, name: str, value: Any) -> None:
    arena, array = Arena(), numbers(name, value)
    values = arena.array("double", array.ravel().tolist())
    if array.ndim:
        lib.aj_tape_note_const_array(recording.tape, *_name_and_axes(name, array.shape), values)
    else:
        setting = (arena.string(name), values, 1, False)
        lib.aj_tape_note_const(recording.tape, arena.array("aj_const", [setting]))


def _declare_input(recording: Recording, name: str, value: Any) -> Any:
    array = numbers(name, value)
    if not array.ndim:
        single = Value(lib.aj_input(recording.tape, encode(name), float(array)))
        recording.check()
        return single
    made = ffi.new("aj_value[]", array.size)
    values = array.ravel().tolist()
    lib.aj_input_array(recording.tape, *_name_and_axes(name, array.shape), values, made)
    recording.check()
    return as_array([Value(item) for item in made]).reshape(array.shape)


def _declare_outputs(recording: Recording, returned: Any) -> Shapes:
    named = returned if isinstance(returned, Mapping) else {"price": returned}
    arrays = {name: np.asarray(value, dtype=object) for name, value in named.items()}
    for name, array in arrays.items():
        values = [to_c(value) for value in array.flat]
        if array.ndim:
            lib.aj_output_array(recording.tape, *_name_and_axes(name, array.shape), values)
        else:
            lib.aj_output(recording.tape, encode(name), values[0])
    recording.check()
    return {name: array.shape for name, array in arrays.items()}


def record(function: Callable[..., Any], inputs: Inputs, consts: Inputs | None = None) -> Tape:
    """Call the function once, with the inputs and consts as keywords, and record what it does.

    Inputs get Greeks and can change between runs. Consts arrive as they are, and are noted on the
    tape. The function returns a dict of outputs, or one that is then named "price".
    """
    tape = own(lib.aj_tape_new(ffi.NULL), lib.aj_tape_free)
    with recording_on(tape) as recording:
        for name, value in (consts or {}).items():
            _note_const(recording, name, value)
        arguments = {name: _declare_input(recording, name, x) for name, x in inputs.items()}
        outputs = _declare_outputs(recording, function(**arguments, **(consts or {})))
    shapes = {name: np.shape(value) for name, value in inputs.items()}
    return Tape(tape, (shapes, outputs), {name: labels_of(x) for name, x in inputs.items()})


def _registry(ops: Iterable[Op], arena: Arena) -> Pointer:
    registry = arena.keep(own(lib.aj_ops_new(), lib.aj_ops_free))
    for op in ops:
        call(lib.aj_ops_import, registry, arena.keep(op)._c)
    return registry


def _market(values: Inputs | None, keywords: Mapping[int, str]) -> Pointer:
    market = empty_market(keywords)
    for name, value in () if values is None else values.items():
        array = numbers(name, value)
        if array.ndim:
            call(lib.aj_market_set_array, market, encode(name), array.ravel().tolist(), array.size)
        else:
            call(lib.aj_market_set_number, market, encode(name), plain(array))
    return market


def load(
    path: FilePath,
    values: Inputs | None = None,
    *,
    ops: Iterable[Op] = (),
    market: FilePath | Iterable[FilePath] = (),
    allow_defaults: bool = False,
    ignore_unknown: bool = False,
) -> Tape:
    """Open a script or a saved tape. `values` wins over `market`, and the script may call `ops`."""
    if isinstance(market, Mapping):
        raise TypeError("`market` takes files; give a dict as `values`")
    keywords = {
        lib.AJ_MARKET_VALUES: "values= or market=",
        lib.AJ_MARKET_ALLOW_DEFAULTS: "allow_defaults=True",
        lib.AJ_MARKET_IGNORE_UNKNOWN: "ignore_unknown=True",
    }
    arena, given = Arena(), _market(values, keywords)
    lib.aj_market_allow_defaults(given, allow_defaults)
    lib.aj_market_ignore_unknown(given, ignore_unknown)
    for file in [market] if isinstance(market, str | os.PathLike) else market:
        call(lib.aj_market_read, given, encode(file))
    source = (encode(path), _registry(ops, arena), given)
    return Tape(call(lib.aj_tape_open, *source, free=lib.aj_tape_free))


def script(
    source: str, values: Inputs | None = None, *, ops: Iterable[Op] = (), name: str = "<script>"
) -> Tape:
    """Record a script from its text. `name` stands for its path, in messages and for `use`."""
    arena, code = Arena(), source.encode()
    market = _market(values, {lib.AJ_MARKET_VALUES: "values="})
    given = (encode(name), code, len(code), _registry(ops, arena), market)
    return Tape(call(lib.aj_script_record_text, *given, free=lib.aj_tape_free))


def load_ops(path: FilePath) -> SimpleNamespace:
    """The ops that a script defines or uses, for a Python function to call."""
    source = (encode(path), ffi.NULL, empty_market({}))
    loaded = call(lib.aj_script_load, *source, free=lib.aj_script_free)
    listed = each(lib.aj_ops_at, lib.aj_script_ops(loaded))
    ops = [Op(op, loaded) for op in listed if not lib.aj_op_is_standard(op)]
    return SimpleNamespace(**{op.__name__: op for op in ops})
