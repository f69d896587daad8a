#!/bin/bash
# Stands in for `hadoop`, so that what Tabmill does around a job can be tested without Java.
# Jobs run on the local engine. $SITE holds the flags that a site file would add to each of them.
# The folder $HERE/cluster plays hdfs://host.
set -eu -o pipefail
root=${HERE%/}/cluster
set -- "${@//hdfs:\/\/host/file://$root}"

if [ "$1" = jar ]; then
  shift 2
  # shellcheck disable=SC2086 # several flags
  exec tabmill streaming ${SITE-} "$@"
fi

shift
while [[ $1 == -D* ]]; do shift; done
command=$1
shift
set -- "${@#file://}"
case $command in
  -df) printf 'Filesystem\nfile://%s\n' "$root" ;;
  -ls) find "${!#}" -type f -printf '%M 1 user group %s date time %p\n' | sed "s|$root|hdfs://host|" ;;
  -test) test "$@" ;;
  -mkdir | -mv | -rmdir) "${command#-}" "$@" ;;
  -cp | -get) cp -R "$@" ;;
  -put)
    # Like Hadoop, this passes over a link that leads nowhere.
    if [ "$1" = - ]; then cat > "$2"; else cp -RL "$@" 2> /dev/null || true; fi ;;
  -rm) rm -rf "${!#}" ;;
  *) exit 255 ;;
esac
