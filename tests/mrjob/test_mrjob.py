"""mrjob's Hadoop runner, unchanged, under the shim. `make test-mrjob` installs it."""

import gzip
import json
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

JOBS = Path(__file__).resolve().parent


class HadoopRunner(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def run_job(self, job, *arguments, status=0):
        command = ["python3", JOBS / job, "-r", "hadoop", "--no-conf", *arguments]
        done = subprocess.run(
            ["tabmill", "shim", "--", *command],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def rows(self, text):
        return dict(map(json.loads, line.split("\t")) for line in text.splitlines())

    def test_steps_combiners_sorted_values_and_counters(self):
        draw = random.Random(20)
        words = ["".join(draw.choices("abc", k=draw.randint(1, 5))) for _ in range(3000)]
        lines = [" ".join(words[start : start + 10]) + "\n" for start in range(0, 3000, 10)]
        self.write("local.txt", "".join(lines[:100]))
        self.write("hdfs/texts/stored.txt", "".join(lines[100:200]))
        (self.folder / "packed.gz").write_bytes(gzip.compress("".join(lines[200:]).encode()))

        done = self.run_job("mr_lengths.py", "local.txt", "packed.gz", "hdfs:///texts")

        wanted = {}
        for word, _ in sorted(Counter(words).items(), key=lambda item: (-item[1], item[0])):
            wanted.setdefault(len(word), []).append(word)
        self.assertEqual(self.rows(done.stdout), wanted)
        for text in ["lines=300", "combined words=", "lengths=5", "map 100% reduce 100%"]:
            self.assertIn(text, done.stderr)
        self.assertRegex(done.stderr, r"Running job: job_\d+_\d{4}")
        self.assertNotRegex(done.stderr, "Unexpected|unexpected|No counters|STDERR")
        left = [path.name for path in (self.folder / "hdfs").rglob("*") if path.is_file()]
        self.assertEqual(left, ["stored.txt"])

    def test_a_failure_is_traced_to_its_cause(self):
        self.write("in.txt", "some poison\n")
        done = self.run_job("mr_lengths.py", "in.txt", status=1)
        cause = done.stderr.partition("Probable cause of failure")[2]
        self.assertIn("ValueError: a poisoned word", cause)

    def test_whole_files_shipped_files_and_an_output_folder(self):
        for name, text in [
            ("a", "1"),
            ("b", "123"),
            ("units.txt", "bytes"),
            ("more/label.txt", "!"),
        ]:
            self.write(name, text)
        flags = ["--files", "units.txt", "--dirs", "more#labels", "--output-dir", "hdfs:///sizes"]
        self.run_job("mr_sizes.py", "a", "b", *flags)
        parts = "".join(part.read_text() for part in self.folder.glob("hdfs/sizes/part-*"))
        self.assertEqual(self.rows(parts), {"a": "1 bytes!", "b": "3 bytes!"})
