"""What the command's fork server imports, so that each worker starts with all that a unit needs."""

import sys
from importlib import import_module

from stepthree.loading import loading

with loading():
    import_module("torch")
    # LightGBM would take a second to load these, for wrappers that no unit uses.
    _hidden = [name for name in ("sklearn", "pandas") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(_hidden))  # type: ignore[arg-type]
    import_module("lightgbm")
    for _name in _hidden:
        del sys.modules[_name]
    import_module("stepthree.analysis.execution")
    import_module("stepthree.analysis.local")
