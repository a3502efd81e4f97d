#!/usr/bin/env bash
# The step of action.yml, whose inputs it reads from INPUT_*. Exits 1 for findings, and 2 if it could not run.
set -euo pipefail

die() { echo "::error title=gpuspec::$*"; exit 2; }

scratch=$(mktemp -d "${RUNNER_TEMP:-/tmp}/gpuspec.XXXXXX") || die "could not make a temporary directory"
trap 'rm -rf "$scratch"' EXIT
arguments=()
gpuspec=gpuspec

add_paths() {
    local path
    [[ $INPUT_PATHS == *[![:space:]]* ]] || die "'paths' is empty"
    while read -r path; do
        [[ $path == -* ]] && path=./$path
        [[ -z $path ]] || arguments+=("$path")
    done <<<"$INPUT_PATHS"
}

add_flags() {
    local word
    case $INPUT_STRICT in
        true) arguments+=(--strict) ;;
        false | '') ;;
        *) die "'strict' must be true or false" ;;
    esac
    [[ -z $INPUT_BASELINE ]] || arguments+=(--baseline "$INPUT_BASELINE")
    # xargs honours quotes, and expands nothing.
    xargs -r printf '%s\0' <<<"$INPUT_ARGS" >"$scratch/words" || die "'args' has a quote that is not closed"
    while IFS= read -r -d '' word; do
        arguments+=("$word")
    done <"$scratch/words"
}

# The address may hold a token, so no message repeats it.
download() {
    local tarball=$scratch/gpuspec.tar.gz sum
    curl --fail --silent --show-error --location --retry 3 --output "$tarball" --url "$INPUT_URL" ||
        die "could not download the tarball at 'url'"
    if [[ -n $INPUT_SHA256 ]]; then
        sum=$(sha256sum <"$tarball") || die "could not take the tarball's checksum"
        [[ ${sum%% *} == "${INPUT_SHA256,,}" ]] || die "the tarball's checksum is ${sum%% *}, not that of 'sha256'"
    fi
    gpuspec=$scratch/bin/gpuspec
    if ! tar -xzf "$tarball" --strip-components=1 -C "$scratch" || ! "$gpuspec" --version; then
        die "'url' is not a tarball with a gpuspec binary for this runner"
    fi
}

# validate FORMAT: leaves gpuspec's 0 or 1 in $status. Anything else, a crash included, ends the step with 2.
validate() {
    status=0
    "$gpuspec" validate -o "$1" "${arguments[@]}" </dev/null || status=$?
    ((status <= 1)) || exit 2
}

# A later step must not upload the report of an earlier run.
[[ -z $INPUT_SARIF ]] || rm -f -- "$INPUT_SARIF" || die "could not replace the file at 'sarif'"
add_paths
add_flags
if [[ -n $INPUT_URL ]]; then
    download
elif [[ -n $INPUT_SHA256 ]]; then
    die "'sha256' is set, but 'url' is empty"
elif ! command -v gpuspec >/dev/null; then
    die "gpuspec is not on PATH: set 'url' to the address of its tarball"
fi

validate github
if [[ -n $INPUT_SARIF ]]; then
    validate sarif >"$scratch/report"
    if ! mkdir -p -- "$(dirname -- "$INPUT_SARIF")" || ! cp -- "$scratch/report" "$INPUT_SARIF"; then
        die "could not write the file at 'sarif'"
    fi
fi
exit "$status"
