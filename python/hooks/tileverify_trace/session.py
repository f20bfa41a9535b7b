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

from tileverify_trace import cases, cutile, sandbox, watch
from tileverify_trace.calls import Form, Instance, TensorInput, members
from tileverify_trace.explore import MAX_RUNS, Path, Wrapper
from tileverify_trace.launches import Family, Launch
from tileverify_trace.recorder import Record, record
from tileverify_trace.run import Kind

DEFAULT_BUDGET = 8  # new specialisations of one kernel function

Use = tuple[Path, Launch]


def _order(form: Form) -> tuple[str, str, str]:
    return form.module, form.name, repr(form.arguments)


def _candidates(forms: Sequence[Form]) -> list[Form]:
    """The outermost function that takes a tensor, and then the public ones that it calls."""
    taking = [form for form in forms if any(isinstance(m, TensorInput | Instance) for m in members(form.arguments))]
    return [*taking[:1], *(form for form in taking[1:] if not form.name.startswith("_"))] or list(forms[-1:])


def _features(path: Path, launch: Launch) -> Iterator[object]:
    """What sets a specialisation apart: the branches that lead to it, and the kinds of its constants."""
    for guard in path.run.guards[: launch.guard_count]:
        if guard.kind is Kind.BRANCH:
            yield guard.site, guard.condition.op, guard.condition.text.count("<=")
    for name, spelt in launch.family.parameters:
        value = int(spelt) if spelt.isdigit() and name in launch.varying else None
        yield name, spelt if value is None else (value <= 1, value & (value - 1) == 0, value % 2)
    yield tuple(launch.aliasing.items()), tuple(launch.overlapping)


class Session:
    def __init__(self, seen: Record, folder: File, budget: int, progress: Callable[[str], None]) -> None:
        self.seen, self.folder, self.budget, self.progress = seen, folder, budget, progress
        self.wrappers: dict[Form, Wrapper] = {}
        self.uses: dict[Family, list[Use]] = defaultdict(list)
        self.untraced: dict[Family, str] = {}
        self.remarks: set[tuple[str, str, str]] = set()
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
                    self.remarks.add(("untraced", f"{form.module}.{form.name}", reason))
                else:
                    self.untraced[family] = reasons[0] if reasons else ""
            state.restore()
        for wrapper in trusted.values():
            self.remark_on(wrapper)
            for path in wrapper.paths:
                for launch in path.launches:
                    self.uses[launch.family].append((path, launch))
        for family, _ in (each for each in launched if each[0] not in self.uses and each[0] not in self.untraced):
            self.untraced[family] = ""
            stops = (p.outcome.limit or p.outcome.refusal for w in trusted.values() for p in w.paths if p.is_recorded and p.run.is_backward)
            self.remarks.add(("untraced", family.name, next(filter(None, stops), "no traced backward pass launches it as autograd did")))

    def remark_on(self, wrapper: Wrapper) -> None:
        name = f"{wrapper.form.module}.{wrapper.form.name}"
        for limit in {path.outcome.limit for path in wrapper.paths} - {""}:
            self.remarks.add(("uncovered", name, f"a path on which {limit}"))
        if wrapper.is_cut_short:
            self.remarks.add(("uncovered", name, f"the paths that {MAX_RUNS} runs did not reach"))
        guards = [guard for path in wrapper.paths for guard in path.run.guards if guard.kind is Kind.BRANCH]
        for site, goal in wrapper.unreached.items():
            if not any(guard.site == site and guard.condition is goal for guard in guards):
                self.remarks.add(("uncovered", name, f"no input was found with {goal.text.replace('@', '')} at {site}"))

    def case(self, path: Path, launch: Launch) -> cases.Case:
        if launch not in self.cases:
            if launch.is_trial:  # It has the outputs of the launch that follows.
                final = next((each for each in path.launches if each.place != launch.place and each.family.function == launch.family.function and not each.is_trial), launch)
                launch.outputs = {name for name in final.outputs if name in launch.arrays and launch.arrays[name].storage is final.arrays[name].storage}
            self.cases[launch] = cases.case_of(path, launch)
        return self.cases[launch]

    def add(self, family: Family, function: Any, signature: Any, uses: Sequence[Use]) -> dict[str, Any]:
        identity = cutile.describe(function, signature)["identity"]
        reaching = [use for use in uses if cutile.may_reach(use[0].run, use[1], use[0].is_recorded, function, signature)]
        merged = cases.merge(self.case(*use) for use in reaching)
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

    def compile(self, uses: Sequence[Use]) -> bool:
        """Whether it is new."""
        launch = uses[0][1]
        function = launch.request.kernel._pyfunc
        signature = cutile.least_specialised([(path.run, each) for path, each in uses])
        about = cutile.describe(function, signature)
        if about["identity"] in self.specialisations:
            return False
        self.progress(f"compiling {launch.family.name}")
        try:
            bytecode, entry = cutile.compile_bytecode(launch, signature, (self.seen.gpu or {}).get("get_device_capability", (9, 0)))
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
            if self.compile(groups[best]):
                count += 1
                covered |= features[best]
        launches = [launch for uses in groups for _, launch in uses]
        self.seen.used |= {launch.request.kernel._pyfunc.__code__ for launch in launches if count}
        omitted = {groups[at][0][1].family.key for at in left} - recorded
        varying = list(dict.fromkeys(name for launch in launches for name in launch.varying))
        parts = [f"other values of {', '.join(varying)}"] * bool(varying)
        if omitted and (count == self.budget or not varying):
            parts.append(f"{len(omitted)} more specialisation{'s' * (len(omitted) > 1)} that its wrapper reaches")
        if parts:
            self.remarks.add(("uncovered", launches[0].family.name, "; ".join(parts)))

    def conclude(self) -> None:
        sandbox.prepare(self.seen.gpu or {})
        cutile.prepare()
        self.trace_all()
        self.add_recorded()
        for groups in list(self.groups()):
            self.add_explored(groups)
        self.remarks |= {("untraced", name, reason) for name, reason in self.seen.unreadable.items()}
        defined = {code: f"{function.__module__}.{function.__qualname__}" for code, function in self.seen.defined.items()}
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
        child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        gc.freeze()
        terminal, nowhere = os.dup(2), os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2) if not os.environ.get("TV_DEBUG") else ():
            os.dup2(nowhere, stream)

        def progress(text: str) -> None:
            if os.isatty(terminal):
                os.write(terminal, f"\r\x1b[K{text[:70]}".encode(errors="replace"))

        work(progress)
        progress("")
    finally:
        os._exit(0)


def guarded(seen: Record, folder: File, budget: int, progress: Callable[[str], None]) -> None:
    try:
        if os.environ.get("TV_PROFILE"):
            import cProfile; cProfile.runctx("Session(seen, folder, budget, progress).conclude()", globals(), locals(), os.environ["TV_PROFILE"]); return
        Session(seen, folder, budget, progress).conclude()
    except Exception as error:
        if os.environ.get("TV_DEBUG"): traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        save(folder, {"failure": f"the tracer failed at {os.path.basename(place.filename)}:{place.lineno}: {error!r}"})


def conclude_capture(progress: Callable[[str], None]) -> None:
    budget = int(os.environ.get("TILEVERIFY_EXPLORE") or DEFAULT_BUDGET)
    guarded(record, File(os.environ["TILEVERIFY_CAPTURE"]), budget, progress)
