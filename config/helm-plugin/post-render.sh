#!/bin/sh
# Helm 4 throws away what a plugin writes to standard error, so the reasons for a denial go to the terminal, if there is one.
if (: >/dev/tty) 2>/dev/null; then
    exec 2>/dev/tty
fi
exec stile post-render "$@"
