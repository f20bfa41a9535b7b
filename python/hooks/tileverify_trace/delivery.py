"""Leaves a trace in `capture`'s private folder."""

import base64
import json
import os
import tempfile
from pathlib import Path
from typing import Any


def deliver(result: dict[str, Any], folder: Path) -> None:
    for part in ("modules", "traces"):
        (folder / part).mkdir(exist_ok=True)
    for each in (each for each in result.get("specialisations", ()) if "bytecode" in each):
        module, bytecode = Path(tempfile.mkdtemp(dir=folder / "modules")), base64.b64decode(each.pop("bytecode"))
        (module / "about").write_text(json.dumps({"entries": {each["entry"]: each.pop("about")}}))
        (module / "bytecode").write_bytes(bytecode)
        os.link(module / "bytecode", module / "image")
        each["module"] = module.name
    (folder / "traces" / str(os.getpid())).write_text(json.dumps(result))
