"""nbconvert executes each example notebook."""

import pathlib
import subprocess
import sys
import unittest

NOTEBOOKS = pathlib.Path(__file__).resolve().parents[2] / "examples" / "notebooks"

EXPECTED = {
    "streams.ipynb": ["a runnel is a small stream</td>", "Sum by Word", ">DOWN</td>", "{a 5}"],
    "files.ipynb": [">TIMESTAMP(3)</div>", ">108</td>", "line chart of price by ts", "data:image/svg+xml;base64,"],
    "live.ipynb": [">running</td>", "job 1: cancelled", ">window_start</div>", "stopped · "],
}


class Examples(unittest.TestCase):
    def test_each_runs_and_shows_its_results(self):
        self.assertEqual({path.name for path in NOTEBOOKS.glob("*.ipynb")}, set(EXPECTED))
        for name, parts in EXPECTED.items():
            with self.subTest(name):
                command = [sys.executable, "-m", "nbconvert", "--execute", "--to=html", "--stdout", NOTEBOOKS / name]
                result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual([part for part in parts if part not in result.stdout], [])
