"""From the recorded calls to what `capture` reads: the cases of each specialisation, new bytecode, and remarks."""

import gc
import json
import os
import sys
import tempfile
import traceback
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path as File
from typing import Any

from tileverify_trace import cases, cutile, remarks, sandbox, watch
from tileverify_trace.calls import Form, Instance, TensorInput, members
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.launches import Family, Launch
from tileverify_trace.recorder import Record, record
from tileverify_trace.run import Kind

DEFAULT_BUDGET = 8  # new specialisations of one kernel function
MAX_CASES = 8  # of one specialisation, besides those of recorded calls
MAX_USES = 64  # looked at for those

Use = tuple[Path, Launch]


def _order(form: Form) -> tuple[str, str, str]:
    return form.module, form.name, repr(form.arguments)


def _candidates(forms: Sequence[Form]) -> list[Form]:
    """The outermost function that takes a tensor, and then the public ones that it calls."""
    taking = [form for form in forms if any(isinstance(m, TensorInput | Instance) for m in members(form.arguments))]
    return [*taking[:1], *(form for form in taking[1:] if not form.name.startswith("_"))] or list(forms[-1:])


def _features(path: Path, launch: Launch) -> Iterator[object]:
    """What sets a specialisation apart: the branches that lead to it, and the kinds of its constants."""
    compiled_in = frozenset().union(*launch.varying.values())
    for guard in path.run.guards[: launch.guard_count]:
        if guard.kind is Kind.BRANCH and guard.condition.variables & compiled_in:
            yield guard.site, guard.truth
    for name, spelt in launch.family.parameters:
        if name not in launch.varying or not spelt.isdigit():
            yield name, spelt
        elif int(spelt) & (int(spelt) - 1):
            yield name, "ragged"
        elif int(spelt) <= 1:
            yield "one"
    yield launch.place
    yield tuple(launch.aliasing.items()), tuple(launch.overlapping)


