"""Four programs that fail, are explained, and are repaired. It works on copies of them."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

for program in sorted((Path(__file__).parent / "demo").glob("*.py")):
    print(f"\n{'=' * 79}\n$ jaxexplain fix --write --unsafe {program.name}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(program, folder)
        command = [sys.executable, "-m", "jaxexplain", "fix", "--write", "--unsafe", program.name]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=1, check=True)
