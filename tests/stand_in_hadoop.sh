#!/bin/bash
# Stands in for `hadoop`, so that scripts from `explain` can be tested without Java.
# Jobs run on the local engine. $SITE holds the flags that a site file would add to each of them.
set -eu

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
  -df) printf 'Filesystem\nfile://%s/cluster\n' "${HERE%/}" ;;
  -mkdir) mkdir "$@" ;;
  -get) cp -R "$@" ;;
  # Like Hadoop, this passes over a link that leads nowhere.
  -put) cp -RL "$@" 2> /dev/null || true ;;
  -rm) rm -rf "${!#}" ;;
  *) exit 255 ;;
esac
