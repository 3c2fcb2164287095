"""Give the automatic marks to submitted notebooks, as CSV on standard output.

Only a submission's answer cells are used. They are put into a clean copy of the
coursework, so changing a check gains nothing. This runs the students' code with your
rights: use an account or a machine that has nothing to lose.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import jupytext
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from tqdm import tqdm

COURSEWORK = {
    path.name.split("-")[0]: path for path in Path(__file__).parent.glob("*.md")
}
ANSWER = re.compile(r"^# Answer (\d+)\b", re.MULTILINE)
REPORT = """\
import json
print(json.dumps({"student": sheet.student, **sheet.table().marks.to_dict()}))
"""


def answer_cells(notebook):
    """Yield each answer cell with its number."""
    for cell in notebook.cells:
        if cell.cell_type == "code" and (found := ANSWER.search(cell.source)):
            yield found[1], cell


def mark(coursework, submission, timeout):
    """Return the student's number and the marks for each task."""
    answers = defaultdict(list)
    for number, cell in answer_cells(jupytext.read(submission)):
        answers[number].append(cell.source)
    if not answers:
        raise ValueError("No code cell starts with a line such as '# Answer 1'.")
    notebook = jupytext.read(coursework)
    for number, cell in answer_cells(notebook):
        cell.source = "\n".join(answers[number])
    notebook.cells.append(new_code_cell(REPORT))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # One answer that fails or never ends must not cost the others their marks.
        client = NotebookClient(
            notebook, timeout=timeout, allow_errors=True, interrupt_on_timeout=True
        )
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    report = notebook.cells[-1].outputs[-1]
    if report.output_type == "error":
        raise ValueError("The notebook did not start. Does '# Answer 0' set STUDENT?")
    return json.loads(report.text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coursework", choices=sorted(COURSEWORK))
    parser.add_argument("submissions", nargs="+", type=Path, help="files, or a folder")
    parser.add_argument("--timeout", type=int, default=300, help="seconds for a cell")
    args = parser.parse_args()
    paths = [
        path
        for given in args.submissions
        for path in (sorted(given.rglob("*.ipynb")) if given.is_dir() else [given])
        if ".ipynb_checkpoints" not in path.parts
    ]
    if not paths:
        parser.error("There is no .ipynb file in that folder.")
    rows = []
    for path in tqdm(paths, disable=None):
        try:
            marks = mark(COURSEWORK[args.coursework], path, args.timeout)
        except Exception as error:  # one damaged file must not end the marking
            marks = {"problem": f"{type(error).__name__}: {error}"}
        rows.append({"file": str(path), **marks})
    columns = [*{key: None for row in rows for key in row if key != "problem"}]
    writer = csv.DictWriter(sys.stdout, [*columns, "problem"], lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: as_text(row[key]) for key in row} for row in rows)


def as_text(value):
    """Keep a spreadsheet from reading what a student typed as a formula."""
    return re.sub(r"^(?=[=+@-])", "'", str(value))


if __name__ == "__main__":
    main()
