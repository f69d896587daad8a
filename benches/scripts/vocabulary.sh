#!/bin/bash
# A Hadoop user's script: counts the words of a text, and then reports on those counts.
# Usage: vocabulary.sh TEXT REPORT TASKS
set -euo pipefail
scripts=$(dirname "$0")
tasks=$3

job() {
  hadoop jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar \
    -D mapreduce.local.map.tasks.maximum="$tasks" -D mapreduce.local.reduce.tasks.maximum="$tasks" \
    -files "$scripts/mapper.py,$scripts/reducer.py" "$@"
}

hadoop fs -rm -r -f vocabulary
hadoop fs -mkdir -p vocabulary/text
hadoop fs -put "$1" vocabulary/text

job -input vocabulary/text -output vocabulary/counts -numReduceTasks "$tasks" \
  -mapper mapper.py -reducer reducer.py
hadoop fs -test -e vocabulary/counts/_SUCCESS

# How many words occur once, how many twice, and so on.
job -input vocabulary/counts -output vocabulary/spectrum \
  -mapper "awk '{ print \$2 \"\\t1\" }'" -reducer reducer.py
job -input vocabulary/counts -output vocabulary/common \
  -mapper "awk '\$2 >= 1000'" -reducer cat

hadoop fs -ls vocabulary
hadoop fs -getmerge vocabulary/spectrum report
hadoop fs -cat 'vocabulary/common/part-*' >> report
hadoop fs -rm -r vocabulary
mv report "$2"
