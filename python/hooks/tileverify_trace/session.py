"""From the recorded calls to what `capture` reads: the cases of each specialisation, new bytecode, and remarks."""

import base64
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tileverify_hooks import specialisation

from tileverify_trace import buffers, cases, languages, overlaps, rehearsals, remarks, sandbox, settings, tails, watch
from tileverify_trace.explore import Path
from tileverify_trace.launches import Family, Launch
from tileverify_trace.recorder import Record
from tileverify_trace.run import Kind, Untraceable
from tileverify_trace.wrappers import Use, Wrappers

MAX_CASES = 16  # of one specialisation, besides those of recorded calls
MAX_LEFTOVERS = 1  # paths of one form
MAX_USES = 64  # looked at for those


def _features(path: Path, launch: Launch) -> Iterator[object]:
    """What sets a specialisation apart: the branches that decide its constants, and the kinds of those."""
    compiled_in = frozenset[str]().union(*launch.varying.values())
    for guard in path.run.guards[: launch.guard_count]:
        if guard.kind is Kind.BRANCH and guard.condition.variables & compiled_in:
            yield guard.site, guard.truth
    for name, spelt in (each for each in launch.family.parameters if each[0] not in launch.arrays):
        if name not in launch.varying or not spelt.isdigit():
            yield name, spelt
        elif int(spelt) & (int(spelt) - 1):
            yield name, "ragged"
            yield name, "odd" if int(spelt) % 2 else "even"
        elif int(spelt) <= 1:
            yield "one"
        else:
            yield name, "even"
    if path.builder.variation.dropped and any(
        int(s) & (int(s) - 1) for n, s in launch.family.parameters if s.isdigit()
    ):
        yield path.builder.variation.dropped, "ragged"
    yield from ((site, "capped") for site in path.caps_reached(launch) if launch.varying)
    yield from ((hole.name, hole.place) for hole in launch.holes)
    yield launch.place, tuple(array.rank for array in launch.arrays.values())
    yield tuple(launch.aliasing.items()), tuple(launch.overlapping)


