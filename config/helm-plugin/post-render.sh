#!/bin/sh
# Helm 4 throws away what a plugin writes to standard error, and of a plugin that fails it says only that it failed.
if { said=$(stile post-render "$@" 2>&1 >&3); } 3>&1; then
    # These are warnings, which only a terminal can show.
    [ -z "$said" ] || (printf '%s\n' "$said" >/dev/tty) 2>/dev/null || true
else
    # Helm does quote a document separator that it cannot read. No YAML reader accepts this line, so Helm always fails.
    printf '\n--- stile: exit status %s: %s\n' "$?" "$(printf '%s\n' "$said" | awk 'NF { printf "%s%s", between, $0; between = " | " }')"
fi
