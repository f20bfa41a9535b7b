#!/bin/sh
# Builds tileverify in this checkout if need be, and runs it where it was called. For the action and the hook.
set -eu
checkout=$(dirname "$0")/..
"$checkout/scripts/require.sh" make >&2
make -s -C "$checkout" BUILD=build > /dev/null
exec "$checkout/build/tileverify" "$@"
