#!/bin/sh
# Backs the hive up into a folder now, and then every BACKUP_HOURS. It deletes those older than BACKUP_DAYS.
set -eu
cd "$1"
trap 'kill ${!:-} 2>/dev/null || true; exit 0' TERM INT
while true; do
    # A failure ends the script before anything is deleted, and the container's restart tries again.
    bhived backup create "hive-$(date -u +%Y%m%dT%H%M%SZ).backup"
    find . -maxdepth 1 -name 'hive-*.backup' -mtime "+${BACKUP_DAYS:-14}" -delete
    sleep "${BACKUP_HOURS:-24}h" &
    wait $!
done
