#!/bin/bash
# Stands in front of the assembler, and leaves each bytecode beside the image that it became. It is installed twice:
# in bin/, which comes first on PATH, and in rust/, which CUTILE_TILEIRAS_PATH names.
set -u

# With no assembler, the image is the bytecode after the 64 bytes that a loader looks at. They give its length as the
# place of an empty section table.
elf_header() {
    printf '\177ELF\2' && head -c 35 /dev/zero
    for shift in 0 8 16 24; do
        printf '%b' "\\x$(printf %02x $(($1 >> shift & 255)))"
    done
    head -c 20 /dev/zero
}

# Where the program would have looked.
candidates=()
if [[ $0 == */rust/tileiras ]]; then
    candidates=("${TILEVERIFY_RUST_TILEIRAS:-}" "${CUDA_TOOLKIT_PATH:+$CUDA_TOOLKIT_PATH/bin/tileiras}"
        "${CUDA_HOME:+$CUDA_HOME/bin/tileiras}" /usr/local/cuda/bin/tileiras)
fi
mapfile -t -O "${#candidates[@]}" candidates < <(type -a -P tileiras)
candidates+=("${CUDA_HOME:+$CUDA_HOME/bin/tileiras}" /usr/local/cuda/bin/tileiras)
assembler=
for candidate in "${candidates[@]}"; do
    if [[ -x $candidate && $candidate != "$TILEVERIFY_CAPTURE"/* ]]; then
        assembler=$(command -v "$candidate") && break
    fi
done

bytecode='' image=''
for ((i = 1; i <= $#; i++)); do
    case ${!i} in
    -o | --output-file) ((i++)) && image=${!i:-} ;;
    -o=* | --output-file=*) image=${!i#*=} ;;
    *) [[ -f ${!i} ]] && printf '\177TileIR' | cmp -s -n 7 -- - "${!i}" && bytecode=${!i} ;;
    esac
done

# Assembling may take minutes, and nothing but a capture without a GPU loads what is in this folder.
[[ $image != */tileverify-unassembled/* ]] || assembler=

if [[ $assembler ]]; then
    "$assembler" "$@" || exit
elif [[ ! ${TILEVERIFY_NO_GPU:-} ]]; then
    echo 'tileiras was not found' >&2
    exit 127
elif [[ $bytecode && $image ]]; then
    { elf_header $((64 + $(wc -c < "$bytecode"))) && cat -- "$bytecode"; } > "$image" || exit
elif [[ ${1:-} != --version ]]; then
    exit 1
fi

# Compilers key their caches by this text, and a cached image would hide its bytecode.
[[ ${1:-} != --version ]] || echo "behind $TILEVERIFY_CAPTURE"

if [[ $bytecode && -f $image ]] && module=$(mktemp -d "$TILEVERIFY_CAPTURE/modules/XXXXXXXX"); then
    cp -- "$bytecode" "$module/bytecode" && cp -- "$image" "$module/draft" && mv "$module/draft" "$module/image"
    # nvcc's users keep cubins in caches of their own, and will not build this one again.
    if [[ ${CICC_PATH:-} && ${TILEVERIFY_CACHE:-} ]] && mkdir -p "$TILEVERIFY_CACHE/cubins"; then
        kept=$TILEVERIFY_CACHE/cubins/$(sha256sum < "$image" | cut -c 1-64).tilebc
        cp -- "$bytecode" "$kept.$$" && mv "$kept.$$" "$kept"
    fi
fi
exit 0
