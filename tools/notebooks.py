"""Execute the book's notebooks: in place, or under other seeds without saving anything."""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tools import contents, rules

# Nothing about the machine or the editor is stored, so that a second run changes nothing.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def execute(path: Path, seed: int = 0) -> nbformat.NotebookNode:
    """The notebook at ``path``, run from top to bottom in a fresh kernel."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=600,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--InteractiveShell.colors=nocolor", "--log-level=ERROR"],
        resources={"metadata": {"path": path.parent}},
    )
    client.execute(env={**os.environ, "LINREG_TEACH_SEED": str(seed), "OPENBLAS_NUM_THREADS": "1"})
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    return notebook


def run(path: Path, seed: int) -> bool:
    """Execute one notebook and report. Only the book's own seed, 0, is saved."""
    start = time.perf_counter()
    try:
        notebook = execute(path, seed)
    except CellExecutionError as error:
        print(f"FAILED {path.name}, seed {seed}\n{error}", flush=True)
        return False
    faults = []
    if seed == 0:
        nbformat.write(notebook, path)
        faults = rules.faults(notebook)
    heading = f"{path.name}, seed {seed}: {time.perf_counter() - start:.0f} s"
    print("\n  FAULT: ".join([heading, *faults]), flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.notebooks", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="notebooks; by default all of them")
    parser.add_argument("--seeds", type=int, default=0, help="run under this many other seeds")
    arguments = parser.parse_args()
    paths = arguments.paths or sorted((contents.ROOT / "book").glob("*.ipynb"))
    jobs = [(path, seed) for path in paths for seed in range(1, arguments.seeds + 1) or [0]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda job: run(*job), jobs))
    print(f"{sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
