"""Whole files as input, which mrjob's tasks fetch with `hadoop fs`, and files that it ships."""

from pathlib import Path

from mrjob.job import MRJob


class MRSizes(MRJob):
    def mapper_raw(self, path, uri):
        units = Path("units.txt").read_text() + Path("labels/label.txt").read_text()
        yield uri.rsplit("/", 1)[1], f"{Path(path).stat().st_size} {units}"


if __name__ == "__main__":
    MRSizes.run()