class Session:
    """`budget` is the number of new specialisations that one kernel function may get."""

    def __init__(self, seen: Record, budget: int, progress: Callable[[str], None]) -> None:
        sandbox.prepare(seen.gpu or {})
        languages.prepare(seen.gpu or {})
        self.seen, self.budget, self.progress = seen, budget, progress
        self.wrappers = Wrappers(seen, budget > 0, progress)
        self.remarks = self.wrappers.remarks
        self.varying: dict[str, list[str]] = {}
        self.cases: dict[Launch, cases.Case] = {}
        self.buffers: dict[str, list[dict[str, Any]]] = {}  # by kernel function
        self.crowded: set[Family] = set()  # their contracts lack some paths
        self.specialisations: dict[str, dict[str, Any]] = {}
        self.signatures: dict[Family, dict[str, tuple[Any, Any]]] = defaultdict(dict)  # by identity

    def merged_cases(self, family: Family, uses: Sequence[Use]) -> list[cases.Case]:
        """Those of recorded calls come first, and one of each kind, and then the shortest paths."""
        distinct: dict[object, Use] = {}
        is_crowded = len(uses) > MAX_CASES
        for use in sorted(uses, key=lambda use: (not use[0].is_recorded, use[1].guard_count * is_crowded)):
            distinct.setdefault(cases.key_of(*use), use)
        kinds: dict[object, Use] = {}
        for path, launch in distinct.values():
            kinds.setdefault(
                (launch.place, tuple(launch.aliasing.items()), tuple(sorted(launch.outputs))), (path, launch)
            )
        leading = [use for use in distinct.values() if use[0].is_recorded or use in kinds.values()]
        merged: list[cases.Case] = []
        for count, (path, launch) in enumerate(dict.fromkeys([*leading, *distinct.values()])):
            if count < MAX_USES or path.is_recorded:
                self.cases[launch] = self.cases.get(launch) or cases.case_of(path, launch)
                grown = cases.merge(merged, self.cases[launch])
                if path.is_recorded or len(grown) <= max(len(merged), MAX_CASES):
                    merged = grown
                    continue
            self.remarks.add(("uncovered", family.name, "some paths to it, since its contract has too many cases"))
            self.crowded.add(family)
        return merged

    def example(self, family: Family) -> dict[str, Any]:
        """`verify` makes no launch, so that of its call stands in for a recorded one."""
        uses = self.wrappers.uses[family] if not self.seen.compiled else ()
        for path, launch in (use for use in uses if use[0].is_recorded):
            [step] = (each for each in path.run.steps if each.launch is launch)
            return {"example": rehearsals.Script(path, path.run.values, self.serving).step(step)}
        return {}

    def to_json(self, case: cases.Case) -> dict[str, Any]:
        """With a flag that no test set, a kernel may be meant to fill less."""
        function, written = case.launch.family.function, cases.to_json(case)
        if function not in self.buffers:
            uses = (use for family, own in self.wrappers.uses.items() if family.function == function for use in own)
            self.buffers[function] = [each | self.example(case.launch.family) for each in buffers.candidates(uses)]
        written["outputs"] += [] if case.path.builder.variation.flipped else self.buffers[function]
        return written

    def add(self, family: Family, function: Any, signature: Any, uses: Sequence[Use]) -> dict[str, Any]:
        self.progress(f"describing {family.name}")
        language = languages.of(signature)
        identity = language.describe(function, signature)["identity"]
        self.signatures[family][identity] = function, signature
        try:
            reaching = [
                (p, each) for p, each in uses if language.may_reach(p.run, each, p.is_recorded, function, signature)
            ]
            if uses and not reaching:
                self.remarks.add(("untraced", family.name, "no traced path has the layout of a recorded launch"))
            found = [language.restate(self.to_json(case)) for case in self.merged_cases(family, reaching)]
            holes = cases.holes_of(reaching)
        except Exception as error:
            found, holes = [], []
            self.remarks.add(("untraced", family.name, remarks.own_fault(error)))
        described = {"identity": identity, "function": family.function, "family": family.key, "name": family.name}
        return self.specialisations.setdefault(identity, described | {"cases": found, "holes": holes})

    def add_recorded(self) -> None:
        for function, signature in self.seen.compiled:
            language = languages.of(signature)
            family = language.family_of_signature(function, signature)
            is_traced = family not in self.wrappers.untraced and function.__name__ not in self.seen.unreadable
            if language.describe(function, signature)["identity"] not in self.specialisations:
                self.add(family, function, signature, self.wrappers.uses.get(family, []) if is_traced else [])

    def groups(self) -> list[list[list[Use]]]:
        """For each kernel function, its launches by the specialisation that would cover them."""
        found: dict[str, dict[object, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for family, uses in self.wrappers.uses.items():
            for path, launch in uses if family not in self.wrappers.untraced else ():
                found[family.function][family, launch.statics, tuple(launch.overlapping)].append((path, launch))
        return [list(groups.values()) for groups in found.values()]

    def compile(self, uses: Sequence[Use], is_first: bool, has_ones: bool = False) -> bool:
        """Whether it is new. A function gets only one that is new in nothing but its unaligned addresses."""
        launch = uses[0][1]
        language = languages.of(launch.request)
        function = language.function_of(launch.request)
        signature = language.least_specialised([(p.with_ones() if has_ones else p.run, each) for p, each in uses])
        about = language.describe(function, signature)
        spell = str if is_first else language.without_alignment
        if spell(about["identity"]) in map(spell, self.specialisations):
            return False
        self.progress(f"compiling {launch.family.name}")
        capability = (self.seen.gpu or {}).get("get_device_capability", (9, 0))
        try:
            with settings.restored(uses[0][0].wrapper.changed):
                bytecode, entry = language.compile_bytecode(launch, signature, capability)
        except Untraceable as limit:
            self.remarks.add(("uncovered", launch.family.name, str(limit)))
            return False
        except Exception as error:  # The launch would have raised too.
            if any(path.is_recorded for path, _ in uses):
                reason = str(error).partition("\n")[0]
                self.remarks.add(
                    ("uncovered", launch.family.name, f"a specialisation that does not compile{remarks.REASON}{reason}")
                )
            return False
        added = self.add(launch.family, function, signature, self.wrappers.uses[launch.family])
        added.update(entry=entry, about=about, bytecode=base64.b64encode(bytecode).decode())
        self.seen.used.add(function.__code__)
        return True

    def add_explored(self, groups: list[list[Use]]) -> None:
        """First one for a recorded call, whose own specialisation may assume too much; then those with most news."""
        features = [{feature for use in uses for feature in _features(*use)} for uses in groups]
        covered = {feature for uses in groups for use in uses if use[0].is_recorded for feature in _features(*use)}
        launches = [launch for uses in groups for _, launch in uses]
        varying = list(dict.fromkeys(name for launch in launches for name in launch.varying))
        left, count = list(range(len(groups))), 0

        def worth(at: int) -> float:
            is_recorded = any(path.is_recorded for path, _ in groups[at])
            is_rare = not varying and not all(path.builder.variation.is_retyped for path, _ in groups[at])
            return len(features[at] - covered) + (0.5 + 100 * (count == 0)) * is_recorded + 0.25 * is_rare

        while left and count < self.budget and worth(best := max(left, key=worth)):
            left.remove(best)
            if self.compile(groups[best], count == 0):
                count += 1
                covered |= features[best]
        recorded = [use for uses in groups for use in uses if use[0].is_recorded]
        if self.budget and recorded:  # A launcher compiles a size of 1 as a constant.
            self.compile(recorded[:1], False, has_ones=True)
        if varying:
            self.varying[launches[0].family.name] = varying
        if any(map(worth, left)):
            self.remarks.add(("uncovered", launches[0].family.name, "specialisations beyond the budget of --explore"))

    def add_leftovers(self) -> None:
        """All the kernels of a call whose sizes do not divide, so that it can be rehearsed."""
        for wrapper in self.wrappers.trusted.values():
            paths = (path for path in wrapper.paths if path.leftovers and not path.outcome.refusal)
            for path in itertools.islice(paths, MAX_LEFTOVERS):
                for launch in (each for each in path.launches if each.family not in self.wrappers.untraced):
                    if not launch.is_trial and self.wrappers.uses.get(launch.family) and not self.serving(path, launch):
                        self.compile([(path, launch)], True)

    def serving(self, path: Path, launch: Launch) -> list[str]:
        language, compiled = languages.of(launch.request), self.signatures[launch.family]
        return [each for each in sorted(compiled) if language.may_reach(path.run, launch, True, *compiled[each])]

    def is_compiled(self, uses: Sequence[Use]) -> bool:
        """Whether one specialisation serves these launches at every size."""
        family, language = uses[0][1].family, languages.of(uses[0][1].request)
        try:
            signature = language.least_specialised([(path.run, launch) for path, launch in uses])
        except Exception:
            return False
        identity = language.describe(language.function_of(uses[0][1].request), signature)["identity"]
        return language.without_alignment(identity) in map(language.without_alignment, self.signatures[family])

    def whole_families(self) -> set[str]:
        """Of those that come before another launch, the ones whose dumps and contracts cover every traced launch."""
        launches = (launch for uses in self.wrappers.uses.values() for _, launch in uses)
        others = {other for launch in launches for uses in launch.earlier.values() for other, _, _ in uses}
        asked = {each.family for other in others for each in (other, *other.rivals)} - self.crowded
        groups = [uses for groups in self.groups() for uses in groups if uses[0][1].family in asked]
        lacking = {uses[0][1].family for uses in groups if not self.is_compiled(uses)}
        return {uses[0][1].family.key for uses in groups if uses[0][1].family not in lacking}

    def rehearsals(self) -> Iterator[dict[str, Any] | None]:
        for form, wrapper in self.wrappers.trusted.items() if self.budget else ():
            try:
                yield rehearsals.of_wrapper(wrapper, self.serving)
            except Exception as error:
                reason = f"its scratch arrays and strided inputs{remarks.REASON}{remarks.own_fault(error)}"
                self.remarks.add(("uncovered", form.full_name, reason))
                yield rehearsals.of_wrapper(wrapper, self.serving, "the tracer failed")

    def conclude(self) -> dict[str, Any]:
        self.add_recorded()
        for groups in self.groups():
            self.add_explored(groups)
        self.add_leftovers()
        scripts = list(filter(None, self.rehearsals()))
        whole = self.whole_families()
        paths = [path for wrapper in self.wrappers.trusted.values() for path in wrapper.paths]
        explored = self.wrappers.trusted.values() if self.budget else ()
        stuck = {(wrapper.form.full_name, *each) for wrapper in explored for each in remarks.stuck_places(wrapper)}
        for each in self.specialisations.values():
            each["is_whole"] = each["family"] in whole
            wrappers = {name for case in each["cases"] for name in case["wrappers"]}
            each["uncovered"] = remarks.for_contract(self.remarks, each["name"], wrappers)
            each["stuck"] = sorted(
                at for name, at, function in stuck if name in wrappers and function == each["function"]
            )
            if varying := self.varying.get(each["name"]):
                each["uncovered"].append(remarks.other_values(varying))
        self.remarks.update(remarks.on_constants(self.varying))
        self.remarks |= {("untraced", name, reason) for name, reason in self.seen.unreadable.items()}
        names = {code: specialisation.full_name(function) for code, function in self.seen.defined.items()}
        return {
            "specialisations": list(self.specialisations.values()),
            "rehearsals": scripts,
            "tails": [tail for uses in self.wrappers.uses.values() for tail in tails.of_launches(uses, self.serving)],
            "overlaps": list(overlaps.of_paths(paths, self.serving)),
            "reads_files": bool(sandbox.files_read),
            "imported": sorted(sandbox.imported),
            "remarks": sorted(self.remarks),
            "defined": sorted(name for code, name in names.items() if watch.is_users(code.co_filename)),
            "used": sorted(name for code, name in names.items() if code in self.seen.used),
        }
