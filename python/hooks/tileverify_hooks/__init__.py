"""What `tileverify capture` changes inside a Python program. Launches are recorded in the driver, not here.

PYTEST_DONT_REWRITE: the wheel is a pytest plugin, and pytest warns of its packages that were imported before it.
"""

import os
from pathlib import Path

FOLDER = Path(os.environ.get("TILEVERIFY_CAPTURE", ""))

# For --no-gpu, the architecture to pose as, such as "sm_90".
POSE = os.environ.get("TILEVERIFY_NO_GPU", "")
