#!/bin/sh
# A script for Hadoop, which counts the lines of each length in the notes.
set -e
hadoop fs -rm -r -f /notes /lengths
hadoop fs -put notes /notes
hadoop jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar \
  -files python/length.py -input /notes -output /lengths \
  -mapper 'python3 length.py 1' -reducer 'uniq -c'
hadoop fs -cat '/lengths/part-*'
