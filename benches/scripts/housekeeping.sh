#!/bin/bash
# Ten calls of `hadoop fs` on a small file, which show what one call costs.
# Usage: housekeeping.sh TEXT REPORT
set -euo pipefail
head -n 1000 "$1" > sample

hadoop fs -mkdir -p logs/new
hadoop fs -put sample logs/new
hadoop fs -test -s logs/new/sample
hadoop fs -cp logs/new/sample logs/copy
hadoop fs -mv logs/new logs/old
hadoop fs -ls -R logs
hadoop fs -du -s logs
hadoop fs -get logs/copy report
hadoop fs -cat 'logs/old/*' >> report
hadoop fs -rm -r logs
mv report "$2"
