#!/usr/bin/env bash
# pack.sh FOLDER VERSION INSTALLER: makes the installer of a laid-out program. Paths are absolute.
set -euo pipefail

# The uninstaller names every file, so that it can never take one of the user's.
removals=$1-removals.nsh
# shellcheck disable=SC2016
find "$1" -depth -mindepth 1 -type d -printf 'RMDir "${APP}/%P"\n' \
    -o -printf 'Delete "${APP}/%P"\n' | tr / '\134' >"$removals"

LC_ALL=C.UTF-8 makensis -V2 -WX -DSOURCE="$1" -DVERSION="$2" -DOUTPUT="$3" \
    -DREMOVALS="$removals" -DKILOBYTES="$(du -sk "$1" | cut -f 1)" ${QUICK:+-DQUICK} \
    "$(dirname "$0")/installer.nsi"
