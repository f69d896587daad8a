# tabmill run kmeans/kmeans.yaml kmeans/points.tsv --centres kmeans/centres.tsv
about: Cluster points by k-means, with Lloyd's algorithm, to show a loop over two jobs.
params:
  input: { type: path, help: "Points, one to a line, with tabs between their coordinates." }
  centres: { type: path, help: "The first centres, each as a name and then its coordinates." }
  rounds: { type: int, default: 20, min: 1, help: The most rounds. }
jobs:
  lloyd:
    repeat:
      from: $(centres)
      until: $(this.moved) = 0
      limit: $(rounds)
      at-limit: keep
      jobs:
        means:
          input: $(input)
          files: [kmeans.py]
          mapper: python3 kmeans.py assign $(previous)
          reducer: python3 kmeans.py average
        moves:
          input: $(means)
          files: [kmeans.py]
          mapper: cat
          reducer: python3 kmeans.py compare $(previous)
          reducers: 1
