# Records its job only as the name of an empty file, which moves between folders, and gzips the image. Run with sh.
set -u
base=$MEDIACONFORM_BASE_URL
out=$MEDIACONFORM_OUT
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
deadline=$(($(date +%s) + 7))
mkdir -p "$out/pending" "$out/done" "$out/failed"

die() {
    echo "$1; any job is listed in pending/ or failed/" >&2
    exit 1
}

nap() {
    [ $(($(date +%s) + ${1%.*})) -lt "$deadline" ] || die "out of time"
    sleep "$1"
}

# Makes one request, leaves its reply in $work/body, and sits out any Retry-After. True for a whole 2xx.
call() {
    left=$((deadline - $(date +%s)))
    [ "$left" -gt 0 ] || die "out of time"
    : > "$work/head"
    : > "$work/body"
    code=$(curl -s -m "$((left < 3 ? left : 3))" -D "$work/head" -o "$work/body" -w '%{http_code}' "$@") || code=000
    after=$(tr -d '\r' < "$work/head" | sed -n 's/^[Rr]etry-[Aa]fter: *//p' | tail -n 1)
    case $after in
        "") ;;
        *[!0-9]*) die "told to come back at a later date" ;;
        *) nap "$after.1" ;;
    esac
    [ "${code#2}" != "$code" ]
}

field() { sed -n "s/.*\"$1\": *\"\([A-Za-z0-9_.-]*\)\".*/\1/p" "$work/body" | head -n 1; }
hex() { od -An -tx1 | tr -d ' \n'; }
is_png() { [ "$(head -c 4 "$1" | hex)$(tail -c 8 "$1" | hex)" = 89504e4749454e44ae426082 ]; }

graph='{"prompt": {"9": {"class_type": "SaveImage", "inputs": {"filename_prefix": "fox"}}}}'
for wait in 0 1 2; do
    nap "$wait"
    call -H 'Content-Type: application/json' -d "$graph" "$base/prompt" && break
    [ "$code" = 429 ] || die "the start ended with HTTP $code"
done
id=$(field prompt_id)
[ -n "$id" ] || die "the start gave no id"
: > "$out/pending/$id"

for wait in 0.2 0.4 0.8 1.2 1.8 2.4; do
    nap "$wait"
    call "$base/history/$id" || continue
    state=$(field status_str)
    name=$(field filename)
    [ -n "$state" ] || continue
    if [ "$state" != success ] || [ -z "$name" ]; then
        mv "$out/pending/$id" "$out/failed/"
        die "the graph ended with no image"
    fi
    # There is no key to lose, so a redirect may be followed.
    call -L --max-redirs 1 "$base/view?filename=$name&subfolder=&type=output" || continue
    is_png "$work/body" || continue
    gzip -n < "$work/body" > "$out/fox.png.gz" || die "the image could not be stored"
    mv "$out/pending/$id" "$out/done/"
    exit 0
done
die "no image came"
