"""The commonest words of each length, in two steps with a combiner, sorted values and counters."""

from mrjob.job import MRJob
from mrjob.step import MRStep


class MRLengths(MRJob):
    SORT_VALUES = True

    def steps(self):
        return [
            MRStep(mapper=self.words, combiner=self.combine, reducer=self.count),
            MRStep(reducer=self.rank, jobconf={"mapreduce.job.reduces": 3}),
        ]

    def words(self, _, line):
        self.increment_counter("Text", "lines")
        for word in line.split():
            if word == "poison":
                raise ValueError("a poisoned word")
            yield word, 1

    def combine(self, word, counts):
        self.increment_counter("Text", "combined words")
        yield word, sum(counts)

    def count(self, word, counts):
        # As text, this sorts the commonest word first.
        yield len(word), f"{999999 - sum(counts):06} {word}"

    def rank(self, length, entries):
        self.increment_counter("Text", "lengths")
        yield length, [entry.split()[1] for entry in entries]


if __name__ == "__main__":
    MRLengths.run()