class Session:
    def __init__(self, seen: Record, folder: File, budget: int, progress: Callable[[str], None]) -> None:
        self.seen, self.folder, self.budget, self.progress = seen, folder, budget, progress
        self.wrappers: dict[Form, Wrapper] = {}
        self.uses: dict[Family, list[Use]] = defaultdict(list)
        self.untraced: dict[Family, str] = {}
        self.remarks: set[tuple[str, str, str]] = set()
        self.varying: dict[str, list[str]] = {}
        self.cases: dict[Launch, cases.Case] = {}
        self.texts: dict[object, dict[str, Any]] = {}
        self.specialisations: dict[str, dict[str, Any]] = {}

    def trace(self, form: Form, state: sandbox.State) -> Wrapper:
        if form not in self.wrappers:
            self.progress(f"tracing {form.name}")
            relatives = [dict(c.values) for f, calls in self.seen.calls.items() if f.place == form.place for c in calls]
            calls = sorted(self.seen.calls[form], key=lambda call: call.values)
            wrapper = self.wrappers[form] = Wrapper(calls, relatives, state)
            if self.budget:
                wrapper.explore()
        return self.wrappers[form]

    @staticmethod
    def failure(wrapper: Wrapper, family: Family) -> str:
        """Why the wrapper's paths do not lead to the family, or nothing if they do."""
        if any(launch.family == family for path in wrapper.paths for launch in path.launches):
            return ""
        reasons = (path.outcome.limit or path.outcome.refusal for path in wrapper.paths if path.is_recorded)
        return next(filter(None, reasons), f"on symbolic sizes it does not launch {family.name} as it did")

    def trace_all(self) -> None:
        launched = sorted(self.seen.launched, key=lambda each: (each[0].key, [*map(_order, each[1])]))
        packages = {watch.package_of(vars(sys.modules.get(form.module, os))) for form in self.seen.calls}
        packages |= {watch.package_of(function.__globals__) for function, _ in self.seen.compiled}
        trusted: dict[Form, Wrapper] = {}
        with sandbox.stubbed(packages) as modules:
            state = sandbox.State(modules)
            for family, forms in (each for each in launched if not self.seen.launched[each]):
                reasons = []
                for form in _candidates(forms):
                    if not (reason := self.failure(self.trace(form, state), family)):
                        trusted[form] = self.wrappers[form]
                        break
                    reasons.append(reason)
                    self.remarks.add(("untraced", form.full_name, reason))
                else:
                    self.untraced[family] = reasons[0] if reasons else ""
            state.restore()
        for name in {form.full_name for form in trusted}:
            self.remarks.update(remarks.on_wrappers(name, [w for form, w in trusted.items() if form.full_name == name]))
        for wrapper in trusted.values():
            for path in wrapper.paths:
                for launch in path.launches:
                    self.uses[launch.family].append((path, launch))
        for family, _ in (each for each in launched if each[0] not in self.uses and each[0] not in self.untraced):
            self.untraced[family] = ""
            stops = (
                p.outcome.limit or p.outcome.refusal
                for w in trusted.values()
                for p in w.paths
                if p.is_recorded and p.run.is_backward
            )
            self.remarks.add(
                (
                    "untraced",
                    family.name,
                    next(filter(None, stops), "no traced backward pass launches it as autograd did"),
                )
            )

    def case(self, path: Path, launch: Launch) -> cases.Case:
        if launch not in self.cases:
            if launch.is_trial:  # It has the outputs of the launch that follows.
                final = next(
                    (
                        each
                        for each in path.launches
                        if each.place != launch.place
                        and each.family.function == launch.family.function
                        and not each.is_trial
                    ),
                    launch,
                )
                launch.outputs = {
                    name
                    for name in final.outputs
                    if name in launch.arrays and launch.arrays[name].storage is final.arrays[name].storage
                }
            self.cases[launch] = cases.case_of(path, launch)
        return self.cases[launch]

    def add(self, family: Family, function: Any, signature: Any, uses: Sequence[Use]) -> dict[str, Any]:
        self.progress(f"describing {family.name}")
        identity = cutile.describe(function, signature)["identity"]
        reaching = [
            use for use in uses if cutile.may_reach(use[0].run, use[1], use[0].is_recorded, function, signature)
        ]
        reaching.sort(key=lambda use: (not use[0].is_recorded, use[1].guard_count * (len(reaching) > MAX_CASES)))
        distinct: dict[object, Use] = {}
        for use in reaching:
            distinct.setdefault(cases.key_of(*use), use)
        merged: list[cases.Case] = []
        for count, use in enumerate(distinct.values()):
            grown = cases.merge(merged, self.case(*use)) if count < MAX_USES or use[0].is_recorded else None
            if grown and (use[0].is_recorded or len(grown) <= max(len(merged), MAX_CASES)):
                merged = grown
            else:
                self.remarks.add(("uncovered", family.name, "some paths to it, since its contract has too many cases"))
        for case in merged:
            key = case.launch, case.clauses, case.outputs, case.wrappers, *case.aliasing.items()
            self.texts[id(case)] = self.texts[key] = self.texts.get(key) or cases.to_json(case)
        found = [self.texts[id(case)] for case in merged]
        return self.specialisations.setdefault(identity, {"identity": identity, "family": family.key, "cases": found})

    def add_recorded(self) -> None:
        for function, signature in self.seen.compiled:
            family = cutile.family_of_signature(function, signature)
            is_traced = family not in self.untraced and function.__name__ not in self.seen.unreadable
            self.add(family, function, signature, self.uses.get(family, []) if is_traced else [])

    def groups(self) -> Iterator[list[list[Use]]]:
        """For each kernel function, its launches by the specialisation that would cover them."""
        found: dict[str, dict[object, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for family, uses in self.uses.items():
            for path, launch in uses if family not in self.untraced else ():
                found[family.function][family, launch.statics, tuple(launch.overlapping)].append((path, launch))
        return (list(groups.values()) for groups in found.values())

    def compile(self, uses: Sequence[Use], is_first: bool) -> bool:
        """Whether it is new. A function gets only one that is new in nothing but its unaligned addresses."""
        launch = uses[0][1]
        function = launch.request.kernel._pyfunc
        signature = cutile.least_specialised([(path.run, each) for path, each in uses])
        about = cutile.describe(function, signature)
        alike = {cutile.without_alignment(known) for known in self.specialisations}
        if about["identity"] in self.specialisations or (
            not is_first and cutile.without_alignment(about["identity"]) in alike
        ):
            return False
        self.progress(f"compiling {launch.family.name}")
        try:
            bytecode, entry = cutile.compile_bytecode(
                launch, signature, (self.seen.gpu or {}).get("get_device_capability", (9, 0))
            )
        except Exception:  # The launch would have raised too.
            return False
        module = File(tempfile.mkdtemp(dir=self.folder / "modules"))
        (module / "about").write_text(json.dumps({"entries": {entry: about}}))
        for part in ("bytecode", "image"):
            (module / part).write_bytes(bytecode)
        self.add(launch.family, function, signature, self.uses[launch.family]).update(module=module.name, entry=entry)
        return True

    def add_explored(self, groups: list[list[Use]]) -> None:
        """First those with the most that is new. The specialisations that the tests compiled may assume too much."""
        recorded = {each["family"] for each in self.specialisations.values()}
        features = [{feature for use in uses for feature in _features(*use)} for uses in groups]
        covered = {f for uses in groups for use in uses if use[0].is_recorded for f in _features(*use)}
        left, count = list(range(len(groups))), 0

        def worth(at: int) -> float:
            return len(features[at] - covered) + (0.5 + 100 * (count == 0)) * any(p.is_recorded for p, _ in groups[at])

        while left and count < self.budget and worth(best := max(left, key=worth)):
            left.remove(best)
            if self.compile(groups[best], count == 0):
                count += 1
                covered |= features[best]
        launches = [launch for uses in groups for _, launch in uses]
        self.seen.used |= {launch.request.kernel._pyfunc.__code__ for launch in launches if count}
        omitted = {groups[at][0][1].family.key for at in left} - recorded
        varying = list(dict.fromkeys(name for launch in launches for name in launch.varying))
        if varying:
            self.varying[launches[0].family.name] = varying
        if omitted and (count == self.budget or not varying):
            self.remarks.add(("uncovered", launches[0].family.name, "specialisations beyond the budget of --explore"))

    def conclude(self) -> None:
        sandbox.prepare(self.seen.gpu or {})
        cutile.prepare()
        self.trace_all()
        self.add_recorded()
        for groups in list(self.groups()):
            self.add_explored(groups)
        self.remarks.update(remarks.on_constants(self.varying))
        self.remarks |= {("untraced", name, reason) for name, reason in self.seen.unreadable.items()}
        defined = {
            code: f"{function.__module__}.{function.__qualname__}" for code, function in self.seen.defined.items()
        }
        result = {
            "specialisations": list(self.specialisations.values()),
            "remarks": sorted(self.remarks),
            "defined": sorted(name for code, name in defined.items() if watch.is_users(code.co_filename)),
            "used": sorted(name for code, name in defined.items() if code in self.seen.used),
        }
        save(self.folder, result)


def save(folder: File, result: dict[str, Any]) -> None:
    (folder / "traces").mkdir(exist_ok=True)
    (folder / "traces" / str(os.getpid())).write_text(json.dumps(result))


def in_a_fork(work: Callable[[Callable[[str], None]], None]) -> None:
    """Nothing that the wrappers change or print reaches the program. `work` gets a function that shows progress."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads; the fork needs none
        parent, child = os.getpid(), os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        gc.freeze()
        terminal, nowhere = os.dup(2), os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)

        def progress(text: str) -> None:
            if os.getppid() != parent:
                os._exit(0)
            if os.isatty(terminal):
                os.write(terminal, f"\r\x1b[K{text[:70]}".encode(errors="replace"))

        work(progress)
        progress("")
    finally:
        os._exit(0)


def guarded(seen: Record, folder: File, budget: int, progress: Callable[[str], None]) -> None:
    try:
        Session(seen, folder, budget, progress).conclude()
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        save(folder, {"failure": f"the tracer failed at {os.path.basename(place.filename)}:{place.lineno}: {error!r}"})


def conclude_capture(progress: Callable[[str], None]) -> None:
    budget = int(os.environ.get("TILEVERIFY_EXPLORE") or DEFAULT_BUDGET)
    guarded(record, File(os.environ["TILEVERIFY_CAPTURE"]), budget, progress)
