"""Chooses the function to trace for each recorded launch, and collects all the launches that its paths make."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence

from tileverify_trace import holes, rehearsals, remarks, replays, sandbox, settings
from tileverify_trace.calls import Form, Instance, TensorInput, members
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.inputs import ConstructorDiffers
from tileverify_trace.launches import Family, Launch
from tileverify_trace.recorder import Record

Use = tuple[Path, Launch]


def _order(form: Form) -> tuple[str, str]:
    return form.full_name, repr((form.arguments, form.settings))


def _candidates(forms: Sequence[Form]) -> list[Form]:
    """The outermost function that takes a tensor, or the public one that calls it if it is private; and then the
    public ones that it calls."""
    taking = [form for form in forms if any(isinstance(m, TensorInput | Instance) for m in members(form.arguments))]
    if not taking:
        return list(forms[-1:])
    around = [form for form in forms[: forms.index(taking[0])] if taking[0].name.startswith("_")]
    outer, inner = ([form for form in part if not form.name.startswith("_")] for part in (around, taking[1:]))
    return [*outer[-1:], taking[0], *inner]


def _why_not(paths: Sequence[Path], otherwise: str) -> str:
    return next(filter(None, (p.outcome.limit or p.outcome.refusal for p in paths if p.is_recorded)), otherwise)


class Wrappers:
    """A family is `untraced` if any launch of it was not accounted for. In a record, a family of None stands for
    whatever the call launches."""

    def __init__(self, seen: Record, explores: bool, progress: Callable[[str], None]) -> None:
        self.seen, self.explores, self.progress = seen, explores, progress
        self.tried: dict[Form, Wrapper | str] = {}
        self.trusted: dict[Form, Wrapper] = {}
        self.uses: dict[Family, list[Use]] = defaultdict(list)
        self.untraced: set[Family] = set()
        self.remarks: set[remarks.Remark] = set()
        self.changed = {form: settings.changed(form.settings) for form in seen.calls}  # before any stub is in place
        launched = sorted(seen.launched, key=lambda each: (each[0].key if each[0] else "", [*map(_order, each[1])]))
        with sandbox.stubbed(seen.packages) as modules:
            self.state = sandbox.State(modules)
            for family, forms in (each for each in launched if not seen.launched[each]):
                if not any(self.accounts_for(form, family) for form in _candidates(forms)):
                    self.untraced.add(family)
            self.state.restore()
        self.collect()
        backward = [path for wrapper in self.trusted.values() for path in wrapper.paths if path.run.is_backward]
        for family in {family for family, _ in launched if family} - self.uses.keys() - self.untraced:
            self.untraced.add(family)
            self.remarks.add(("untraced", family.name, _why_not(backward, "no traced backward pass launches it so")))

    def trace(self, form: Form) -> Wrapper | str:
        self.progress(f"tracing {form.name}")
        calls = self.seen.calls
        relatives = [dict(call.values) for other in calls if other.place == form.place for call in calls[other]]
        try:
            wrapper = Wrapper(
                sorted(calls[form], key=lambda call: call.values), relatives, self.state, self.changed[form]
            )
            if self.explores:
                wrapper.explore()
            ended = [path for path in wrapper.paths if not (path.outcome.limit or path.outcome.refusal)]
            holes.reconcile((path.builder.variation, path.run) for path in ended)
            if self.explores and any(map(rehearsals.needs_contents, wrapper.paths)):
                with contextlib.suppress(ConstructorDiffers):  # The object has a size that was changed.
                    wrapper.replays.extend(replays.of_wrapper(wrapper))
        except Exception as error:
            return remarks.own_fault(error)
        return wrapper

    def accounts_for(self, form: Form, family: Family | None) -> bool:
        wrapper = self.tried[form] = self.tried.get(form) or self.trace(form)
        if not isinstance(wrapper, str):
            if any(family in (None, launch.family) for path in wrapper.paths for launch in path.launches):
                self.trusted[form] = wrapper
                return True
            kernel = f"{family.name} as it did" if family else "any kernel"
            wrapper = _why_not(wrapper.paths, f"on symbolic sizes it does not launch {kernel}")
        self.remarks.add(("untraced", form.full_name, wrapper))
        return False

    def collect(self) -> None:
        for name in {form.full_name for form in self.trusted}:
            forms = [wrapper for form, wrapper in self.trusted.items() if form.full_name == name]
            self.remarks.update(remarks.on_wrappers(name, forms))
        for path in (path for wrapper in self.trusted.values() for path in wrapper.paths):
            is_cut_short = sum(not each.is_trial for each in path.launches) == path.run.max_launches
            for launch in path.launches if not is_cut_short else ():  # Such a path never shows what it returns.
                self.uses[launch.family].append((path, launch))
