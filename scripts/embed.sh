#!/bin/sh
# Usage: embed.sh NAME=FILE...
# Prints C that defines the table of cli/capture/embedded.h.
set -eu

echo '#include "cli/capture/embedded.h"'
echo 'const TvEmbeddedFile tv_embedded_files[] = {'
for pair; do
    echo "{\"${pair%%=*}\", $(wc -c < "${pair#*=}"), (const unsigned char[]){"
    od -A n -v -t u1 "${pair#*=}" | sed 's/  */ /g; s/[0-9]\b/&,/g'
    echo '0}},'
done
echo '{0}};'
